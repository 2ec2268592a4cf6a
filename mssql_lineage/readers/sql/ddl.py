"""Writes CREATE statements for objects that a catalog describes, with only what lineage needs."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mssql_lineage.tsql.syntax.definitions import module_start
from mssql_lineage.tsql.syntax.tokens import Code, Unreadable


class Column(NamedTuple):
    name: str
    identity: bool = False
    hidden: bool = False
    #: The server fills it: a rowversion, or the start or end of a period.
    generated: bool = False
    formula: str = ""


def bracketed(*parts: str) -> str:
    return ".".join("[" + part.replace("]", "]]") + "]" for part in parts if part)


def _column(column: Column) -> str:
    name = bracketed(column.name)
    graph = re.match(r"\$(node|edge|from|to)_id", column.name)
    if column.hidden or (graph and graph[1] in ("node", "edge")):
        return f"{name} datetime2 GENERATED ALWAYS AS ROW START HIDDEN"
    if column.formula and not graph:
        # A formula may end in a comment.
        return f"{name} AS {column.formula}" + ("\n" if "--" in column.formula else "")
    return f"{name} " + (
        "int IDENTITY" if column.identity else "rowversion" if column.generated else "sql_variant"
    )


def table(name: str, columns: Iterable[Column], is_type: bool = False) -> str:
    start = f"CREATE TYPE {name} AS TABLE" if is_type else f"CREATE TABLE {name}"
    return f"{start} (\n" + ",\n".join(map(_column, columns)) + "\n);"


def synonym(name: str, target: str) -> str:
    return f"CREATE SYNONYM {name} FOR {target};"


def renamed(definition: str, name: str, parent: str = "") -> str:
    """A module under its present name, and a trigger on its table's. sp_rename leaves the text as it was."""
    try:
        code = Code(definition)
    except Unreadable:
        return definition
    span = code.span()
    while span.take(";"):
        pass
    if not module_start(span):
        return definition
    names = {span.at - 1: name}
    if parent and span.take("ON") and span.is_name():
        names[span.at] = parent
    for at in reversed(names):
        definition = definition[: code.starts[at]] + names[at] + definition[code.ends[at] + 1 :]
    return definition
