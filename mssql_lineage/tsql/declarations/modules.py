"""Follows one definition: a view, function, procedure or trigger, or a table's computed columns."""

from functools import partial

from mssql_lineage.tsql.queries import functions
from mssql_lineage.tsql.state import temporaries
from mssql_lineage.tsql.state.frame import Frame, Temporary
from mssql_lineage.tsql.state.step import Run, Step
from mssql_lineage.tsql.state.values import Relation, Value
from mssql_lineage.tsql.statements import interpreter, targets
from mssql_lineage.tsql.statements.arguments import enter_trigger, take_parameters
from mssql_lineage.tsql.statements.views import define_result, follow_view
from mssql_lineage.tsql.syntax.columns import Column
from mssql_lineage.tsql.syntax.definitions import Context, Module, Table


def _function(module: Module, run: Run, frame: Frame, step: Step) -> None:
    if module.returns:
        frame.make(module.returns, temporaries.empty(module.returns, module.columns))
        frame.outputs.append(module.returns)
    frame.returned = Value(texts=())
    returned = frame.leave(interpreter.follow(module.body, run, frame)).get(module.returns)
    if isinstance(returned, Temporary):
        define_result(module, returned.relation, step)
    elif not module.external:
        run.catalog.note_result(module.name, Relation([("", frame.returned)]))
        step.outcome.faults = dict.fromkeys(frame.deferred_faults.get("", ()))
        step.outcome.moves_data = bool(step.outcome.faults)


def follow(module: Module, run: Run) -> None:
    frame = Frame(module.context, module=module)
    step = Step(run, frame, module.span, module.kind.upper())
    take_parameters(run, frame, called=False)
    if module.kind == "function":
        for parameter in module.parameters:
            if isinstance(frame.get(parameter.name), Value):
                frame.make(parameter.name, Value({functions.parameter_name(parameter.name): ""}))
    enter_trigger(module, step)
    if module.query is not None:
        interpreter.attempt(step, partial(follow_view, module, step), module)
    elif module.kind == "function":
        interpreter.attempt(step, partial(_function, module, run, frame, step), module)
    else:
        run.job_calls = []
        interpreter.follow(module.body, run, frame)


def _computed(table: Table, column: Column, step: Step) -> None:
    step.use = "define"
    value = targets.computed(step, step.catalog.relation(table.name), column)
    step.outcome.moves_data = step.outcome.has_sources = value.has_sources
    step.put(value, table.name.with_column(column.name))


def computed_columns(table: Table, context: Context, run: Run) -> None:
    for column in table.columns:
        if column.formula:
            step = Step(
                run, Frame(context._replace(file=column.file or context.file)), column.formula, "COMPUTED"
            )
            interpreter.attempt(step, partial(_computed, table, column, step), column.name)
