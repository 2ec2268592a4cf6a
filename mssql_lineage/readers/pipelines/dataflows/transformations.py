"""The transformations that work only on the streams that reach them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines.dataflows import mappings
from mssql_lineage.readers.pipelines.dataflows.constants import as_text
from mssql_lineage.readers.pipelines.dataflows.expressions import evaluate, shaped
from mssql_lineage.readers.pipelines.dataflows.scope import Scope
from mssql_lineage.readers.pipelines.dataflows.script import Transformation
from mssql_lineage.readers.pipelines.dataflows.streams import (
    NO_DRIFT,
    Cell,
    Column,
    Stream,
    combined,
    united,
    unknown_columns,
)
from mssql_lineage.readers.pipelines.dataflows.syntax import Node
from mssql_lineage.tsql.state.values import Sources, Value, joined, mixed
from mssql_lineage.tsql.syntax.words import HOLE

#: The scope's stream has the columns of all the inputs, side by side.
Handler = Callable[[Transformation, Scope, Sequence[Stream]], Stream]


def _tested(nodes: Sequence[Node], scope: Scope) -> list[Cell]:
    return [evaluate(each, replace(scope, use="filter")) for each in nodes]


def _deciding(nodes: Sequence[Node], scope: Scope, word: str = "") -> Sources:
    """The columns in these conditions or keys, each with the one that it is in."""
    return joined(
        cell.lineage.labelled(f"{scope.name}: {word}{node.shown()}")
        for node, cell in zip(nodes, _tested(nodes, scope), strict=True)
    )


def _formulas(step: Transformation) -> list[Node]:
    return [each for each in step.arguments if each.kind == "assignment" or each.is_call("each")]


def _outputs(step: Transformation, scope: Scope, cell: Cell) -> list[Column]:
    return [Column(each.text, shaped(cell, each.arguments[0]), scope.name) for each in step.clause("output")]


def select(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    return mappings.mapped(step, scope)


def derive(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    """Its formulas see the arriving columns, and not each other."""
    return mappings.added(mappings.columns_of(_formulas(step), scope), _formulas(step), scope)


def _grouped(step: Transformation, scope: Scope) -> tuple[list[Column], Sources]:
    keys = step.clause("groupBy")
    values = [each.arguments[1] if each.kind == "assignment" else each for each in keys]
    return mappings.columns_of(keys, scope), _deciding(values, scope, "group by ")


def aggregate(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    keys, rows = _grouped(step, scope)
    made = mappings.columns_of(_formulas(step), scope)
    return mappings.only([*keys, *made], mappings.drift_through(_formulas(step), scope), scope).steered(rows)


def _ordering(step: Transformation, scope: Scope) -> Cell:
    clauses = [each for each in step.arguments if each.is_call("over", "asc", "desc")]
    return Cell(Value(steering=_deciding(clauses, scope)))


def _ordered(cell: Cell, order: Cell) -> Cell:
    return cell.changed(lambda value: mixed([value, order.lineage]))


def window(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    order = _ordering(step, scope)
    made = [
        each._replace(cell=_ordered(each.cell, order)) for each in mappings.columns_of(_formulas(step), scope)
    ]
    return mappings.added(made, _formulas(step), scope)


def numbered(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    """A rank, which its order steers, or a surrogate key, which has none."""
    return scope.stream.with_columns(_outputs(step, scope, _ordering(step, scope)))


def conditional(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    """A filter, or an alter row, whose conditions say what a sink does with each row."""
    return scope.stream.steered(_deciding(step.conditions, scope))


def join(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    keys = _deciding(step.conditions, scope)
    stream = replace(scope.stream.steered(keys), matched=keys)
    if score := mappings.settings_of(step, scope).get("scoreColumn"):
        return stream.with_columns([Column(as_text(score), Cell(Value(steering=keys)), scope.name)])
    return stream


def exists(step: Transformation, scope: Scope, inputs: Sequence[Stream]) -> Stream:
    return inputs[0].steered(scope.stream.rows, _deciding(step.conditions, scope))


def sort(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    """Its keys are used, and decide no value and no row."""
    _tested(step.conditions, scope)
    return scope.stream


def assertion(step: Transformation, scope: Scope, inputs: Sequence[Stream]) -> Stream:
    """Rows that fail are marked, and a later filter or sink may leave them out."""
    tests = _deciding([each.arguments[0] for each in step.conditions if each.arguments], scope, "assert ")
    return replace(inputs[0].steered(tests), asserted=joined([inputs[0].asserted, tests]))


def split(step: Transformation, scope: Scope) -> list[Stream]:
    """A row takes the first output whose test it passes, or with `disjoint` each. The last has the rest."""
    tests = [_deciding([each], scope) for each in step.conditions]
    to_each = mappings.settings_of(step, scope).get("disjoint") is True
    return [
        scope.stream.steered(*([tests[at]] if to_each and at < len(tests) else reversed(tests[: at + 1])))
        for at in range(len(step.outputs))
    ]


def union(step: Transformation, scope: Scope, inputs: Sequence[Stream]) -> Stream:
    by_name = mappings.settings_of(step, scope).get("byName") is not False
    if not by_name and any(each.is_open for each in inputs):
        scope.fault("it pairs by position columns that no projection or definition lists")
    return united(inputs, by_name=by_name)


def pivot(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    """Each value of the key names a column. Where the values are not listed, any name may be one."""
    keys, rows = _grouped(step, scope)
    key, *listed = step.clause("pivotBy")
    order = Cell(Value(steering=_deciding([key], scope, "pivot by ")))
    values = [as_text(evaluate(each, scope).constant) for array in listed for each in array.arguments]
    naming = as_text(mappings.settings_of(step, scope).get("columnNaming", "$N$V"))
    made = [
        each._replace(
            name=naming.replace("$N", each.name).replace("$V", value), cell=_ordered(each.cell, order)
        )
        for value in values or [HOLE]
        for each in mappings.columns_of(_formulas(step), scope)
    ]
    return mappings.only([*keys, *made], NO_DRIFT, scope).steered(rows)


def unpivot(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    """The first output holds the names of the columns that are not ungrouped; the others, their values."""
    kept = mappings.columns_of(step.clause("ungroupBy"), scope)
    names = {fold(each.name) for each in kept}
    cells = [scope.used(each) for each in scope.stream.columns if fold(each.name) not in names]
    if scope.stream.is_open:
        scope.fault("it unpivots columns that no projection or definition lists")
    value = combined([*cells, Cell(scope.stream.drift.lineage)]).lineage.through("unpivot")
    key = _outputs(step, scope, Cell(Value(steering=value.labelled("unpivot"))))[:1]
    values = _outputs(step, scope, Cell(value))[1:]
    made = values if len(values) < 2 else [each.as_uncertain() for each in values]
    return mappings.only([*kept, *key, *made], NO_DRIFT, scope)


def flatten(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    arrays = [each for each in step.clause("unroll", "unrollMultiple") if not each.is_call("each", "match")]
    return mappings.mapped(step, scope).steered(_deciding(arrays[:1], scope, "unroll "))


def cast(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    made = []
    for each in step.clause("output"):
        declared = each.arguments[0]
        value = scope.column(each.text).lineage.through(f"cast as {declared.shown()}")
        made.append(Column(each.text, shaped(Cell(value), declared), scope.name))
    return scope.stream.with_columns(made)


def call(step: Transformation, scope: Scope, _: Sequence[Stream]) -> Stream:
    """What the service answers is steered by what it is sent."""
    scope.fault("what the service that it calls does with the columns is not known")
    sent = Value(steering=mappings.mapped(step, scope).everything.labelled(f"{scope.name}: external call"))
    stream = scope.stream.with_columns(_outputs(step, scope, Cell(sent)))
    return stream if step.clause("output") else replace(stream, drift=unknown_columns(sent, scope.name))


def not_followed(scope: Scope, cause: str) -> Stream:
    scope.fault(cause)
    stream = scope.stream
    return Stream((), stream.rows, stream.tables, unknown_columns(stream.whole_tables, scope.name))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("select", "output"), select),
    **dict.fromkeys(("derive", "parse", "stringify"), derive),
    **dict.fromkeys(("filter", "alterRow"), conditional),
    **dict.fromkeys(("join", "lookup"), join),
    **dict.fromkeys(("keyGenerate", "rank"), numbered),
    **dict.fromkeys(("foldDown", "flatten"), flatten),
    "aggregate": aggregate,
    "window": window,
    "exists": exists,
    "sort": sort,
    "assert": assertion,
    "union": union,
    "pivot": pivot,
    "unpivot": unpivot,
    "cast": cast,
    "call": call,
}
