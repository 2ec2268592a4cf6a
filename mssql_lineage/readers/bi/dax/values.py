"""What a DAX expression gives, as far as lineage goes, and the names that it can use."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from mssql_lineage.model.fields import Fields
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.bi.dax.syntax import Expression, Function

_NONE: frozenset[Name] = frozenset()


class Scalar(NamedTuple):
    """The columns and measures whose values go into it, and those and the tables that steer it."""

    direct: frozenset[Name] = _NONE
    indirect: frozenset[Name] = _NONE

    @property
    def steering(self) -> "Scalar":
        return Scalar(_NONE, self.direct | self.indirect)


def merged(values: Iterable[Scalar]) -> Scalar:
    listed = list(values)
    return Scalar(_NONE.union(*(v.direct for v in listed)), _NONE.union(*(v.indirect for v in listed)))


class Cell(NamedTuple):
    """A column of a table expression."""

    name: str
    value: Scalar
    #: The model's table that it belongs to. A virtual column has none.
    table: str = ""
    #: The DAX that makes it, unless it is a copy.
    text: str = ""


class Rows(NamedTuple):
    #: The model's tables of which it has every column. They come before its cells.
    tables: tuple[Name, ...] = ()
    cells: tuple[Cell, ...] = ()
    #: What chooses the rows.
    chosen_by: frozenset[Name] = _NONE

    def steered(self, values: Iterable["Value"]) -> "Rows":
        return self._replace(chosen_by=self.chosen_by | merged(map(steering, values)).indirect)


Value = Scalar | Rows


def scalar(value: Value) -> Scalar:
    """A table stands for the value in it."""
    if isinstance(value, Scalar):
        return value
    return merged([*(cell.value for cell in value.cells), row_count(value)])


def steering(value: Value) -> Scalar:
    return scalar(value).steering


def row_count(rows: Rows) -> Scalar:
    """What decides which rows there are. A list of a column's values has one for each."""
    grouped = (name for cell in rows.cells if cell.table for name in cell.value.direct)
    return Scalar(_NONE, rows.chosen_by.union(rows.tables, grouped))


def rows_of(value: Value) -> Rows:
    return value if isinstance(value, Rows) else Rows(cells=(Cell("Value", value),))


def cell_of(column: Name) -> Cell:
    return Cell(column.column, Scalar(frozenset([column])), column.table)


@dataclass
class Schema:
    fields: Fields
    #: Those of each table, in order. A report does not know them.
    columns: Mapping[Name, list[Name]] = field(default_factory=dict)
    #: By their names in capitals.
    functions: Mapping[str, Function] = field(default_factory=dict)
    #: The table that Power BI made for the date hierarchy of each column, by the column's key.
    date_tables: Mapping[Name, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.namesakes: dict[str, list[Name]] = {}
        for columns in self.columns.values():
            for column in columns:
                self.namesakes.setdefault(fold(column.column), []).append(column)

    def cells(self, rows: Rows) -> list[Cell]:
        """Every column, in order."""
        return [
            *(cell_of(each) for table in rows.tables for each in self.columns.get(table, ())),
            *rows.cells,
        ]


class Scope(NamedTuple):
    #: By their folded names.
    variables: Mapping[str, Value]
    #: The row contexts, innermost first.
    rows: tuple[Rows, ...] = ()

    def within(self, rows: Rows) -> "Scope":
        return Scope(self.variables, (rows, *self.rows))


class Interpreter(Protocol):
    """What the rule of a function may ask about its arguments."""

    schema: Schema

    def value(self, expression: Expression, scope: Scope) -> Value: ...
    def values(self, expressions: Sequence[Expression], scope: Scope) -> list[Value]: ...
    def rows(self, expression: Expression, scope: Scope) -> Rows: ...
    def copied(self, expression: Expression, scope: Scope) -> Cell | None: ...
