"""Reads the columns of a table's definition: their types, and how an INSERT treats them."""

import re
from itertools import pairwise
from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import Parts

BUILT_IN_TYPES = frozenset(
    """bigint binary bit char character date datetime datetime2 datetimeoffset dec decimal double float
    geography geometry hierarchyid image int integer json money national nchar ntext numeric nvarchar real
    rowversion smalldatetime smallint smallmoney sql_variant sysname text time timestamp tinyint
    uniqueidentifier varbinary varchar vector xml""".split()
)
_CONSTRAINTS = ("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK", "INDEX", "DEFAULT")


class Column(NamedTuple):
    name: str
    #: "identity", "computed" or "hidden" for one that an INSERT without a list passes over; "generated"
    #: for one that it may.
    role: str = ""
    formula: Span | None = None
    #: Where it is declared.
    file: str = ""
    line: int = 0
    data_type: str = ""
    nullable: bool | None = None
    keys: tuple[str, ...] = ()
    has_default: bool = False

    @property
    def is_required(self) -> bool:
        """Whether an INSERT must give it a value."""
        return self.nullable is False and not (self.role or self.has_default)


def is_built_in(data_type: Parts) -> bool:
    in_sys = len(data_type) == 1 or fold(data_type[0]) == "sys"
    return in_sys and fold(data_type[-1]) in BUILT_IN_TYPES


def take_type(span: Span) -> str:
    """Take a data type, and give it as SQL Server lists it: `decimal(18,2)`."""
    if not span.is_name():
        return ""
    parts = span.name()
    name = fold(parts[-1]) if is_built_in(parts) else ".".join(parts)
    while span.peek() in ("PRECISION", "VARYING", "CHAR", "CHARACTER"):
        name += f" {span.skip().lower()}"
    if span.at not in span.code.closers or span.peek() != "(":
        return name
    size = ",".join(each.text() for each in span.group().items())
    return f"{name}({size if name == 'xml' else size.lower()})"


def _nullable(options: Span, data_type: str) -> bool | None:
    """An alias type has a default of its own."""
    while options.until(("NULL", "PRIMARY", "IDENTITY", "GENERATED")) is not None and options:
        before, word = options.peek(-1), options.skip()
        if before not in ("DEFAULT", "SET"):
            return word == "NULL" and before != "NOT"
    base = re.split("[ (]", data_type)[0]
    return base not in ("timestamp", "rowversion", "sysname") if base in BUILT_IN_TYPES else None


def is_column(item: Span) -> bool:
    """Whether an item of a table's definition is a column, and not a constraint, index or period."""
    return item.is_name() and item.peek() not in _CONSTRAINTS and item.words[:2] != ["PERIOD", "FOR"]


def columns_of(span: Span, file: str = "") -> list[Column]:
    """The columns in a table's definition, or after ALTER TABLE ... ADD."""
    columns = []
    for item in filter(is_column, span.items()):
        line, name, words = item.line, item.name()[-1], item.words
        if item.take("AS"):
            columns.append(Column(name, "computed", item.until(("PERSISTED", *_CONSTRAINTS)), file, line))
            continue
        data_type, role = take_type(item) or "timestamp", ""
        if "IDENTITY" in words or "HIDDEN" in words:
            role = "identity" if "IDENTITY" in words else "hidden"
        elif data_type in ("timestamp", "rowversion") or "GENERATED" in words:
            role = "generated"
        has_default = any(word == "DEFAULT" and before != "SET" for before, word in pairwise(words))
        nullable = _nullable(item, data_type)
        columns.append(Column(name, role, None, file, line, data_type, nullable, has_default=has_default))
    return columns


def dropped_columns(span: Span) -> list[str]:
    """The columns after ALTER TABLE ... DROP."""
    names, columns = [], False
    for item in span.items():
        columns = item.take("COLUMN") or (columns and item.peek() != "CONSTRAINT")
        item.take("IF", "EXISTS")
        names += [item.name()[-1]] if columns else []
    return names
