"""Runs a query over known rows."""

from collections.abc import Sequence

from mssql_lineage.base.limits import MAX_SEED_ROWS
from mssql_lineage.model.names import fold
from mssql_lineage.tsql.constants import joins
from mssql_lineage.tsql.constants.evaluator import Evaluator, Place
from mssql_lineage.tsql.constants.grammar import Node, Select, Unknown, walk
from mssql_lineage.tsql.constants.scalars import is_hole, sort_key
from mssql_lineage.tsql.state.rows import Row, Rows
from mssql_lineage.tsql.syntax.words import HOLE


def _order(select: Select) -> list[tuple[Node, bool]]:
    named = {("column", (), fold(name)): node for name, node in select.items if name}
    named |= {("constant", n): node for n, (_, node) in enumerate(select.items, 1)}  # type: ignore[misc]
    return [(named.get(n, n) if n[0] in ("column", "constant") else n, down) for n, down in select.order]


def places_of(known: Evaluator, select: Select, outer: Place) -> list[Place]:
    """The rows of a SELECT, before its list is worked out. The caller applies any TOP."""
    inner = (each.on for each in select.sources if not each.is_optional)
    tests = [test for each in (select.where, *inner) for test in joins.conjuncts(each)]
    start = Place({}, outer)
    places = list(joins.places_in(known, select.sources, tests, start))
    if known.reads_system_views and not all(each.is_certain for each in places):
        raise Unknown
    nodes = [node for _, node in select.items]
    if select.group or any(each[0] == "aggregate" for each in walk(nodes)):
        groups: dict[object, list[Place]] = {} if select.group else {(): []}
        for place in places:
            cells = [known.value(each, place) for each in select.group]
            if any(map(is_hole, cells)):
                raise Unknown
            groups.setdefault(tuple(map(sort_key, cells)), []).append(place)
        places = [
            (each[0] if each and select.group else start)._replace(group=each) for each in groups.values()
        ]
    return known.ordered([each._replace(peers=places) for each in places], _order(select))


def _distinct(rows: Sequence[Row]) -> dict[object, Row]:
    found: dict[object, Row] = {}
    for row in rows:
        found.setdefault(tuple(map(sort_key, row.cells)), row)
    return found


def _select(known: Evaluator, select: Select, outer: Place) -> Rows:
    places, items = places_of(known, select, outer), []
    for name, node in select.items:
        if node[0] != "star":
            items.append((fold(name), node))
            continue
        for alias in node[1] or [each.alias for each in select.sources]:
            items += [(c, ("column", (alias,), c)) for c in (places[0].tables[alias] if places else ())]
    rows = [Row(tuple(known.value(node, each) for _, node in items), each.is_certain) for each in places]
    rows = list(_distinct(rows).values()) if select.distinct else rows
    if select.top and isinstance(count := known.value(select.top, outer), int) and count >= len(rows):
        pass
    elif select.top:
        is_settled = isinstance(count, int) and (select.order or known.takes_any_row or not count)
        if (
            is_settled
            and not known.is_unsteady
            and (known.takes_any_row or all(row.is_certain for row in rows))
        ):
            rows = rows[: int(count or 0)]
        else:
            rows = [row._replace(is_certain=False) for row in rows]
    if not select.is_xml:
        return Rows(tuple(name for name, _ in items), tuple(rows))
    if not all(row.is_certain for row in rows):
        raise Unknown
    cells = [cell for row in rows for cell in row.cells if cell is not None]
    return Rows(("",), (Row((known.listed(cells, ""),)),))


def _set_operation(arms: list[Rows], signs: list[str]) -> Rows:
    rows = list(arms[0].rows)
    for sign, arm in zip(signs, arms[1:], strict=True):
        if sign in ("ALL", "UNION"):
            rows = [*rows, *arm.rows] if sign == "ALL" else list(_distinct([*rows, *arm.rows]).values())
            continue
        if not arm.is_certain or any(is_hole(cell) for row in (*rows, *arm.rows) for cell in row.cells):
            raise Unknown
        others = _distinct(arm.rows)
        rows = [row for key, row in _distinct(rows).items() if (key in others) == (sign == "INTERSECT")]
    return Rows(arms[0].names, tuple(rows))


def take_ctes(known: Evaluator, query: Node, outer: Place) -> Node:
    while query[0] == "with":
        _, name, names, body, query = query
        rows = rows_of(known, body, outer)
        known.ctes[name] = rows._replace(names=tuple(names)) if names else rows
    return query


def rows_of(known: Evaluator, query: Node, outer: Place) -> Rows:
    query = take_ctes(known, query, outer)
    if query[0] == "select":
        return _select(known, query[1], outer)
    if query[0] == "set":
        return _set_operation([rows_of(known, each, outer) for each in query[1]], query[2])
    rows = tuple(Row(tuple(known.value(each, outer) for each in row)) for row in query[1])
    if len(rows) > MAX_SEED_ROWS:
        # So long a list was cut short before it was read.
        rows += (Row((HOLE,) * len(rows[0].cells), is_certain=False),)
    return Rows(("",) * len(rows[0].cells), rows)
