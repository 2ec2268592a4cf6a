"""Writes T-SQL for objects that a dacpac or a server describes, with only what the catalog keeps."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mssql_lineage.tsql.syntax.definitions import module_start
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import Unreadable


class Column(NamedTuple):
    name: str
    identity: bool = False
    hidden: bool = False
    #: The server fills it: a rowversion, or the start or end of a period.
    generated: bool = False
    formula: str = ""
    data_type: str = "sql_variant"
    nullable: bool = True


def bracketed(*parts: str) -> str:
    return ".".join("[" + part.replace("]", "]]") + "]" for part in parts if part)


def data_type(name: str, length: int = 0, precision: int = 0, scale: int = 0) -> str:
    """`name` is in brackets. The length is in characters, and -1 for max."""
    plain = name.strip("[]")
    if plain in ("char", "varchar", "nchar", "nvarchar", "binary", "varbinary") and length:
        return f"{plain}({'max' if length < 0 else length})"
    if plain in ("decimal", "numeric") and precision:
        return f"{plain}({precision},{scale})"
    return f"{plain}({scale})" if plain in ("datetime2", "datetimeoffset", "time") else name


def _expression(text: str) -> str:
    """It may end in a comment."""
    return f"{text}\n" if "--" in text else text


def _column(column: Column) -> str:
    name = bracketed(column.name)
    graph = re.match(r"\$(node|edge|from|to)_id", column.name)
    if column.formula and not graph and not column.hidden:
        return f"{name} AS {_expression(column.formula)}"
    role = " IDENTITY" if column.identity else ""
    if column.hidden or (graph and graph[1] in ("node", "edge")):
        role = " GENERATED ALWAYS AS ROW START HIDDEN"
    elif column.generated and column.data_type not in ("[timestamp]", "[rowversion]"):
        role = " GENERATED ALWAYS AS ROW START"
    return f"{name} {column.data_type}{role} {'NULL' if column.nullable else 'NOT NULL'}"


def table(name: str, columns: Iterable[Column], is_type: bool = False) -> str:
    start = f"CREATE TYPE {name} AS TABLE" if is_type else f"CREATE TABLE {name}"
    return f"{start} (\n" + ",\n".join(map(_column, columns)) + "\n);"


def synonym(name: str, target: str) -> str:
    return f"CREATE SYNONYM {name} FOR {target};"


def sequence(name: str) -> str:
    return f"CREATE SEQUENCE {name};"


def alias_type(name: str, base: str) -> str:
    return f"CREATE TYPE {name} FROM {base};"


def _listed(columns: Iterable[str]) -> str:
    return f"({', '.join(map(bracketed, columns))})"


def constraint(table: str, name: str, rule: str) -> str:
    return f"ALTER TABLE {table} ADD {f'CONSTRAINT {bracketed(name)} ' if name else ''}{rule};"


def key(kind: str, columns: Iterable[str]) -> str:
    """`kind` is PRIMARY KEY or UNIQUE."""
    return f"{kind} {_listed(columns)}"


def foreign_key(columns: Iterable[str], other: str, other_columns: Iterable[str]) -> str:
    return f"FOREIGN KEY {_listed(columns)} REFERENCES {other} {_listed(other_columns)}"


def check(condition: str) -> str:
    return f"CHECK ({_expression(condition)})"


def default(value: str, column: str) -> str:
    return f"DEFAULT ({_expression(value)}) FOR {bracketed(column)}"


def index(table: str, name: str, columns: Iterable[str], condition: str = "") -> str:
    where = f" WHERE {_expression(condition)}" if condition else ""
    return f"CREATE INDEX {bracketed(name or 'unnamed')} ON {table} {_listed(columns)}{where};"


def history(table: str, history_table: str) -> str:
    return f"ALTER TABLE {table} SET (SYSTEM_VERSIONING = ON (HISTORY_TABLE = {history_table}));"


def policy(name: str, predicates: Iterable[tuple[str, str]]) -> str:
    """Each predicate is a call of a function, and a table."""
    clauses = (f"ADD FILTER PREDICATE {call} ON {table}" for call, table in predicates)
    return f"CREATE SECURITY POLICY {name}\n" + ",\n".join(clauses) + ";"


def _string(text: str) -> str:
    return "N'" + text.replace("'", "''") + "'"


def extended_property(name: str, value: str, schema: str, owner: str, column: str = "") -> str:
    """Any kind of object is written as a table, as only its name is read."""
    levels = ("SCHEMA", schema, "TABLE", owner, *(("COLUMN", column) if column else ()))
    return f"EXEC sys.sp_addextendedproperty {', '.join(map(_string, (name, value, *levels)))};"


def classification(column: str, label: str, information_type: str) -> str:
    options = f"LABEL = {_string(label)}, INFORMATION_TYPE = {_string(information_type)}"
    return f"ADD SENSITIVITY CLASSIFICATION TO {column} WITH ({options});"


def script(definition: str, more: Iterable[str]) -> str:
    """An object's definition comes first, so that lines count from its start."""
    return "\nGO\n".join([definition, *more])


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
