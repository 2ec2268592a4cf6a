"""The steps that choose, name and order columns."""

import re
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
    Row,
    Scalar,
    Table,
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
from mssql_lineage.readers.bi.power_query.tables import guided, only, with_columns, without
from mssql_lineage.tsql.state.values import Value, mixed

_ONLY_CASE = re.compile(r"Text\.(?:Upper|Lower|Proper|Trim|Clean)(?: ?\( ?_ ?\))?")
_LENIENT = ("MissingField.Ignore", "MissingField.UseNull")


def is_excused(call: Call, table: Table, name: str) -> bool:
    """Whether the table lacks the column, and the step allows for that."""
    lenient = any(isinstance(each, Constant) and each.name in _LENIENT for each in call.arguments[2:])
    return lenient and not table.may_have(name)


def _select(call: Call) -> Abstract:
    table = call.table
    if isinstance(call[1], Each):
        return table
    names = names_in(call[1])
    return only(table, {n: NULL if is_excused(call, table, n) else call.column(table, n) for n in names})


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
    return _renamed(call, table, {old: new for old, new in pairs.items() if not is_excused(call, table, old)})


def _transform_names(call: Call) -> Abstract:
    def new_name(name: str) -> str:
        if call.name == "Table.PrefixColumns":
            return f"{known_text(call[1])}.{name}"
        return known_text(applied(call[1], Scalar(constant=name)))

    table = call.table
    renamed = only(table, {new_name(name): cell for name, cell in table.columns.items()})
    if not (table.is_open and (unlisted := table.unlisted)):
        return renamed

    def find(name: str) -> Abstract:
        """The function cannot be inverted, so it is tried on the likely spellings of the old name."""
        plain = name.removeprefix(prefix)
        spellings = dict.fromkeys(
            (plain, plain.replace(" ", "_"), plain.replace("_", " "), plain.replace(" ", ""))
        )
        if keeps_names:
            return unlisted.find(plain)
        found = [unlisted.find(old) for old in spellings if fold(new_name(old)) == fold(name)]
        call.step.fault(f"{call.name} hides the source of {name}; define its table to tell")
        return Scalar(mixed([lineage_of(found), unlisted.whole]).as_uncertain())

    prefix = new_name("").strip()
    keeps_names = not isinstance(function := call[1], Function) or _ONLY_CASE.fullmatch(function.shown)
    return replace(renamed, unlisted=Unlisted(find, unlisted.whole))


def _reorder(call: Call) -> Abstract:
    table = call.table
    names = names_in(call[1]) if isinstance(call[1], Items) else []
    moved = {table.spelled(n): call.column(table, n) for n in names if not is_excused(call, table, n)}
    order = iter(moved)
    places = [next(order) if name in moved else name for name in {**table.columns, **moved}]
    return replace(table, columns={name: moved.get(name) or table.columns[name] for name in places})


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


def of_record(step: Callable[[Call], Abstract]) -> Callable[[Call], Abstract]:
    return lambda call: Row(table) if isinstance(table := step(call), Table) else table


FUNCTIONS: Library = {
    "Table.SelectColumns": _select,
    "Table.RemoveColumns": _remove,
    "Table.RenameColumns": _rename,
    "Table.ReorderColumns": _reorder,
    "Table.Column": _column,
    "Record.SelectFields": of_record(_select),
    "Record.RemoveFields": of_record(_remove),
    "Record.RenameFields": of_record(_rename),
    "Record.AddField": lambda call: Row(with_columns(call.table, {known_text(call[1]): call[2]})),
    **each_of("", "Table.ColumnNames Record.FieldNames", _column_names),
    **each_of("Table.", "TransformColumnNames PrefixColumns", _transform_names),
    **each_of("Record.", "Field FieldOrDefault", _field),
}
