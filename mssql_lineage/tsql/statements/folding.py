"""Once a statement has given its lineage, works out the exact values that it leaves for dynamic SQL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.constants import changes, grammar, selects
from mssql_lineage.tsql.constants.evaluator import Place
from mssql_lineage.tsql.constants.grammar import FAILURES
from mssql_lineage.tsql.state import temporaries
from mssql_lineage.tsql.state.frame import Temporary
from mssql_lineage.tsql.state.rows import Rows
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT, new_choice
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.statements import known_inputs, known_values
from mssql_lineage.tsql.statements.known_inputs import Slots, rows_in, texts_of
from mssql_lineage.tsql.syntax.splitter import WRITES
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE


def _keep(step: Step, name: str, rows: Rows) -> None:
    if isinstance(slot := step.frame.get(name), Temporary):
        step.frame.set(name, slot._replace(known=(slot.relation, rows)))


def _query(span: Span, step: Step, slots: Slots) -> tuple[Rows, bool]:
    known = known_inputs.only_evaluator(span, step, slots)
    rows = selects.rows_of(known, known_values.parsed(span, grammar.query), Place())
    return rows._replace(defaults=(None,) * len(rows.names)), known.reads_system_views


def _select(span: Span, step: Step, slots: Slots) -> None:
    if "INTO" in span.words:
        name = fold(span.code.parts[span.at + span.words.index("INTO") + 1][-1])
        if name[0] == "#" and (rows := _query(span, step, slots)[0]).rows:
            _keep(step, name, rows)
    elif any(isinstance(slot, Value) and step.frame.get(name) is not slot for name, slot in slots.items()):
        last = query = known_values.parsed(span, grammar.query)
        while last[0] == "with":
            last = last[-1]
        names = [fold(name) for name, _ in last[1].items]
        counts = ["@@rowcount"] if known_inputs.facts_of(span.code).counts_rows else []
        known_values.fold_into(span, step, slots, names + counts, partial(known_values.selected, query))


def _cursor(name: str, span: Span, step: Step, slots: Slots) -> None:
    span.until(("FOR",))
    if span.take("FOR") and (rows := _query(span, step, slots)[0]).rows:
        _keep(step, name, rows)
        step.frame.deferred_faults.pop(name, None)


def _empty_table(name: str, definition: Span, step: Step) -> None:
    slot = step.frame.get(name)
    if isinstance(slot, Temporary) and not (
        slot.relation.tables or any(v.texts for v in slot.relation.values if v.texts != UNKNOWN_TEXT)
    ):
        _keep(step, name, changes.with_defaults(changes.empty(slot.table.columns), definition))


def _declare(span: Span, step: Step, slots: Slots) -> None:
    span.skip()
    if span.peek()[:1] != "@":
        _cursor(fold(span.name()[-1]), span, step, slots)
        return
    for item in span.items():
        name = fold(item.name()[0])
        item.take("AS")
        with suppress(*FAILURES):
            if item.take("TABLE"):
                _empty_table(name, item.group(), step)
            elif item.until(("=",)) and item.take("="):
                known_values.set_one(
                    name,
                    item,
                    step,
                    known_inputs.slots_of(item, step),
                    partial(known_values.parsed, item, grammar.whole),
                )


def _set(span: Span, step: Step, slots: Slots) -> None:
    span.skip()
    if span.peek()[:1] == "@":
        name = fold(span.code.parts[span.at][0])
        if span.peek(2) == "CURSOR":
            _cursor(name, span, step, slots)
        else:
            read = (
                slots
                if span.peek(1) != "=" or span.words.count(span.peek()) > 1
                else {k: v for k, v in slots.items() if k != name}
            )
            known_values.set_one(
                name, span, step, read, lambda: known_values.parsed(span, grammar.assignment)[1]
            )


def _fetch(span: Span, step: Step, slots: Slots) -> None:
    known_values.note_number(step, "@@fetch_status", HOLE)
    moves = span.until(("INTO",)).words[1:-1]
    cursor = fold(span.code.parts[span.at - 1][-1])
    if (rows := rows_in(step.frame.get(cursor))) is None or not span.take("INTO"):
        return
    names = [fold(each.name()[0]) for each in span.items()]
    if step.frame.state.looping or not {*moves} <= {"NEXT", "FROM", "GLOBAL"}:
        choice = new_choice()
        for at, name in enumerate(names):
            texts = (
                t
                for n, row in enumerate(rows.rows)
                for t in texts_of(row.cells[at], frozenset([(choice, n)]))
            )
            known_values.assign(step, name, (*texts, *UNKNOWN_TEXT))
        return
    is_over = rows.position == len(rows.rows)
    for at, name in enumerate(names):
        if isinstance(value := step.frame.get(name), Value) and isinstance(old := slots[name], Value):
            texts_now = old.texts if is_over else texts_of(rows.rows[rows.position].cells[at])
            step.frame.set(name, value._replace(texts=texts_now))
    known_values.note_number(step, "@@fetch_status", -is_over)
    _keep(step, cursor, rows._replace(position=0 if is_over else rows.position + 1))


def _create(span: Span, step: Step, slots: Slots) -> None:
    name = fold(span.name()[-1]) if span.take("CREATE", "TABLE") else ""
    if name[:1] == "#" and step.frame.get(name) is not slots.get(name):
        _empty_table(name, span.group(), step)


def _write(span: Span, step: Step, slots: Slots) -> None:
    if any(map(rows_in, slots.values())) and not step.frame.state.looping:
        parts = span.code.parts[changes.take_head(span.copy())[1]]
        if temporaries.is_temporary(parts) and (rows := rows_in(slots[name := fold(parts[-1])])):
            _keep(step, name, changes.applied(known_inputs.only_evaluator(span, step, slots), rows, span))


_FOLDERS: dict[str, Callable[[Span, Step, Slots], None]] = {
    **dict.fromkeys((*WRITES, "TRUNCATE"), _write),
    **{"SELECT": _select, "DECLARE": _declare, "SET": _set, "FETCH": _fetch, "CREATE": _create},
}


@contextmanager
def exact_values(step: Step) -> Iterator[None]:
    """Around a statement's work. What cannot be worked out keeps the holes that the work gave it."""
    span, folder = step.span, _FOLDERS.get(step.outcome.verb)
    slots = known_inputs.slots_of(span, step) if folder and known_inputs.may_build_sql(step) else None
    try:
        yield
    finally:
        if step.frame.builds_sql and known_inputs.facts_of(span.code).counts_rows:
            known_values.note_number(step, "@@rowcount", HOLE)
    if folder and slots is not None:
        with suppress(*FAILURES):
            folder(span.copy(), step, slots)
