"""Keeps what a query gave, as loops, calls and the variants of dynamic SQL come to it again and again.

What the catalog learns meanwhile does not matter: a run that asked too early is followed again as a whole.
"""

from collections.abc import Callable
from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.state.frame import Slot, Temporary
from mssql_lineage.tsql.state.outcome import Outcome
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.values import Relation
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, STRING

#: For one text of a query.
_MOST_KEPT = 4


class Answers(NamedTuple):
    #: The variables and #tables that it names.
    names: set[str]
    #: What those held, with the rows and the faults that it then gave.
    recent: list[tuple[list[object], Relation, Outcome]]


def _local_names(span: Span) -> set[str]:
    tokens = zip(span.words, span.code.parts[span.at : span.end], strict=True)
    return {
        fold(part) for word, parts in tokens if word != STRING for part in parts if part[:1] in ("@", "#")
    }


def _held(slot: Slot | None) -> object:
    """Each text of dynamic SQL may make its #table anew, and a query sees only the rows."""
    return slot.relation if isinstance(slot, Temporary) else slot


def _inputs(names: set[str], span: Span, scope: Scope) -> list[object]:
    frame = scope.step.frame
    inputs: list[object] = [(_held(frame.get(name)), frame.deferred_faults.get(name)) for name in names]
    if HOLE in span.source():
        inputs += [frame.sql_text_value[:3], span.code.text.count(HOLE) == 1]
    return inputs


def once(query: Span, scope: Scope, follow: Callable[[], Relation]) -> Relation:
    """The rows of a statement's outermost query, which is followed only if its text or inputs are new."""
    step, frame, state = scope.step, scope.step.frame, scope.step.frame.state
    may_return = frame.caller or state.looping or state.unrolling
    if not (may_return and query) or scope.parent or frame.placeholder_values or frame.pseudo_tables:
        return follow()
    span = step.span if scope.ctes else query
    key = (
        span.source(),
        frame.context,
        step.outcome.place,
        step.callee,
        step.notes_usages,
        step.span.has_hole(),
    )
    if not (known := state.answered.get(key)):
        known = state.answered[key] = Answers(_local_names(span), [])
    inputs = _inputs(known.names, span, scope)
    for before, rows, outcome in known.recent:
        if before == inputs:
            step.outcome.include(outcome)
            step.outcome.unread |= outcome.unread
            return rows
    whole, changes = step.outcome, state.changes
    own = step.outcome = Outcome(whole.verb, whole.place)
    try:
        rows = follow()
    finally:
        step.outcome = whole
        whole.include(own)
        whole.unread |= own.unread
    # One that sets a variable, or holds a write, does more than give rows.
    if state.changes == changes and not own.moves_data and not any(n[:2] == "##" for n in known.names):
        known.recent[:] = [(inputs, rows, own), *known.recent[: _MOST_KEPT - 1]]
    return rows
