"""Operations on abstract tables, and the least upper bound of abstract values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from mssql_lineage.model.names import Name
from mssql_lineage.readers.bi.power_query.abstract import (
    NULL,
    Abstract,
    Document,
    Each,
    Items,
    Navigator,
    NotFollowed,
    Record,
    Row,
    Scalar,
    Table,
    Unlisted,
    is_null,
    lineage_of,
)
from mssql_lineage.tsql.state.values import Sources, Value, column_value, joined, mixed


def of_file(file: Name) -> Table:
    def find(name: str) -> Abstract:
        return Scalar(column_value(file.with_column(name.strip())))

    return Table(tables=frozenset([file]), unlisted=Unlisted(find, Value({file: ""})))


def all_from(value: Value) -> Table:
    """A table each of whose columns may hold all of this."""
    cell = Scalar(Value(value.direct, value.steering))
    return Table(rows=value.rows, unlisted=Unlisted(lambda _: cell, cell.value))


def as_table(value: Abstract) -> Table:
    """The table that a value is, or that its records would make."""
    match value:
        case Table():
            return value
        case Row():
            return value.table
        case Record():
            return Table({name: get() for name, get in value.fields.items()})
        case Each():
            return steered(as_table(value.item), value.steering)
        case Items() if value.items:
            return appended([as_table(item) for item in value.items])
        case Document():
            file = value.name.whole_table
            fields = Unlisted(lambda name: Document(file.with_column(name.strip())), Value({file: ""}))
            return Table(tables=frozenset([file]), unlisted=fields)
        case Navigator():
            if value.listing is None:
                raise NotFollowed
            return as_table(value.listing)
    return all_from(value.lineage)


def item_of(value: Abstract) -> Abstract:
    """Any item of a list, or row of a table."""
    match value:
        case Items():
            return any_of(value.items)
        case Each():
            return guided(value.item, Value(steering=value.steering))
        case Table():
            return Row(value)
    return value


def steered(table: Table, rows: Sources) -> Table:
    return replace(table, rows=joined([table.rows, rows]))


def guided(value: Abstract, by: Value) -> Abstract:
    """The value, once these sources have chosen it."""
    if not by.has_sources:
        return value
    match value:
        case Table():
            return steered(value, by.labelled(""))
        case Row():
            return Row(steered(value.table, by.labelled("")))
        case Record():
            return Row(steered(as_table(value), by.labelled("")))
        case Items() | Each():
            return Each(item_of(value), by.labelled(""))
        case Scalar():
            return Scalar(mixed([value.value, by.as_steering()]))
    return value


def through(value: Abstract, expression: str) -> Abstract:
    return Scalar(value.value.through(expression)) if isinstance(value, Scalar) else value


def with_columns(table: Table, columns: Mapping[str, Abstract]) -> Table:
    """Each takes the place of the column of its name, or goes at the end."""
    return replace(table, columns={**table.columns, **columns})


def without(table: Table, names: Iterable[str]) -> Table:
    gone = {spelling for name in names for spelling in (name, table.spelled(name))}
    kept = {name: cell for name, cell in table.columns.items() if name not in gone}
    return replace(table, columns=kept, gone=table.gone | gone)


def only(table: Table, columns: Mapping[str, Abstract]) -> Table:
    return Table(columns, table.rows, table.tables, folder=table.folder)


def _together(tables: Sequence[Table], names: Iterable[str], cell: Callable[[str], Abstract]) -> Table:
    wholes = [table.unlisted.whole for table in tables if table.unlisted and table.is_open]
    return Table(
        {name: cell(name) for name in dict.fromkeys(names)},
        joined(table.rows for table in tables),
        frozenset(name for table in tables for name in table.tables),
        Unlisted(cache(cell), mixed(wholes)) if wholes else None,
    )


def appended(tables: Sequence[Table]) -> Table:
    """Columns pair by name. One that a step made in one table is only perhaps in another's source."""

    def cell(name: str) -> Abstract:
        listed = [table.columns[own] for table in tables if (own := table.spelled(name)) in table.columns]
        others = [
            t.cell(name) or NULL for t in tables if t.spelled(name) not in t.columns and t.may_have(name)
        ]
        if listed and not any(each.lineage.base for each in listed):
            others = [Scalar(each.lineage.as_uncertain()) for each in others]
        return any_of([*listed, *others])

    return _together(tables, (name for table in tables for name in table.columns), cell)


def side_by_side(tables: Sequence[Table]) -> Table:
    """No two of them have a column of one name, but for the keys of a join."""

    def cell(name: str) -> Abstract:
        if listed := [table.columns[name] for table in tables if name in table.columns]:
            return any_of(listed)
        found = [table.cell(name) or NULL for table in tables if table.may_have(name)]
        return found[0] if len(found) == 1 else Scalar(lineage_of(found).as_uncertain())

    return _together(tables, (name for table in tables for name in table.columns), cell)


def any_of(values: Sequence[Abstract]) -> Abstract:
    """A value that stands for whichever of these there is."""
    found = [value for value in dict.fromkeys(values) if not is_null(value)]
    if not found:
        return NULL
    if len(found) == 1:
        # A constant that may be null instead is no longer known.
        may_be_null = isinstance(found[0], Scalar) and any(map(is_null, values))
        return Scalar(found[0].lineage) if may_be_null else found[0]
    shaped = [value for value in found if not isinstance(value, Scalar) or value.value.has_sources]
    if len(shaped) == 1 and not isinstance(shaped[0], Scalar):
        return shaped[0]
    if any(isinstance(value, Navigator) for value in found):
        ways = [value for value in found if isinstance(value, Navigator)]
        return Navigator(
            lambda key: any_of([way.child(key) for way in ways]),
            lambda sql: any_of([way.query(sql) for way in ways if way.query]),
        )
    if any(isinstance(value, Table) for value in shaped):
        return appended([as_table(value) for value in shaped])
    if any(isinstance(value, Row | Record) for value in shaped):
        return Row(appended([as_table(value) for value in shaped]))
    if any(isinstance(value, Items | Each) for value in shaped):
        return Each(any_of([item_of(value) for value in shaped]))
    if shaped and all(isinstance(value, Document) and value.lineage == shaped[0].lineage for value in shaped):
        return shaped[0]
    return Scalar(lineage_of(found))
