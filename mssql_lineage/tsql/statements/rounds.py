"""Passes over a text of dynamic SQL that an earlier round of its loop has run with the same inputs."""

from collections.abc import Callable

from mssql_lineage.tsql.state.frame import Slot
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.statements.known_inputs import slots_of


def given_to_text(text: Slot, step: Step) -> list[object]:
    """All that the SQL of an EXEC can see: the statement's variables, and any #table or cursor."""
    given: list[object] = [step.frame.context, step.frame.state.skips_dynamic_sql]
    for name, slot in slots_of(step.span, step).items():
        given.append(step.frame.deferred_faults.get(name))
        if isinstance(slot, Value):
            given += [*slot[:3], None if slot is text else {each.text for each in slot.texts}]
        else:
            given.append(slot)
    return [*given, {key: slot for key, slot in step.frame.state.slots.items() if key[1][0] != "@"}]


def once_in_loop(text: str, given: list[object], step: Step, follow: Callable[[], bool]) -> bool:
    """A text that changes what its caller holds is followed each time."""
    state, key = step.frame.state, (step.span.code, step.span.at, text)
    if step.frame.repeats.get(key) == given:
        return True
    before = state.now()
    goes_on = follow()
    if not state.as_it_was(before):
        step.frame.repeats[key] = given
    return goes_on
