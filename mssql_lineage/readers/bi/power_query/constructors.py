"""The functions that make tables of lists and records, and lists of tables."""

from mssql_lineage.readers.bi.power_query.abstract import (
    UNKNOWN,
    Abstract,
    Document,
    Each,
    Function,
    Items,
    Row,
    Scalar,
    Table,
    Type,
)
from mssql_lineage.readers.bi.power_query.calls import Call, Library, applied, each_of, items_in, names_in
from mssql_lineage.readers.bi.power_query.tables import all_from, any_of, item_of


def _table(columns: Abstract, row: Abstract) -> Table:
    """A table of rows that are lists."""
    names = (
        columns.fields
        if isinstance(columns, Type)
        else names_in(columns)
        if isinstance(columns, Items)
        else []
    )
    if isinstance(row, Items) and (names or row.lineage.has_sources):
        names = names or [f"Column{number + 1}" for number in range(len(row.items))]
        return Table({name: _cell(cell) for name, cell in zip(names, row.items, strict=False)})
    return Table(dict.fromkeys(names, item_of(row))) if names else all_from(row.lineage)


def _cell(value: Abstract) -> Abstract:
    """Typed-in data is forgotten, so that none of it can end up in a name."""
    return Scalar(value.value) if isinstance(value, Scalar) else value


def _any_row(rows: Abstract) -> Abstract:
    if isinstance(rows, Items) and rows.items and all(isinstance(row, Items) for row in rows.items):
        return Items([any_of(cells) for cells in zip(*map(items_in, rows.items), strict=False)])
    return item_of(rows)


def _from_columns(call: Call) -> Abstract:
    columns = call[0]
    return _table(
        call[1], Items([item_of(c) for c in columns.items]) if isinstance(columns, Items) else columns
    )


def _from_list(call: Call) -> Abstract:
    item = _cell(item_of(call[0]))
    if isinstance(call[2], Items | Type):
        return _table(call[2], Each(item))
    whole = isinstance(item, Document | Row | Table) or (
        isinstance(call[1], Function) and "ByNothing" in call[1].shown
    )
    return Table({"Column1": item}) if whole else all_from(item.lineage)


def _record_to_table(call: Call) -> Abstract:
    value = call[0] if isinstance(call[0], Document) else Scalar(call[0].lineage)
    return Table({"Name": UNKNOWN, "Value": value})


def _to_rows(call: Call) -> Abstract:
    table = call.table
    if table.is_open:
        return Each(Each(Scalar(table.contents)), table.rows)
    if call.name == "Table.ToColumns":
        return Items([Each(cell, table.rows) for cell in table.columns.values()])
    return Each(Items(list(table.columns.values())), table.rows)


FUNCTIONS: Library = {
    "Record.ToTable": _record_to_table,
    "#table": lambda call: _table(call[0], _any_row(call[1])),
    "Table.FromRows": lambda call: _table(call[1], _any_row(call[0])),
    "Table.FromColumns": _from_columns,
    "Table.FromList": _from_list,
    "Table.FromRecords": lambda call: call.table,
    "Table.FromValue": lambda call: Table({"Value": _cell(item_of(call[0]))}),
    "Table.ToRecords": lambda call: Each(Row(call.table)),
    "Table.ToList": lambda call: Each(Scalar(call.table.contents), call.table.rows),
    "Table.TransformRows": lambda call: Each(applied(call[1], Row(call.table))),
    **each_of("Table.", "ToRows ToColumns", _to_rows),
}
