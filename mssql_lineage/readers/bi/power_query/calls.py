"""A call of a library function, and the reading of its arguments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from mssql_lineage.model.catalog import Use
from mssql_lineage.readers.bi.power_query.abstract import (
    NULL,
    Abstract,
    Function,
    Items,
    NotFollowed,
    Record,
    Scalar,
    Table,
    is_null,
    lineage_of,
)
from mssql_lineage.readers.bi.power_query.tables import as_table
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import Sources, table_level
from mssql_lineage.tsql.syntax.words import HOLE


def read_column(step: OuterStep, table: Table, name: str, use: Use = "read") -> Abstract:
    """A column that a step names. That is a use of the permanent column which it copies."""
    cell = table.cell(name)
    if cell is None:
        step.fault(f"there is no column {name} at the step that names it")
        return Scalar(table_level(table.contents).as_uncertain())
    if isinstance(cell, Scalar) and cell.value.base:
        step.note(cell.value.base, use, name)
    return cell


def known_text(value: Abstract) -> str:
    if HOLE in value.text:
        raise NotFollowed
    return value.text


def items_in(value: Abstract) -> Sequence[Abstract]:
    if not isinstance(value, Items):
        raise NotFollowed
    return value.items


def names_in(value: Abstract) -> list[str]:
    """M takes one name, or a list of them."""
    return [known_text(each) for each in (value.items if isinstance(value, Items) else [value])]


def entries_in(value: Abstract) -> list[Sequence[Abstract]]:
    """M takes one entry, as `{"Old", "New"}`, or a list of them."""
    items = items_in(value)
    return [items] if items and not isinstance(items[0], Items) else [items_in(each) for each in items]


def applied(function: Abstract, *arguments: Abstract) -> Abstract:
    return function.call(arguments) if isinstance(function, Function) else Scalar(lineage_of(arguments))


@dataclass
class Call:
    name: str
    arguments: Sequence[Abstract]
    step: OuterStep

    def __getitem__(self, position: int) -> Abstract:
        return self.arguments[position] if position < len(self.arguments) else NULL

    def has(self, position: int) -> bool:
        return not is_null(self[position])

    @property
    def table(self) -> Table:
        return as_table(self[0])

    def option(self, name: str) -> Abstract:
        records = (each for each in self.arguments if isinstance(each, Record) and name in each.fields)
        return next((each.get(name) for each in records), NULL)

    def column(self, table: Table, name: str, use: Use = "read") -> Abstract:
        return read_column(self.step, table, name, use)

    def keys(self, table: Table, names: Sequence[str]) -> Sources:
        """Columns by which this step joins, groups or sorts."""
        return lineage_of([self.column(table, name, "filter") for name in names]).labelled(self.name)

    def label(self, function: Abstract) -> str:
        return f"{self.name}({function.shown})" if isinstance(function, Function) else self.name


Library = Mapping[str, Callable[[Call], Abstract]]


def each_of(prefix: str, names: str, function: Callable[[Call], Abstract]) -> Library:
    return {prefix + name: function for name in names.split()}
