"""The steps that choose, name, add and change columns."""

from collections.abc import Callable
from dataclasses import replace

from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.power_query.abstract import (
    NULL,
    UNKNOWN,
    Abstract,
    Constant,
    Each,
    Function,
    Items,
    NotFollowed,
    Row,
    Scalar,
    Table,
    Type,
    Unlisted,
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
from mssql_lineage.readers.bi.power_query.tables import guided, only, through, with_columns, without
from mssql_lineage.tsql.state.values import Value, mixed

_LENIENT = ("MissingField.Ignore", "MissingField.UseNull")


def _is_excused(call: Call, table: Table, name: str) -> bool:
    """Whether the table lacks the column, and the step allows for that."""
    lenient = any(isinstance(each, Constant) and each.name in _LENIENT for each in call.arguments[2:])
    return lenient and not table.may_have(name)


def _shown(function: Abstract) -> str:
    return function.shown if isinstance(function, Function | Type) else ""


def current_row(table: Table) -> Row:
    """What steers the table's rows is not said again of each value."""
    return Row(replace(table, rows={}))


def _select(call: Call) -> Abstract:
    table = call.table
    if isinstance(call[1], Each):
        return table
    names = names_in(call[1])
    return only(table, {n: NULL if _is_excused(call, table, n) else call.column(table, n) for n in names})


def _remove(call: Call) -> Abstract:
    table = call.table
    names = [] if isinstance(call[1], Each) else names_in(call[1])
    for name in names:
        # The refresh fails without the column, although none of its values is kept.
        if table.spelled(name) in table.columns:
            call.column(table, name)
    return without(table, names)


def _renamed(call: Call, table: Table, names: dict[str, str]) -> Table:
    cells = {table.spelled(old): (new, call.column(table, old)) for old, new in names.items()}
    columns = dict(cells.get(name) or (name, table.columns[name]) for name in {**table.columns, **cells})
    return replace(table, columns=columns, gone=table.gone | set(names))


def _rename(call: Call) -> Abstract:
    table = call.table
    pairs = {known_text(entry[0]): known_text(entry[-1]) for entry in entries_in(call[1])}
    return _renamed(
        call, table, {old: new for old, new in pairs.items() if not _is_excused(call, table, old)}
    )


def _transform_names(call: Call) -> Abstract:
    def new_name(name: str) -> str:
        if call.name == "Table.PrefixColumns":
            return f"{known_text(call[1])}.{name}"
        return known_text(applied(call[1], Scalar(constant=name)))

    table = call.table
    renamed = only(table, {new_name(name): cell for name, cell in table.columns.items()})
    if not (table.is_open and (unlisted := table.unlisted)):
        return renamed
    prefix = new_name("").strip()
    if fold(new_name("a_B c")) != fold(prefix + "a_B c"):
        raise NotFollowed
    return replace(
        renamed, unlisted=Unlisted(lambda n: unlisted.find(n.removeprefix(prefix)), unlisted.whole)
    )


def _reorder(call: Call) -> Abstract:
    table = call.table
    names = names_in(call[1]) if isinstance(call[1], Items) else []
    moved = {table.spelled(n): call.column(table, n) for n in names if not _is_excused(call, table, n)}
    order = iter(moved)
    places = [next(order) if name in moved else name for name in {**table.columns, **moved}]
    return replace(table, columns={name: moved.get(name) or table.columns[name] for name in places})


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
        if not _is_excused(call, table, known_text(name)):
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


def _column_names(call: Call) -> Abstract:
    table = call.table
    return Each(UNKNOWN) if table.is_open else Items([Scalar(constant=name) for name in table.columns])


def _column(call: Call) -> Abstract:
    table = call.table
    return Each(call.column(table, known_text(call[1])), table.rows)


def _field(call: Call) -> Abstract:
    table, name = call.table, known_text(call[1])
    if call.name == "Record.FieldOrDefault" and not table.may_have(name):
        return call[2]
    return guided(call.column(table, name), Value(steering=table.rows))


def _of_record(step: Callable[[Call], Abstract]) -> Callable[[Call], Abstract]:
    return lambda call: Row(table) if isinstance(table := step(call), Table) else table


FUNCTIONS: Library = {
    "Table.SelectColumns": _select,
    "Table.RemoveColumns": _remove,
    "Table.RenameColumns": _rename,
    "Table.ReorderColumns": _reorder,
    "Table.TransformColumnTypes": _retype,
    "Table.TransformColumns": _transform,
    "Table.AddColumn": _add,
    "Table.AddIndexColumn": _add_index,
    "Table.DuplicateColumn": _duplicate,
    "Table.SplitColumn": _split,
    "Table.CombineColumns": _combine,
    "Table.ReplaceValue": _replace_value,
    "Table.Column": _column,
    "Record.SelectFields": _of_record(_select),
    "Record.RemoveFields": _of_record(_remove),
    "Record.RenameFields": _of_record(_rename),
    "Record.TransformFields": _of_record(_transform),
    "Record.AddField": lambda call: Row(with_columns(call.table, {known_text(call[1]): call[2]})),
    **each_of("", "Table.ColumnNames Record.FieldNames", _column_names),
    **each_of("Table.", "TransformColumnNames PrefixColumns", _transform_names),
    **each_of("Table.", "FillDown FillUp ReplaceErrorValues", _fill),
    **each_of("Record.", "Field FieldOrDefault", _field),
}
