"""Follows one definition: a view, function, procedure or trigger, or a table's computed columns."""

from functools import partial

from mssql_lineage.tsql import following, functions, queries, sources, targets, temporaries
from mssql_lineage.tsql.definitions import Column, Context, Module, Table
from mssql_lineage.tsql.frame import Frame, Temporary
from mssql_lineage.tsql.scope import Scope
from mssql_lineage.tsql.step import Run, Step
from mssql_lineage.tsql.values import Relation, Value


def _gives(module: Module, rows: Relation, step: Step) -> None:
    step.catalog.gives(module.name, rows)
    if module.kind == "view" or rows.tables:
        targets.fill_new(step, module.name, rows)


def view(module: Module, step: Step) -> None:
    """Also an inline function."""
    assert module.query is not None
    rows = queries.of_span(module.query, Scope(step, module.span.code))
    if module.columns:
        sources.report_gap(step, rows)
    _gives(module, rows.renamed([column.name for column in module.columns]), step)


def _function(module: Module, run: Run, frame: Frame, step: Step) -> None:
    if module.returns:
        frame.make(module.returns, temporaries.empty(module.returns, module.columns))
        frame.outputs.append(module.returns)
    frame.returned = Value(texts=())
    returned = frame.leave(following.follow(module.body, run, frame)).get(module.returns)
    if isinstance(returned, Temporary):
        _gives(module, returned.relation, step)
    elif not module.external:
        run.catalog.gives(module.name, Relation([("", frame.returned)]))
        step.outcome.faults = dict.fromkeys(frame.doubts.get("", ()))
        step.outcome.moves = bool(step.outcome.faults)


def follow(module: Module, run: Run) -> None:
    frame = Frame(module.context, module=module)
    step = Step(run, frame, module.span, module.kind.upper())
    following.take_parameters(run, frame, called=False)
    if module.kind == "function":
        for parameter in module.parameters:
            if isinstance(frame.get(parameter.name), Value):
                frame.make(parameter.name, Value({functions.parameter_name(parameter.name): ""}))
    if module.on:
        frame.pseudo = dict.fromkeys(("inserted", "deleted"), run.catalog.relation(step.resolve(module.on)))
    if module.query is not None:
        following.attempt(step, partial(view, module, step), module)
    elif module.kind == "function":
        following.attempt(step, partial(_function, module, run, frame, step), module)
    else:
        following.follow(module.body, run, frame)


def _computed(table: Table, column: Column, step: Step) -> None:
    value = targets.computed(step, step.catalog.relation(table.name), column)
    step.outcome.moves = step.outcome.found = value.has_sources
    step.put(value, table.name.with_column(column.name))


def computed_columns(table: Table, context: Context, run: Run) -> None:
    for column in table.columns:
        if column.formula:
            step = Step(
                run, Frame(context._replace(file=column.file or context.file)), column.formula, "COMPUTED"
            )
            following.attempt(step, partial(_computed, table, column, step), column.name)
