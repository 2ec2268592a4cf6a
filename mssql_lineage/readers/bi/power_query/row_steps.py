"""The steps that filter, sort, join, expand, append, group and pivot rows."""

from dataclasses import replace

from mssql_lineage.readers.bi.power_query.abstract import (
    UNKNOWN,
    Abstract,
    Constant,
    Each,
    Function,
    Items,
    Navigator,
    NotFollowed,
    Row,
    Scalar,
    Table,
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
from mssql_lineage.readers.bi.power_query.databases import nested_rows
from mssql_lineage.readers.bi.power_query.tables import (
    all_from,
    as_table,
    item_of,
    of_file,
    only,
    side_by_side,
    steered,
    through,
    with_columns,
    without,
)
from mssql_lineage.readers.bi.power_query.value_steps import current_row
from mssql_lineage.tsql.state.values import Sources, Value, joined, mixed


def _criteria(call: Call, table: Table, given: Abstract) -> Sources:
    """A condition, a count, or the names or functions to compare rows by, with any orders among them."""
    if isinstance(given, Items):
        return joined(_criteria(call, table, item) for item in given.items)
    if isinstance(given, Function):
        with call.step.step.using("filter"):
            return applied(given, current_row(table)).lineage.labelled(call.label(given))
    if isinstance(given, Scalar) and isinstance(given.constant, str):
        return call.keys(table, [known_text(given)])
    return given.lineage.labelled(call.name)


def _filter(call: Call) -> Table:
    table = call.table
    return steered(table, joined(_criteria(call, table, each) for each in call.arguments[1:3]))


def _select_rows(call: Call) -> Abstract:
    source = call[0]
    return source if isinstance(source, Navigator) and source.listing is None else _filter(call)


def _nested_join(call: Call) -> Abstract:
    left, right = call.table, as_table(call[2])
    keys = joined([call.keys(left, names_in(call[1])), call.keys(right, names_in(call[3]))])
    kind = call[5].name if isinstance(call[5], Constant) else "JoinKind.LeftOuter"
    nested = steered(right, keys)
    if kind != "JoinKind.LeftOuter":
        left = steered(left, nested.rows)
    return with_columns(left, {known_text(call[4]): nested})


def _join(call: Call) -> Abstract:
    sides = []
    for table, names in ((call.table, names_in(call[1])), (as_table(call[2]), names_in(call[3]))):
        keys = {table.spelled(name): call.column(table, name, "filter") for name in names}
        sides.append(steered(with_columns(table, keys), call.keys(table, names)))
    return side_by_side(sides)


def _expand(call: Call) -> Abstract:
    table, name = call.table, known_text(call[1])
    inner = nested_rows(call, table, name)
    outer = without(table, [name])
    if not isinstance(call[2], Items):
        if call.has(3) and call[3] is not call[2] and not isinstance(call[3], Each):
            raise NotFollowed
        return side_by_side([outer, inner])
    names = names_in(call[2])
    # A record or table that lacks the field gives null.
    cells = [
        call.column(inner, each) if inner.unlisted or inner.may_have(each) else UNKNOWN for each in names
    ]
    columns = dict(zip(names_in(call[3]) if call.has(3) else names, cells, strict=False))
    return replace(steered(with_columns(outer, columns), inner.rows), tables=table.tables | inner.tables)


def _expand_list(call: Call) -> Abstract:
    table, name = call.table, known_text(call[1])
    return with_columns(table, {table.spelled(name): item_of(call.column(table, name))})


def _aggregate_nested(call: Call) -> Abstract:
    table, name = call.table, known_text(call[1])
    inner = nested_rows(call, table, name)
    columns = {}
    for source, function, new, *_ in entries_in(call[2]):
        values = Each(call.column(inner, known_text(source)), inner.rows)
        columns[known_text(new)] = through(applied(function, values), call.label(function))
    return with_columns(without(table, [name]), columns)


def _group(call: Call) -> Abstract:
    table, keys = call.table, names_in(call[1])
    columns = {name: call.column(table, name) for name in keys}
    for name, function, *_ in entries_in(call[2]):
        result = applied(function, current_row(table).table)
        columns[known_text(name)] = through(result, call.label(function))
    return steered(only(table, columns), call.keys(table, keys))


def _unpivot(call: Call) -> Abstract:
    table, names = call.table, names_in(call[1])
    named = {name: call.column(table, name) for name in names}
    if call.name == "Table.Unpivot":
        kept, value = without(table, names), lineage_of(list(named.values()))
    else:
        kept, value = only(table, named), without(table, names).contents
    attribute, values = Scalar(value.as_steering().through(call.name)), Scalar(value.through(call.name))
    return with_columns(kept, {known_text(call[2]): attribute, known_text(call[3]): values})


def _pivot(call: Call) -> Abstract:
    table, attribute, source = call.table, known_text(call[2]), known_text(call[3])
    sources = [
        call.column(table, source).lineage,
        call.column(table, attribute, "filter").lineage.as_steering(),
    ]
    value, kept = mixed(sources).through(call.label(call[4])), without(table, [attribute, source])
    if isinstance(call[1], Items):
        return with_columns(kept, dict.fromkeys(names_in(call[1]), Scalar(value)))
    return side_by_side([kept, all_from(value)])


def _promote_headers(call: Call) -> Abstract:
    """The columns get the names in the first row, by which a file's columns are known anyway."""
    table = call.table
    if not table.contents.has_sources:
        return all_from(Value(rows=table.rows))
    if len(table.tables) != 1 or not all(name.startswith("Column") for name in table.columns):
        raise NotFollowed
    (file,) = table.tables
    # Before this step, a column had only its position for a name.
    rows = {name.whole_table if name.whole_table == file else name: how for name, how in table.rows.items()}
    return steered(of_file(file), rows)


def _row_count(call: Call) -> Abstract:
    table = call.table
    return Scalar(Value(dict.fromkeys(sorted(table.tables), ""), table.rows))


FUNCTIONS: Library = {
    "Table.SelectRows": _select_rows,
    "Table.Join": _join,
    "Table.Combine": lambda call: call.table,
    "Table.ExpandListColumn": _expand_list,
    "Table.AggregateTableColumn": _aggregate_nested,
    "Table.Group": _group,
    "Table.Pivot": _pivot,
    "Table.PromoteHeaders": _promote_headers,
    "Table.InsertRows": lambda call: as_table(Items([call[0], call[2]])),
    "Table.AddRankColumn": lambda call: with_columns(
        call.table, {known_text(call[1]): Scalar(Value(steering=_criteria(call, call.table, call[2])))}
    ),
    **each_of("Table.", "NestedJoin AddJoinColumn FuzzyNestedJoin", _nested_join),
    **each_of("Table.", "ExpandTableColumn ExpandRecordColumn", _expand),
    **each_of("Table.", "Unpivot UnpivotOtherColumns", _unpivot),
    **each_of("Table.", "RowCount ApproximateRowCount IsEmpty", _row_count),
    **each_of("Table.", "First Last SingleRow", lambda call: Row(call.table)),
    **each_of("Table.", "Min Max", lambda call: Row(_filter(call))),
    **each_of(
        "Table.",
        "Sort Distinct FirstN LastN Skip Range RemoveFirstN RemoveLastN RemoveRows AlternateRows MinN MaxN "
        "RemoveRowsWithErrors SelectRowsWithErrors Repeat",
        _filter,
    ),
    **each_of("Table.", "Buffer StopFolding ReverseRows AddKey ReplaceKeys", lambda call: call.table),
}
