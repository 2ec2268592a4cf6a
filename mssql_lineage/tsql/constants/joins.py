"""Joins the tables of a query over known rows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.constants import system_views
from mssql_lineage.tsql.constants.evaluator import Evaluator, Place
from mssql_lineage.tsql.constants.grammar import Joined, Node, Unknown, walk
from mssql_lineage.tsql.constants.scalars import compare, is_hole
from mssql_lineage.tsql.state.rows import Cell, Row, Rows


def conjuncts(node: Node) -> Iterator[Node]:
    if node[0] == "and":
        for each in node[1]:
            yield from conjuncts(each)
    else:
        yield node


def _view(joined: Joined) -> tuple[str, str] | None:
    return system_views.view_of(joined.source[1]) if joined.source[0] == "table" else None


def _wanted(
    known: Evaluator, joined: Joined, tests: Sequence[Node], at: Place, later: set[str]
) -> dict[str, Cell]:
    """The values that conditions ask of a system view's columns, so that it need not list every table."""
    found: dict[str, Cell] = {}
    for test in tests:
        is_like = test[:2] == ("call", "LIKE")
        pairs = [test[2][:2]] if is_like else [test[2:], test[:1:-1]] if test[:2] == ("compare", "=") else []
        for column, other in pairs:
            if column[0] != "column" or column[1] not in ((), (joined.alias,)):
                continue
            named = (each for each in walk(other) if each[0] == "column")
            if all(each[1] and each[1][0] not in later for each in named):
                with suppress(Unknown):
                    found["like" if is_like else column[2]] = known.value(other, at)
    view = _view(joined)
    if view and "name" not in system_views.key_columns(view):
        found.pop("name", None)
    return found


def _source(known: Evaluator, joined: Joined, wanted: dict[str, Cell], at: Place) -> Rows:
    kind, inside = joined.source
    if kind == "query":
        rows = known.query(known, inside, at if joined.is_lateral else at.outer or at)
    elif kind == "split":
        text, gap = (known.value(each, at) for each in inside[:2])
        if text == "" or is_hole(text) or is_hole(gap):
            raise Unknown
        pieces = [] if text is None else str(text).split(str(gap))
        rows = Rows(("value", "ordinal"), tuple(Row((each, n)) for n, each in enumerate(pieces, 1)))
    elif _view(joined):
        known.reads_system_views = True
        rows = system_views.rows_of(known.step, inside, wanted)
    else:
        rows = (known.ctes.get(fold(inside[0])) if len(inside) == 1 else None) or known.table(inside)
    known.spend(len(rows.rows) + 1)
    return rows._replace(names=tuple(joined.names)) if joined.names else rows


def _kept(known: Evaluator, places: Sequence[Place], tests: Sequence[Node]) -> Iterator[Place]:
    for place in places:
        if (holds := known.value(("and", tests), place)) is True:
            yield place
        elif is_hole(holds):
            yield place._replace(is_certain=False)


def may_pass(rows: Rows, alias: str, tests: Iterable[Node]) -> list[bool]:
    """For each row, a quick trial of any `column = constant`. Seeds find their keys so, row after row."""
    passes = [True] * len(rows.rows)
    for test in tests:
        match test:
            case ("compare", "=", ("column", qualifier, name), ("constant", wanted)):
                if qualifier in ((), (alias,)) and rows.names.count(name) == 1:
                    at = rows.names.index(name)
                    passes = [
                        so_far and bool(compare("=", row.cells[at], wanted))
                        for so_far, row in zip(passes, rows.rows, strict=True)
                    ]
    return passes


def places_in(known: Evaluator, waiting: list[Joined], tests: list[Node], at: Place) -> Iterator[Place]:
    """A nested loop join. Inner joins start from the view that a condition pins to one table."""
    if not waiting:
        yield from _kept(known, [at], tests)
        return
    later = {each.alias for each in waiting}
    free = next((n for n, each in enumerate(waiting) if each.is_optional or each.is_lateral), len(waiting))
    choices = []
    for n, each in enumerate(waiting[: free or 1]):
        view, asked = _view(each), list(conjuncts(each.on)) if each.is_optional else tests
        wanted = _wanted(known, each, asked, at, later) if view else {}
        keys = system_views.key_columns(view) if view else ()
        rank = 1 if not view else 0 if wanted.keys() & keys else 2 if len(keys) > 1 else 3 if keys else 4
        choices.append(
            (5 if view == ("sys", "index_columns") and "index_id" not in wanted else rank, n, wanted)
        )
    _, n, wanted = min(choices, key=lambda each: each[:2])
    joined, rest = waiting[n], waiting[:n] + waiting[n + 1 :]
    rows = _source(known, joined, wanted, at)
    if len(waiting) == 1 and not (at.tables or joined.is_optional):
        rows = rows._replace(rows=tuple(compress(rows.rows, may_pass(rows, joined.alias, tests))))
    places = [
        at._replace(
            tables={**at.tables, joined.alias: dict(zip(rows.names, row.cells, strict=True))},
            is_certain=at.is_certain and row.is_certain,
        )
        for row in rows.rows
    ]
    if joined.is_optional:
        places = list(_kept(known, places, [joined.on]))
        if not all(each.is_certain for each in places):
            raise Unknown
        places = places or [at._replace(tables={**at.tables, joined.alias: dict.fromkeys(rows.names)})]
    elif rest:
        ready = [test for test in tests if _is_ready(test, later - {joined.alias})]
        places = list(_kept(known, places, ready))
    for place in places:
        yield from places_in(known, rest, tests, place)


def _is_ready(test: Node, later: set[str]) -> bool:
    """Whether a condition needs none of the tables that are still to be joined."""
    return all(
        bool(each[1]) and each[1][0] not in later
        if each[0] == "column"
        else each[0] not in ("subquery", "exists", "in_query")
        for each in walk(test)
    )
