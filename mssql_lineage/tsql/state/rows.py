"""Rows whose values are known."""

from typing import NamedTuple

from mssql_lineage.tsql.syntax.definitions import Context

#: None is NULL, and a hole is a value that is not known. A condition is a bool, NULL or a hole.
Cell = str | int | None


class Row(NamedTuple):
    cells: tuple[Cell, ...]
    #: False if a condition that is not known decides whether it is there.
    is_certain: bool = True


class Rows(NamedTuple):
    #: Folded.
    names: tuple[str, ...]
    rows: tuple[Row, ...] = ()
    #: What each column of a table gets from an INSERT that leaves it out. An identity has its next number.
    defaults: tuple[Cell, ...] = ()
    identity: int | None = None
    #: The row that a cursor gives next.
    position: int = 0

    @property
    def is_certain(self) -> bool:
        return all(row.is_certain for row in self.rows)


class Write(NamedTuple):
    """A statement that makes or changes a table which the code seeds with constant rows."""

    #: Empty if its rows are not known.
    text: str
    context: Context
    in_module: bool
