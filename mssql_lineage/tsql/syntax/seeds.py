"""Drops constant rows before a script is read. They hold no lineage, and can be most of a repository."""

import re

from mssql_lineage.base.limits import MAX_SQL_TEXTS

_STRING = r"N?'[^']*+(?:''[^']*+)*+'"
_PLAIN = rf"(?:{_STRING}|[-+]?[\d.][\da-fx.+-]*+|NULL|DEFAULT|GET(?:UTC)?DATE\(\))"
_CONSTANT = rf"(?:{_PLAIN}|CAST\(\s*+{_PLAIN}\s++AS\s++\w++(?:\s*+\([\w, ]*+\))?\))"
_ROW = rf"\(\s*+{_CONSTANT}(?:\s*+,\s*+{_CONSTANT})*+\s*+\)"
_NAME = r"(?:\[[^\]#@\n]++\]|\w++|\.)++"
_COLUMNS = r"\((?:\[[^\]\n]++\]|[\w\s,])++\)"
_ROWS = rf"VALUES\s*+{_ROW}(?:\s*+,\s*+{_ROW})*+(?!(?:\s++|--[^\n]*+|/\*.*?\*/)*+,)"
_INSERT = rf"INSERT\s++(?:INTO\s++)?+{_NAME}\s*+(?:{_COLUMNS})?\s*+{_ROWS}"
_MANY_ROWS = rf"(?P<kept>VALUES\s*+(?:{_ROW}\s*+,\s*+){{{MAX_SQL_TEXTS}}}{_ROW})(?:\s*+,\s*+{_ROW})++"
_SEED = re.compile(
    rf"""'[^']*+'|--[^\n]*+|/\*.*?(?:\*/|\Z)|\[[^\]\n]{{0,800}}+\]|"[^"\n]*+"|\b(?:(?P<insert>{_INSERT})|{_MANY_ROWS})""",
    re.I | re.S,
)
_VALUES = re.compile(r"VALUES", re.I)
_IDENTITY = re.compile(r"SCOPE_IDENTITY|@@IDENTITY", re.I)


def without_seeds(text: str) -> str:
    """Every line keeps its number."""
    if not _VALUES.search(text):
        return text
    inserts_count = _IDENTITY.search(text)

    def shorter(found: re.Match[str]) -> str:
        if found["kept"]:
            return found["kept"] + "\n" * text.count("\n", found.end("kept"), found.end())
        # Something must stay, as it may be the body of an IF.
        return "PRINT 0" + "\n" * found[0].count("\n") if found["insert"] and not inserts_count else found[0]

    return _SEED.sub(shorter, text)
