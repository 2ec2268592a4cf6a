"""Follows EXEC: values go into a procedure through its arguments and #tables, and come back out."""

from dataclasses import replace

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.state import run_time_names, unread, usages
from mssql_lineage.tsql.state.frame import Frame
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT, Text
from mssql_lineage.tsql.state.values import NOTHING, Relation, Value
from mssql_lineage.tsql.statements import (
    agent,
    call_checks,
    dynamic,
    system_procedures,
    text_parameters,
    variables,
)
from mssql_lineage.tsql.statements.arguments import (
    Argument,
    bind,
    call_unknown,
    has_lineage,
    is_system_procedure,
    may_nest,
    names_in,
    note_unknown_text,
    read_argument,
    return_outputs,
    take_parameters,
)
from mssql_lineage.tsql.syntax.definitions import Module
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, NAME, Parts

#: In tokens. A longer procedure that calls itself would spend the budget that its own dynamic SQL needs.
_LONGEST_RECURSIVE = 5000


def _passes_dynamic_sql(module: Module, arguments: list[Argument], step: Step) -> bool:
    """Whether text is passed that may become dynamic SQL."""
    texts = (text for each in arguments if isinstance(each.slot, Value) for text, _ in each.slot.texts)
    return any(text != HOLE for text in texts) and _takes_dynamic_sql(module, step)


def _shapes_dynamic_sql(module: Module, arguments: list[Argument], step: Step) -> bool:
    """If not, the procedure's own run has given all that this call would."""
    wanted = text_parameters.of(module, step)
    names = [
        each.name or "".join(p.name for p in module.parameters[at : at + 1])
        for at, each in enumerate(arguments)
    ]
    given = [each for name, each in zip(names, arguments, strict=True) if name in wanted]
    frame = step.frame
    is_in_callee = frame.caller and frame.module and not frame.exec_statement and step.span.peek(1)[:1] != "@"
    if is_in_callee and all(each.is_literal for each in given):
        # The own run of the procedure that holds this call has made the same one.
        return False
    # One that is left out has its default.
    return len(given) < len(wanted) or any(
        not isinstance(each.slot, Value) or each.slot.texts != UNKNOWN_TEXT for each in given
    )


def _takes_dynamic_sql(module: Module, step: Step) -> bool:
    step.run.depend_on(module)
    return module in step.catalog.takes_dynamic_sql


def _enter(module: Module, arguments: list[Argument], scope: Scope, found: list[Relation] | None) -> Value:
    step, caller = scope.step, scope.step.frame
    passes_sql = _passes_dynamic_sql(module, arguments, step)
    if passes_sql and caller.state.skips_dynamic_sql:
        return NOTHING
    holes = (
        HOLE in text for each in arguments if isinstance(each.slot, Value) for text, _ in each.slot.texts
    )
    if any(holes) and _takes_dynamic_sql(module, step):
        note_unknown_text(step)
    shares = step.catalog.uses_outer_temporaries(module) and any(
        key[1][0] == "#" for key in caller.state.slots
    )
    matters = found is not None or shares or any(a.output or has_lineage(a.slot) for a in arguments)
    matters = matters or (passes_sql and _shapes_dynamic_sql(module, arguments, step))
    entered = sum(frame.module is module for frame in caller.chain)
    too_long = bool(entered) and module.span.end - module.span.at > _LONGEST_RECURSIVE
    if not matters or entered > 1 or not may_nest(step, too_long=too_long):
        return NOTHING
    frame = Frame(module.context, caller.state, caller, module, results=found)
    frame.result_consumer = None if found is None else step.outcome
    frame.text_origin = (caller.text_origin or step.as_exec_statement()) if passes_sql else None
    take_parameters(step.run, frame, called=True)
    outputs = bind(frame, module.parameters, arguments)
    if step.outcome.faults:
        # What is not understood of an argument matters, as the procedure may write it.
        step.outcome.moves_data, step.outcome.has_sources = (
            True,
            any(has_lineage(each.slot) for each in arguments),
        )
    return_outputs(step, frame, step.run.follow(module.body, step.run, frame), outputs)
    return frame.returned


def _is_users(parts: Parts, step: Step) -> bool:
    """Jobs are often loaded apart from the procedures that they call, and many of those start with sp_."""
    if not is_system_procedure(parts):
        return True
    if not step.run.is_job_step or len(parts) == 1 or fold(parts[-1]) in system_procedures.HANDLERS:
        return False
    name = step.resolve(parts).key
    return name.schema != "sys" and name.database not in ("master", "msdb") and bool(parts[-2])


def _note_call(parts: Parts, scope: Scope, at: int) -> None:
    step = scope.step
    if not parts or HOLE in "".join(parts):
        written = scope.variable(scope.code.parts[at][0]).texts if not parts else ()
        written = tuple(Text(run_time_names.plain(text)) for text, _ in written)
        step.outcome.unread["the procedure's name is known only at run time"] = None
        step.outcome.procedures |= unread.patterns_of(written or [Text(".".join(parts) or HOLE)], step)
    elif step.resolve(parts).key in step.catalog.modules or _is_users(parts, step):
        name = usages.note_object(step, parts, scope.code, at, "call")
        module = step.catalog.modules.get(name.key)
        if module and module.fault and (columns := unread.behind(module.span.mentions(), step)):
            step.outcome.unread[f"{'.'.join(parts)} could not be read, and uses a #table made here"] = None
            step.outcome.columns |= columns
    else:
        usages.note_undefined(step, step.resolve(parts), scope.code, at)


def _call(parts: Parts, arguments: list[Argument], scope: Scope, found: list[Relation] | None) -> Value:
    step = scope.step
    if parts and (handler := system_procedures.HANDLERS.get(fold(parts[-1]))):
        handler(parts, arguments, scope, found)
        return NOTHING
    module = step.catalog.modules.get(step.catalog.resolve(parts, step.frame.context).key) if parts else None
    if not module and agent.is_agent_call(parts) and agent.note_call(parts, arguments, step):
        return NOTHING
    if not module and is_system_procedure(parts):
        system_procedures.note_passed_sql(parts, arguments, scope)
    if module and not module.fault:
        call_checks.check_arguments(step, module, arguments)
    if not module or module.external or module.fault:
        call_unknown(parts, arguments, scope, found)
    elif step.run.follow_calls or found is not None:
        if found is None and not step.callee:
            step.run.callees.append(module)
        return _enter(module, arguments, scope, found)
    return NOTHING


def execute(span: Span, scope: Scope, found: list[Relation] | None) -> None:
    """`found` takes the result sets."""
    if span.peek() in ("EXEC", "EXECUTE"):
        span.skip()
    if span.peek() == "AS":
        return
    if span.peek() == "(":
        dynamic.in_brackets(span, scope, found)
        return
    status = span.name()[0] if span.peek(1) == "=" else ""
    span.take("=")
    at, by_variable, parts = span.at, span.peek()[:1] == "@" and span.peek() != NAME, span.name()
    arguments = [read_argument(each, scope) for each in span.until(("WITH",)).items()]
    for name in names_in(scope.variable(parts[0])) if by_variable else [parts]:
        if not name or HOLE in "".join(name):
            note_unknown_text(scope.step)
        _note_call(name, scope, at)
        earlier = len(found or ())
        returned = _call(name, arguments, scope, found)
        if found and name:
            call_checks.check_result_sets(scope.step, name, span.copy(), found[earlier:])
        if status:
            variables.assign(scope.step, status, returned)


def results(span: Span, scope: Scope) -> list[Relation]:
    found: list[Relation] = []
    execute(span, scope, found)
    return [replace(each, base=None) for each in found]
