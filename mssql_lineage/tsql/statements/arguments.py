"""Passes arguments into a procedure or dynamic SQL, and takes its outputs back."""

from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.queries import expressions
from mssql_lineage.tsql.state import run_time_names, usages
from mssql_lineage.tsql.state.frame import Frame, Slot, Temporary
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.step import Run, Step
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT, Text
from mssql_lineage.tsql.state.values import NOTHING, OPAQUE, Relation, Value
from mssql_lineage.tsql.statements import variables
from mssql_lineage.tsql.syntax.definitions import Module, Parameter
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import HOLE, STRING, Parts, Unreadable

_DEEPEST = 12


class Argument(NamedTuple):
    #: Its parameter, folded, if it is given by name.
    name: str
    slot: Slot
    #: The caller's variable that takes the value back.
    output: str
    #: Its parameter as the call writes it.
    spelled: str = ""
    #: It is the same whoever called the code that it is in.
    is_literal: bool = False


def read_argument(span: Span, scope: Scope) -> Argument:
    spelled = span.name()[0] if span.peek(1) == "=" else ""
    name = fold(spelled)
    span.take("=")
    if span.peek()[:1] == "@":
        variable = fold(span.name()[0])
        slot = scope.step.frame.get(variable)
        value = slot if isinstance(slot, Temporary) else scope.variable(variable)
        return Argument(name, value, variable if span.peek() in ("OUT", "OUTPUT") else "", spelled)
    if span.is_name() and span.end == span.at + 1:
        # A bare word is text.
        return Argument(name, Value(texts=(Text(".".join(span.name())),)), "", spelled, True)
    is_literal = span.end == span.at + 1
    return Argument(name, expressions.of_span(span, scope) if span else NOTHING, "", spelled, is_literal)


def bind(frame: Frame, parameters: list[Parameter], arguments: list[Argument]) -> dict[str, str]:
    """Put the arguments into a new frame. Gives the caller's variable for each output."""
    names, outputs = [parameter.name for parameter in parameters], dict[str, str]()
    for at, argument in enumerate(arguments):
        name = argument.name or (names[at] if at < len(names) else "")
        if name:
            frame.make(name, argument.slot)
            outputs |= {name: argument.output} if argument.output else {}
    frame.outputs += outputs
    return outputs


def return_outputs(step: Step, frame: Frame, goes_on: bool, outputs: dict[str, str]) -> None:
    """End the frame, and give its outputs to the caller's variables."""
    for name, slot in frame.leave(goes_on).items():
        if name in outputs:
            step.frame.set(outputs[name], slot)
            step.frame.deferred_faults[outputs[name]] = frame.deferred_faults.get(name, [])


def may_nest(step: Step, *, too_long: bool = False) -> bool:
    if step.run.budget > 0 and len(step.frame.chain) <= _DEEPEST and not too_long:
        return True
    step.outcome.moves_data = True
    step.fault("its calls are too many or too deep to follow")
    return False


def has_lineage(slot: Slot) -> bool:
    return slot.has_sources if isinstance(slot, Value) else bool(slot.relation.tables)


def note_unknown_text(step: Step) -> None:
    """Dynamic SQL here has a hole, so what callers pass to this procedure may fill it."""
    module = step.frame.chain[-1].module
    if module:
        step.catalog.note_takes_dynamic_sql(module)


def names_in(value: Slot) -> list[Parts]:
    """The names that a text may spell. An empty one is not known."""
    found: list[Parts] = []
    for text, _ in (value.texts if isinstance(value, Value) else ()) or UNKNOWN_TEXT:
        try:
            code = Code(run_time_names.plain(text))
            found.append(
                code.parts[0] if len(code.words) == 1 and HOLE not in "".join(code.parts[0][-1:]) else ()
            )
        except Unreadable:
            found.append(())
    return found


def is_system_procedure(parts: Parts) -> bool:
    return bool(parts) and (
        fold(parts[-1])[:3] in ("sp_", "xp_") or tuple(map(fold, parts[-2:-1])) == ("sys",)
    )


def call_unknown(parts: Parts, arguments: list[Argument], scope: Scope, found: list[Relation] | None) -> None:
    """A call of a procedure whose code is not at hand."""
    step, cause = scope.step, f"the code of {'.'.join(parts)} is not known"
    if not parts or HOLE in "".join(parts):
        cause = "the procedure's name is known only at run time"
    is_user_code = step.run.follow_calls and not is_system_procedure(parts)
    for argument in arguments:
        if argument.output:
            step.frame.set(argument.output, Value())
            step.frame.deferred_faults[argument.output] = [cause] if is_user_code else []
    passes = any(
        each.slot.direct if isinstance(each.slot, Value) else has_lineage(each.slot) for each in arguments
    )
    if found is not None or (passes and is_user_code):
        step.outcome.moves_data = True
        step.fault(cause)
        if parts and HOLE not in "".join(parts):
            step.outcome.missing_code.add(step.resolve(parts))
    if found is not None:
        found.append(OPAQUE)


def take_parameters(run: Run, frame: Frame, *, called: bool) -> None:
    """Give a module's parameters their defaults. Unless it is called, they may also be anything else."""
    assert frame.module is not None
    step = Step(run, frame, frame.module.span, "")
    for parameter in frame.module.parameters:
        default = parameter.default
        texts = (Text(default.copy().string()),) if default.peek() == STRING else ()
        known = called and (texts or default.peek() == "NULL")
        value = Value(texts=texts if known else texts + NOTHING.texts)
        frame.make(parameter.name, variables.of_table_type(step, parameter) or value)


def enter_trigger(module: Module, step: Step) -> None:
    """Give a trigger's frame the rows of its table."""
    if module.on and HOLE not in "".join(module.on):
        table = usages.note_object(step, module.on, module.span.code, module.on_at, "define")
        step.frame.pseudo_tables = dict.fromkeys(("inserted", "deleted"), step.catalog.relation(table))
