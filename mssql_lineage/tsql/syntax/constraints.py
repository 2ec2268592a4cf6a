"""Reads the constraints, indexes and period of a table's definition. A name is given by its position."""

from collections.abc import Iterator
from typing import NamedTuple

from mssql_lineage.tsql.syntax.columns import is_column
from mssql_lineage.tsql.syntax.tokens import Span

KEYS = {"PRIMARY": "primary key", "UNIQUE": "unique", "FOREIGN": "foreign key", "REFERENCES": "foreign key"}
_STARTS = (*KEYS, "CONSTRAINT", "CHECK", "DEFAULT", "INDEX", "PERIOD")
_AFTER_DEFAULT = (
    *_STARTS,
    "FOR",
    "NOT",
    "NULL",
    "WITH",
    "COLLATE",
    "IDENTITY",
    "ROWGUIDCOL",
    "SPARSE",
    "MASKED",
)


class Constraint(NamedTuple):
    #: Its first word, such as PRIMARY or CHECK.
    word: str
    name: str
    columns: list[int]
    #: The condition of a check or filtered index, or the value of a default.
    expression: Span | None = None
    #: The table that a foreign key refers to, and then any columns.
    references: tuple[int, ...] = ()


def take_list(span: Span) -> list[int]:
    """Take a list of columns in brackets, if one comes next."""
    if span.peek() != "(" or span.at not in span.code.closers:
        return []
    return [item.at for item in span.group().items() if item.is_name()]


def take_index(span: Span, name: str = "") -> Constraint:
    """Take an index's columns, and the clauses after them."""
    columns = take_list(span)
    while span.take("INCLUDE") or span.take("ORDER"):
        columns += take_list(span)
    return Constraint("INDEX", name, columns, span.until(("WITH", "ON")) if span.take("WHERE") else None)


def _take_one(word: str, name: str, span: Span, own: list[int]) -> Constraint:
    """`own` is the column that it is written on, if any."""
    span.take("NOT", "FOR", "REPLICATION")
    if word == "CHECK":
        return Constraint(word, name, [], span.group())
    if word == "DEFAULT":
        value = span.copy()
        span.take("NEXT", "VALUE", "FOR")
        span.skip()
        value.end = span.until(_AFTER_DEFAULT).end
        return Constraint(word, name, [span.at] if span.take("FOR") else [], value)
    if word != "REFERENCES":
        span.until(("(", "WITH", "ON", "CONSTRAINT", "REFERENCES", "CHECK", "DEFAULT", "FOREIGN"))
    if word == "INDEX":
        found = take_index(span, name)
        return found._replace(columns=found.columns or own)
    columns = take_list(span) or own
    if word == "REFERENCES" or (word == "FOREIGN" and span.take("REFERENCES")):
        table = span.at
        span.name()
        return Constraint(word, name, columns, references=(table, *take_list(span)))
    return Constraint(word, name, columns)


def constraints_of(span: Span) -> Iterator[Constraint]:
    """Those in a table's definition, or after ALTER TABLE ... ADD."""
    for item in span.items():
        own, name = [item.at] if is_column(item) else [], ""
        item.at += len(own)
        while item.until(_STARTS) is not None and item:
            before, word = item.peek(-1), item.skip()
            if word == "CONSTRAINT":
                name = item.name()[-1]
            elif before != "SET":
                yield _take_one(word, name, item, own)
                name = ""
