"""Fills the templates in templates/. HTML is escaped by itself; T-SQL needs the filters below."""

import re
from functools import cache
from typing import TYPE_CHECKING

from mssql_lineage.base.resources import resource

if TYPE_CHECKING:
    from jinja2 import Environment

# sqlcmd takes $( for a variable, and an editor may guess the wrong encoding for all but ASCII.
_UNSAFE = re.compile(r"((?:[^ -~]|\$(?=\())+)")
# The server drops a backslash with the line break after it, and clients obey lines such as GO.
_UNSAFE_IN_LINES = re.compile(r"((?:[^ -~\n]|\$(?=\()|(?<=\\)\n|\n(?=[ ]*(?:go\b|:|!!)))+)", re.I)


def fill(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)


def nvarchar(text: str, lines: bool = False) -> str:
    """A T-SQL expression, in ASCII, for exactly this text. With `lines`, line feeds stay readable."""
    parts = (_UNSAFE_IN_LINES if lines else _UNSAFE).split(text)
    # Every other part is unsafe. Those are of type max, which keeps the sum from being cut at 4,000.
    return " + ".join(
        f"CAST(0x{part.encode('utf-16-le', 'surrogatepass').hex().upper()} AS nvarchar(max))"
        if position % 2
        else "N'" + part.replace("'", "''") + "'"
        for position, part in enumerate(parts)
    )


def identifier(name: str) -> str:
    return "[" + name.replace("]", "]]") + "]"


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource("templates")),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(("html", "html.j2")),
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(nvarchar=nvarchar, identifier=identifier)
    return environment
