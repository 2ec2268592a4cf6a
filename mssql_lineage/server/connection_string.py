"""Reads the `key=value;` settings of a connection string."""

import re
from typing import NamedTuple

_BRACED = r"\{(?:[^}]|\}\})*+\}"
_QUOTED = r"""|"(?:[^"]|"")*+"|'(?:[^']|'')*+'"""
_SETTING = r"(?P<key>[^=;]++)=\s*+(?:(?P<enclosed>{})\s*+(?=;|\Z)|(?P<plain>[^;]*+))|[^;]++"


class Setting(NamedTuple):
    #: In lower case.
    key: str
    value: str
    written: str


def settings(text: str, *, quotes: bool = False) -> list[Setting]:
    """ODBC encloses a value in braces only. OLE DB and ADO.NET also have `quotes`."""
    found = []
    for match in re.finditer(_SETTING.format(_BRACED + _QUOTED if quotes else _BRACED), text):
        if enclosed := match["enclosed"]:
            value = enclosed[1:-1].replace(enclosed[-1] * 2, enclosed[-1])
        else:
            value = (match["plain"] or "").strip()
        if match["key"]:
            found.append(Setting(match["key"].strip().lower(), value, match[0]))
    return found


def values_of(text: str, *, quotes: bool = False) -> dict[str, str]:
    return {setting.key: setting.value for setting in settings(text, quotes=quotes)}


def braced(value: str) -> str:
    return "{" + value.replace("}", "}}") + "}"
