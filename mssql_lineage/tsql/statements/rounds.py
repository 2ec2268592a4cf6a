"""Passes over a text of dynamic SQL that an earlier round of its loop has run with the same inputs."""

import re
from collections.abc import Callable

from mssql_lineage.tsql.state.frame import Key, Slot, State
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import in_lower_case
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.statements.known_inputs import slots_of
from mssql_lineage.tsql.syntax.words import RESERVED

_FIRST_WORD = re.compile(r"(?:\s|--.*+)*+([\w@#$]+)")


def given_to_text(text: Slot, step: Step) -> list[object]:
    """What any SQL of an EXEC gets from the statement's variables."""
    given: list[object] = [step.frame.context, step.frame.state.skips_dynamic_sql]
    for name, slot in slots_of(step.span, step).items():
        given.append(step.frame.deferred_faults.get(name))
        if isinstance(slot, Value):
            given += [*slot[:3], None if slot is text else {each.text for each in slot.texts}]
        else:
            given.append(slot)
    return given


def _seen_by(text: str, state: State) -> dict[Key, Slot]:
    """The #tables and cursors that it may read. Its first statement may be a procedure's name alone."""
    lower, first = in_lower_case(text), _FIRST_WORD.match(text)
    may_call = "exec" in lower or not (first and first[1].upper() in RESERVED)
    sees_tables, sees_cursors = may_call or "#" in lower, may_call or "fetch" in lower
    shared = (each for each in state.slots.items() if each[0][1][0] != "@")
    return {key: slot for key, slot in shared if (sees_tables if key[1][0] == "#" else sees_cursors)}


def once_in_loop(text: str, given: list[object], step: Step, follow: Callable[[], bool]) -> bool:
    """A text that changes what its caller holds is followed each time."""
    state, key = step.frame.state, (step.span.code, step.span.at, text)
    given = [*given, _seen_by(text, state)]
    if step.frame.repeats.get(key) == given:
        return True
    before = state.now()
    goes_on = follow()
    if not state.as_it_was(before):
        step.frame.repeats[key] = given
    return goes_on
