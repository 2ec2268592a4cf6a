"""Gives constant folding its inputs: the values that variables may hold together, and the rows of tables."""

from collections.abc import Iterator
from functools import partial
from itertools import compress
from typing import NamedTuple

from mssql_lineage.base.limits import MAX_SQL_TEXTS
from mssql_lineage.model.names import fold
from mssql_lineage.tsql.constants import control_tables, scalars, selects
from mssql_lineage.tsql.constants.evaluator import Evaluator
from mssql_lineage.tsql.constants.grammar import Unknown
from mssql_lineage.tsql.state import temporaries
from mssql_lineage.tsql.state.frame import Slot, Temporary
from mssql_lineage.tsql.state.job_calls import PARAMETERS
from mssql_lineage.tsql.state.rows import Cell, Rows
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT, Text
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import HOLE, Parts

Arms = frozenset[tuple[int, int]]
Slots = dict[str, Slot | None]
_TAKE_TEXT = frozenset(("sp_executesql", "sp_sqlexec", *PARAMETERS))
_TELLING = frozenset(("EXEC", "EXECUTE", "GOTO", ":", *scalars.INTEGERS))
_TESTS_FOR_NULL = frozenset(("NULL", "ISNULL", "COALESCE"))


class _Facts(NamedTuple):
    """What is read once of a batch."""

    runs_text: bool
    callees: list[Parts]
    integers: frozenset[str]
    #: A GOTO goes back, which is a loop that is followed only once.
    jumps_back: bool
    counts_rows: bool


def facts_of(code: Code) -> _Facts:
    if _Facts not in code.memo:
        words, runs_text, jumps_back = code.words, False, False
        callees, integers, labels = list[Parts](), set[str](), set[str]()
        for at, word in compress(enumerate(words), map(_TELLING.__contains__, words)):
            if word in scalars.INTEGERS:
                integers.add(fold(words[at - 1 - (words[at - 1] == "AS" and at > 1)]))
            elif word == ":":
                labels.add(words[at - 1])
            elif word == "GOTO":
                jumps_back |= not labels.isdisjoint(words[at + 1 : at + 2])
            elif at + 1 < len(words):
                name = at + (3 if words[at + 2 : at + 3] == ["="] and at + 3 < len(words) else 1)
                parts = code.parts[name]
                runs_text |= words[name][0] in "(@" or fold("".join(parts[-1:])) in _TAKE_TEXT
                callees += [parts] if parts and words[name][0] != "@" else []
        integers |= {"@@fetch_status", "@@rowcount"}
        callees = list(dict.fromkeys(callees))
        code.memo[_Facts] = _Facts(runs_text, callees, frozenset(integers), jumps_back, "@@ROWCOUNT" in words)
    facts: _Facts = code.memo[_Facts]
    return facts


def may_build_sql(step: Step) -> bool:
    """Values are worked out only where dynamic SQL may need them."""
    frame, facts = step.frame, facts_of(step.span.code)
    if facts.jumps_back:
        return False
    if facts.runs_text or (frame.outputs and frame.caller and frame.caller.builds_sql):
        frame.builds_sql = True
    elif frame.builds_sql is None and facts.callees:
        callees = [
            step.catalog.modules.get(step.catalog.resolve(each, frame.context).key) for each in facts.callees
        ]
        for module in filter(None, callees):
            step.run.depend_on(module)
        frame.builds_sql = any(each in step.catalog.takes_dynamic_sql for each in callees if each) or (
            False if frame.module else None
        )
    return bool(frame.builds_sql)


def rows_in(slot: Slot | None) -> Rows | None:
    """Known rows hold until any other write gives the table another relation."""
    return (
        slot.known[1]
        if isinstance(slot, Temporary) and slot.known and slot.known[0] is slot.relation
        else None
    )


def slots_of(span: Span, step: Step) -> Slots:
    """What each variable and temporary table of a statement holds now."""
    code, names = span.code, dict[str, None]()
    for at in range(span.at, span.end):
        if code.words[at] != "'" and (parts := code.parts[at]) and parts[-1][:1] in ("@", "#"):
            names[fold(parts[-1])] = None
    return {name: step.frame.get(name) for name in names}


def _table(step: Step, slots: Slots, parts: Parts) -> Rows:
    if not temporaries.is_temporary(parts):
        return control_tables.rows_of(step, step.catalog.resolve(parts, step.frame.context))
    if (rows := rows_in(slots.get(fold(parts[-1])))) is None or parts[-1][:2] == "##":
        raise Unknown
    return rows


def evaluators(span: Span, step: Step, slots: Slots) -> Iterator[tuple[Evaluator, Arms]]:
    """One for each set of values that the variables may hold together."""
    worlds: list[tuple[dict[str, Cell], Arms]] = [({}, frozenset())]
    integers, tests_null = facts_of(span.code).integers, not _TESTS_FOR_NULL.isdisjoint(span.words)
    for name, slot in slots.items():
        if isinstance(slot, Temporary):
            continue
        texts = slot.texts if isinstance(slot, Value) else UNKNOWN_TEXT
        cells: list[tuple[Cell, Arms]] = [
            (scalars.cast(text, "INT") if name in integers and text.lstrip("-").isdigit() else text, arms)
            for text, arms in texts
        ]
        # A branch that leaves NULL leaves no text.
        if not texts or (tests_null and all(arms and HOLE not in text for text, arms in texts)):
            cells.append((None, frozenset()))
        worlds = [
            ({**values, name: cell}, arms | own)
            for values, arms in worlds
            for cell, own in cells
            if len({choice for choice, _ in arms | own}) == len(arms | own)
        ]
        if len(worlds) > MAX_SQL_TEXTS:
            raise Unknown
    if not worlds:
        raise Unknown
    state, table = step.frame.state, partial(_table, step, slots)
    for values, arms in worlds:
        yield Evaluator(step, values, table, selects.rows_of, state.looping, state.unrolling > 0), arms


def only_evaluator(span: Span, step: Step, slots: Slots) -> Evaluator:
    """A variable that may hold several values is not known to it."""
    single = {
        name: slot
        for name, slot in slots.items()
        if not isinstance(slot, Value) or (len(slot.texts) < 2 and not any(arms for _, arms in slot.texts))
    }
    return next(evaluators(span, step, single))[0]


def texts_of(cell: Cell, arms: Arms = frozenset()) -> tuple[Text, ...]:
    return () if cell is None else (Text(str(cell), arms),)
