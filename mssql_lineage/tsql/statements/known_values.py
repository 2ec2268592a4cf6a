"""Gives variables the exact values that constant folding finds for them."""

from collections.abc import Callable
from contextlib import suppress

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.constants import grammar, selects, system_views
from mssql_lineage.tsql.constants.evaluator import Evaluator, Place
from mssql_lineage.tsql.constants.grammar import FAILURES, Node, Select, Unknown, walk
from mssql_lineage.tsql.state import run_time_names
from mssql_lineage.tsql.state.rows import Cell
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT, Text, new_choice, widened
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.statements import known_inputs
from mssql_lineage.tsql.statements.known_inputs import Slots, texts_of
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE

#: The texts that lineage gives of an expression with none of these are as exact as folding would make them.
_NEEDS_FOLDING = system_views.FUNCTIONS | {
    *"FROM CASE IIF LEFT RIGHT SUBSTRING STUFF PARSENAME NULLIF".split()
}
#: The values that a statement may leave in its variables, one mapping for each row that may be the last.
Outcomes = list[dict[str, Cell]]


def _has_hole(texts: tuple[Text, ...]) -> bool:
    return any(HOLE in text for text, _ in texts)


def _is_inexact(span: Span, texts: tuple[Text, ...]) -> bool:
    return (
        texts == UNKNOWN_TEXT
        or not _NEEDS_FOLDING.isdisjoint(span.words)
        or any(run_time_names.lacks_suffix(text) for text, _ in texts)
    )


def _better(rough: tuple[Text, ...], exact: tuple[Text, ...], step: Step) -> tuple[Text, ...]:
    """In a loop whose rounds are not counted, the rough texts cover all of them."""
    is_rough_enough = bool(rough) and not _has_hole(rough) and (_has_hole(exact) or step.frame.state.looping)
    return rough if is_rough_enough or (exact == UNKNOWN_TEXT and rough) else exact


def assign(step: Step, name: str, texts: tuple[Text, ...]) -> None:
    if isinstance(value := step.frame.get(name), Value):
        step.frame.set(name, value._replace(texts=_better(value.texts, widened(texts), step)))
        if not _has_hole(texts):
            step.frame.deferred_faults.pop(name, None)


def note_number(step: Step, name: str, number: Cell) -> None:
    step.frame.make(name, Value(texts=texts_of(number)))


def fold_into(
    span: Span, step: Step, slots: Slots, names: list[str], work: Callable[[Evaluator], Outcomes]
) -> None:
    rough = {name: slot.texts for name in names if isinstance(slot := step.frame.get(name), Value)}
    if not any(_is_inexact(span, texts) for texts in rough.values()):
        return
    found: dict[str, list[Text]] = {name: [] for name in rough}
    own, any_known = new_choice(), False
    for world, (known, arms) in enumerate(known_inputs.evaluators(span, step, slots)):
        try:
            outcomes = work(known)
        except FAILURES:
            for name, texts in rough.items():
                found[name] += texts
            continue
        any_known = True
        for at, values in enumerate(outcomes):
            row = arms | {(own, hash((world, at)))} if outcomes[1:] else arms
            for name in rough:
                found[name] += texts_of(values.get(name, HOLE), row)
    for name in rough if any_known else ():
        assign(step, name, tuple(found[name]))


def parsed(span: Span, parse: Callable[[Span], object]) -> Node:
    key = (parse.__name__, span.at, span.end)
    if key not in span.code.memo:
        span.code.memo[key] = None
        span.code.memo[key] = parse(span.copy())
    if (node := span.code.memo[key]) is None:
        raise Unknown
    return tuple(node)


def set_one(name: str, span: Span, step: Step, slots: Slots, tree: Callable[[], Node]) -> None:
    fold_into(span, step, slots, [name], lambda known: [{name: known.value(tree(), Place())}])


def exact(span: Span, step: Step, value: Value) -> Value:
    """The value of an expression that is given to EXEC."""
    if not _is_inexact(span, value.texts) or span.end == span.at + 1:
        return value
    with suppress(*FAILURES):
        node, found = (
            parsed(span, grammar.whole),
            known_inputs.evaluators(span, step, known_inputs.slots_of(span, step)),
        )
        texts = widened(text for known, arms in found for text in texts_of(known.value(node, Place()), arms))
        return value._replace(texts=_better(value.texts, texts, step))
    return value


def selected(query: Node, known: Evaluator) -> Outcomes:
    """SELECT sets its variables once for each row, so that one may gather all of them."""
    select: Select = selects.take_ctes(known, query, Place())[1]
    places, names = selects.places_of(known, select, Place()), {fold(name) for name, _ in select.items}
    gathers = any(each[0] == "variable" and each[1] in names for each in walk([n for _, n in select.items]))
    is_certain = all(each.is_certain for each in places)
    is_settled = len(places) < 2 or (is_certain and bool(select.order or (gathers and not select.top)))
    is_settled |= bool(select.top) and known.takes_any_row
    if (select.distinct and gathers) or (gathers and not (is_settled and is_certain)):
        raise Unknown
    if known.reads_system_views and not places and not known.takes_any_row:
        raise Unknown
    if select.top and is_settled and not known.is_unsteady:
        places = places[: int(known.value(select.top, Place()) or 0)]
    outcomes: Outcomes = []
    for place in places:
        for name, node in select.items:
            known.variables[fold(name)] = known.value(node, place)
        outcomes.append(dict(known.variables))
    if known.is_unsteady and select.sources and not (gathers or (places and places[0].group is not None)):
        # Later rounds may find other rows.
        return [*outcomes, {}]
    known.variables["@@rowcount"] = len(places) if is_certain else HOLE
    return [known.variables] if is_settled else outcomes
