"""Follows a loop round by round while its test is known, so that each round has the values of one row."""

from contextlib import suppress

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.constants import grammar
from mssql_lineage.tsql.constants.evaluator import Place
from mssql_lineage.tsql.state.frame import Frame
from mssql_lineage.tsql.state.step import MOST_FOLLOWED, Run, Step
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.statements import known_inputs
from mssql_lineage.tsql.syntax.splitter import Choice, Loop, Simple, Statement, simple_statements
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE

#: Rounds of a loop that reads rows, and of one that only counts.
_MOST_ROUNDS, _MOST_COUNTED = 1000, 64
_TOKENS_PER_STATEMENT = 40
_ENDS = ("BREAK", "CONTINUE", "RETURN", "THROW")


def _holds(test: Span, run: Run, frame: Frame, *, asks_catalog: bool = True) -> bool | None:
    """The answer to an IF or WHILE, if it is known."""
    step, span = Step(run, frame, test, "IF"), test.copy()
    span.skip()
    with suppress(*grammar.FAILURES):
        known = known_inputs.only_evaluator(span, step, known_inputs.slots_of(span, step))
        cell = known.value(grammar.whole(span), Place())
        if cell != HOLE and (asks_catalog or not known.reads_system_views):
            return bool(cell)
    return None


def _runs_text(body: list[Statement]) -> bool:
    return any(not {"EXEC", "EXECUTE"}.isdisjoint(each.span.words) for each in simple_statements(body))


def _taken(choice: Choice, run: Run, frame: Frame) -> int | None:
    """Code that makes a table unless it is there is followed both ways, although the table is defined."""
    asks_catalog = not any(map(_runs_text, choice.arms))
    for at, test in enumerate(choice.tests):
        if (holds := _holds(test, run, frame, asks_catalog=asks_catalog)) is not False:
            return at if holds else None
    return len(choice.tests) if choice.tests else None


def _round(body: list[Statement], run: Run, frame: Frame) -> str:
    """Gives the word that ends it early, if one surely does."""
    for statement in body:
        if isinstance(statement, Choice) and (taken := _taken(statement, run, frame)) is not None:
            if end := _round(statement.arms[taken], run, frame):
                return end
        elif isinstance(statement, Simple) and statement.verb in _ENDS:
            return statement.verb
        else:
            run.follow([statement], run, frame)
    return ""


def _static_pass(loop: Loop, run: Run, frame: Frame) -> None:
    """Static SQL gives its flows and usages even in an arm that no known row takes."""
    state = frame.state
    before, state.skips_dynamic_sql = state.skips_dynamic_sql, True
    try:
        with frame.without_jumps():
            state.choose([lambda: run.follow([loop], run, frame) and False])
    finally:
        state.skips_dynamic_sql = before


def unrolled(loop: Loop, run: Run, frame: Frame) -> bool:
    """Gives whether the loop came to its end. If not, the rest of it is still to be followed."""
    state = frame.state
    if state.looping or state.skips_dynamic_sql:
        return False
    if not known_inputs.may_build_sql(Step(run, frame, loop.test, "WHILE")) or not _holds(
        loop.test, run, frame
    ):
        return False
    spans = [each.span for each in simple_statements(loop.body)]
    words = {word for span in spans for word in span.words}
    if {"FETCH", "FROM", "CHARINDEX", "EXEC", "EXECUTE", "COL_NAME"}.isdisjoint(words):
        return False
    cursors = (
        frame.get(fold(word))
        for span in spans
        if span.peek() == "FETCH"
        for word in span.mentions() | {*span.words}
    )
    is_certain = all(rows.is_certain for rows in map(known_inputs.rows_in, cursors) if rows)
    cost, start = 1 + sum(span.end - span.at for span in spans) // _TOKENS_PER_STATEMENT, dict(state.slots)
    holds: bool | None = True
    state.unrolling, frame.loops = state.unrolling + 1, frame.loops + 1
    try:
        for _ in range(_MOST_ROUNDS if {"FETCH", "FROM"} & words else _MOST_COUNTED):
            if not holds or run.budget < MOST_FOLLOWED // 10:
                break
            before, run.budget = _texts(frame), run.budget - cost
            end = _round(loop.body, run, frame)
            frame.land(f"CONTINUE {frame.loops}")
            holds = False if end not in ("", "CONTINUE") else _holds(loop.test, run, frame)
            if holds and before == _texts(frame):
                break
        frame.land(f"BREAK {frame.loops}")
    finally:
        state.unrolling, frame.loops = state.unrolling - 1, frame.loops - 1
    if not is_certain:
        # What was gathered over the rows depends on which of them there are.
        for key, slot in list(state.slots.items()):
            if isinstance(slot, Value) and slot is not start.get(key):
                state.set(key, slot._replace(texts=UNKNOWN_TEXT))
    if holds is False:
        _static_pass(loop, run, frame)
    return holds is False


def _texts(frame: Frame) -> list[object]:
    """All that is known of the slots. A round that leaves it the same would be repeated for ever."""
    return [
        {text for text, _ in slot.texts} if isinstance(slot, Value) else known_inputs.rows_in(slot)
        for slot in frame.state.slots.values()
    ]
