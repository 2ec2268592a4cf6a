"""Follows EXEC: values go into a procedure through its arguments and #tables, and come back out."""

from dataclasses import replace
from typing import NamedTuple

from mssql_lineage.model import fold
from mssql_lineage.tsql import dynamic, expressions, following, system, variables
from mssql_lineage.tsql.definitions import Module, Parameter
from mssql_lineage.tsql.frame import Frame, Slot, Temporary
from mssql_lineage.tsql.scope import Scope
from mssql_lineage.tsql.step import Step
from mssql_lineage.tsql.tokens import HOLE, NAME, Code, Parts, Span, Unreadable
from mssql_lineage.tsql.values import NOTHING, OPAQUE, UNKNOWN_TEXT, Relation, Text, Value

_DEEPEST = 12
#: In tokens. A longer procedure that calls itself would spend the budget that its own dynamic SQL needs.
_LONGEST_RECURSIVE = 5000


class Argument(NamedTuple):
    #: Its parameter, folded, if it is given by name.
    name: str
    slot: Slot
    #: The caller's variable that takes the value back.
    output: str


def _argument(span: Span, scope: Scope) -> Argument:
    name = fold(span.name()[0]) if span.peek(1) == "=" else ""
    span.take("=")
    if span.peek()[:1] == "@":
        variable = fold(span.name()[0])
        slot = scope.step.frame.get(variable)
        value = slot if isinstance(slot, Temporary) else scope.variable(variable)
        return Argument(name, value, variable * (span.peek() in ("OUT", "OUTPUT")))
    if span.is_name() and span.end == span.at + 1:
        # A bare word is text.
        return Argument(name, Value(texts=(Text(".".join(span.name())),)), "")
    return Argument(name, expressions.of_span(span, scope) if span else NOTHING, "")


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


def take_back(step: Step, frame: Frame, goes_on: bool, outputs: dict[str, str]) -> None:
    """End the frame, and give its outputs to the caller's variables."""
    for name, slot in frame.leave(goes_on).items():
        if name in outputs:
            step.frame.set(outputs[name], slot)
            step.frame.doubts[outputs[name]] = frame.doubts.get(name, [])


def may_nest(step: Step, *, too_long: bool = False) -> bool:
    if step.run.budget > 0 and len(step.frame.chain) <= _DEEPEST and not too_long:
        return True
    step.outcome.moves = True
    step.fault("its calls are too many or too deep to follow")
    return False


def _carries(slot: Slot) -> bool:
    return slot.has_sources if isinstance(slot, Value) else bool(slot.relation.tables)


def _tells(module: Module, arguments: list[Argument], step: Step) -> bool:
    """Whether text is passed that may become dynamic SQL."""
    texts = (text for each in arguments if isinstance(each.slot, Value) for text, _ in each.slot.texts)
    return any(text != HOLE for text in texts) and _wants_text(module, step)


def _wants_text(module: Module, step: Step) -> bool:
    step.run.watch(module)
    return module in step.catalog.want_text


def note_unknown_text(step: Step) -> None:
    """Dynamic SQL here has a hole, so what callers pass to this procedure may fill it."""
    module = step.frame.chain[-1].module
    if module and module not in step.catalog.want_text:
        step.catalog.want_text.add(module)
        step.catalog.versions[module] += 1


def _enter(module: Module, arguments: list[Argument], scope: Scope, found: list[Relation] | None) -> Value:
    step, caller = scope.step, scope.step.frame
    tells = _tells(module, arguments, step)
    holes = (
        HOLE in text for each in arguments if isinstance(each.slot, Value) for text, _ in each.slot.texts
    )
    if any(holes) and _wants_text(module, step):
        note_unknown_text(step)
    shares = step.catalog.uses_outer_temporaries(module) and any(
        key[1][0] == "#" for key in caller.state.slots
    )
    matters = found is not None or tells or shares or any(a.output or _carries(a.slot) for a in arguments)
    entered = sum(frame.module is module for frame in caller.chain)
    too_long = bool(entered) and module.span.end - module.span.at > _LONGEST_RECURSIVE
    if not matters or entered > 1 or not may_nest(step, too_long=too_long):
        return NOTHING
    frame = Frame(module.context, caller.state, caller, module, results=found)
    frame.taker = None if found is None else step
    frame.teller = (caller.teller or step.outcome.place) if tells else None
    following.take_parameters(step.run, frame, called=True)
    outputs = bind(frame, module.parameters, arguments)
    if step.outcome.faults:
        # What is not understood of an argument matters, as the procedure may write it.
        step.outcome.moves, step.outcome.found = True, any(_carries(each.slot) for each in arguments)
    take_back(step, frame, following.follow(module.body, step.run, frame), outputs)
    return frame.returned


def names_in(value: Slot) -> list[Parts]:
    """The names that a text may spell. An empty one is not known."""
    found: list[Parts] = []
    for text, _ in (value.texts if isinstance(value, Value) else ()) or UNKNOWN_TEXT:
        try:
            code = Code(text)
            found.append(
                code.parts[0] if len(code.words) == 1 and HOLE not in "".join(code.parts[0][-1:]) else ()
            )
        except Unreadable:
            found.append(())
    return found


def unknown(parts: Parts, arguments: list[Argument], scope: Scope, found: list[Relation] | None) -> None:
    """A call of a procedure whose code is not at hand."""
    step, cause = scope.step, f"the code of {'.'.join(parts)} is not known"
    if not parts or HOLE in "".join(parts):
        cause = "the procedure's name is known only at run time"
    users = step.run.follow_calls and not (parts and fold(parts[-1])[:3] in ("sp_", "xp_"))
    for argument in arguments:
        if argument.output:
            step.frame.set(argument.output, Value())
            step.frame.doubts[argument.output] = [cause] * users
    passes = any(
        each.slot.direct if isinstance(each.slot, Value) else _carries(each.slot) for each in arguments
    )
    if found is not None or (passes and users):
        step.outcome.moves = True
        step.fault(cause)
    if found is not None:
        found.append(OPAQUE)


def _call(parts: Parts, arguments: list[Argument], scope: Scope, found: list[Relation] | None) -> Value:
    step = scope.step
    if parts and (follower := system.FOLLOWERS.get(fold(parts[-1]))):
        follower(parts, arguments, scope, found)
        return NOTHING
    module = step.catalog.modules.get(step.catalog.resolve(parts, step.frame.context).key) if parts else None
    if not module or module.external or module.fault:
        unknown(parts, arguments, scope, found)
    elif step.run.follow_calls or found is not None:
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
    by_variable, parts = span.peek()[:1] == "@" and span.peek() != NAME, span.name()
    arguments = [_argument(each, scope) for each in span.until(("WITH",)).items()]
    for name in names_in(scope.variable(parts[0])) if by_variable else [parts]:
        if not name or HOLE in "".join(name):
            note_unknown_text(scope.step)
        returned = _call(name, arguments, scope, found)
        if status:
            variables.assign(scope.step, status, returned)


def results(span: Span, scope: Scope) -> list[Relation]:
    found: list[Relation] = []
    execute(span, scope, found)
    return [replace(each, home=None) for each in found]
