"""The steps that add columns and change their values."""

from dataclasses import replace

from mssql_lineage.readers.bi.power_query.abstract import (
    UNKNOWN,
    Abstract,
    Each,
    Function,
    Items,
    Row,
    Scalar,
    Table,
    Type,
    lineage_of,
)
from mssql_lineage.readers.bi.power_query.calls import (
    Call,
    Library,
    applied,
    each_of,
    entries_in,
    known_text,
    names_in,
)
from mssql_lineage.readers.bi.power_query.column_steps import is_excused, of_record
from mssql_lineage.readers.bi.power_query.tables import through, with_columns, without
from mssql_lineage.tsql.state.values import mixed


def _shown(function: Abstract) -> str:
    return function.shown if isinstance(function, Function | Type) else ""


def current_row(table: Table) -> Row:
    """What steers the table's rows is not said again of each value."""
    return Row(replace(table, rows={}))


def _retype(call: Call) -> Abstract:
    table, columns = call.table, {}
    for name, kind, *_ in entries_in(call[1]) if isinstance(call[1], Items) else []:
        cell = call.column(table, known_text(name))
        value = cell.lineage
        # It is still the source's column, so later steps that name it use that.
        columns[table.spelled(name.text)] = Scalar(
            value.through(_shown(kind) or call.name)._replace(base=value.base)
        )
    return with_columns(table, columns)


def _transform(call: Call) -> Abstract:
    table, columns = call.table, {}
    for name, function, *_ in entries_in(call[1]):
        if not is_excused(call, table, known_text(name)):
            result = applied(function, call.column(table, name.text))
            columns[table.spelled(name.text)] = through(result, _shown(function))
    if call.has(2):
        others = {name: cell for name, cell in table.columns.items() if name not in columns}
        columns |= {name: through(applied(call[2], cell), _shown(call[2])) for name, cell in others.items()}
    return with_columns(table, columns)


def _add(call: Call) -> Abstract:
    table = call.table
    cell = through(applied(call[2], current_row(table)), _shown(call[2]))
    return with_columns(table, {known_text(call[1]): cell})


def _add_index(call: Call) -> Abstract:
    return with_columns(call.table, {known_text(call[1]): UNKNOWN})


def _duplicate(call: Call) -> Abstract:
    table = call.table
    return with_columns(table, {known_text(call[2]): call.column(table, known_text(call[1]))})


def _split(call: Call) -> Abstract:
    table, name = call.table, known_text(call[1])
    cell = Scalar(call.column(table, name).lineage.through(call.label(call[2])))
    if isinstance(call[3], Items):
        names = names_in(call[3])
    else:
        count = int(call[3].text) if call[3].text.isdecimal() else 2
        names = [f"{name}.{number + 1}" for number in range(min(count, 1000))]
    return with_columns(without(table, [name]), dict.fromkeys(names, cell))


def _combine(call: Call) -> Abstract:
    table, names = call.table, names_in(call[1])
    cell = through(applied(call[2], Items([call.column(table, name) for name in names])), call.label(call[2]))
    return with_columns(without(table, names), {known_text(call[3]): cell})


def _replace_value(call: Call) -> Abstract:
    table = call.table
    old, new = (
        applied(each, current_row(table)) if isinstance(each, Function) else each
        for each in (call[1], call[2])
    )
    extra = mixed([new.lineage, old.lineage.as_steering()])
    names = names_in(call[4]) if not isinstance(call[4], Each) else list(table.columns)
    label = call.label(call[2])
    cells = {table.spelled(name): call.column(table, name).lineage for name in names}
    return with_columns(
        table, {name: Scalar(mixed([own, extra]).through(label)) for name, own in cells.items()}
    )


def _fill(call: Call) -> Abstract:
    """Values come from other rows of the column, or in place of its errors."""
    table = call.table
    if isinstance(call[1], Each):
        return table
    fills = call.name != "Table.ReplaceErrorValues"
    entries = [[Scalar(constant=name)] for name in names_in(call[1])] if fills else entries_in(call[1])
    cells = {known_text(name): lineage_of([call.column(table, name.text), *rest]) for name, *rest in entries}
    return with_columns(table, {table.spelled(n): Scalar(v.through(call.name)) for n, v in cells.items()})


FUNCTIONS: Library = {
    "Table.TransformColumnTypes": _retype,
    "Table.TransformColumns": _transform,
    "Table.AddColumn": _add,
    "Table.AddIndexColumn": _add_index,
    "Table.DuplicateColumn": _duplicate,
    "Table.SplitColumn": _split,
    "Table.CombineColumns": _combine,
    "Table.ReplaceValue": _replace_value,
    "Record.TransformFields": of_record(_transform),
    **each_of("Table.", "FillDown FillUp ReplaceErrorValues", _fill),
}
