"""What `impact` or `origin` finds from every name at once. templates/pbip/reach.sql.j2 is the same search."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name

#: A route is the sum of what is true of any of its flows. The least route to a name is the surest.
WHOLE_TABLE, INDIRECT, UNCERTAIN = 1, 2, 4
#: In place of a route, in a row from a start to itself: nothing past these steps is listed.
CUT = 8
#: For each route, as bits, the routes that make it needless: those with no doubt that it lacks.
_AS_SURE = [sum(1 << other for other in range(CUT) if other | route == route) for route in range(CUT)]
#: A name's number, and a route to it.
_Arrival = tuple[int, int]


class Reach(NamedTuple):
    start: int
    reached: int
    steps: int
    route: int


def _route(flow: Flow) -> int:
    return (
        WHOLE_TABLE * (not (flow.source.column and flow.target.column))
        + INDIRECT * (flow.kind == "indirect")
        + UNCERTAIN * flow.evidence.uncertain
    )


class _Steps:
    """A column leads on by its own flows and its table's; a whole table by those of each column too."""

    def __init__(self, ids: Mapping[Name, int], flows: Iterable[Flow], direction: Direction) -> None:
        self.tables = {number: ids.get(name.whole_table) for name, number in ids.items()}
        own: dict[int, set[_Arrival]] = defaultdict(set)
        within: dict[int | None, set[_Arrival]] = defaultdict(set)
        for flow in flows:
            near, far = (ids[end] for end in flow.ends(direction))
            own[near].add((far, _route(flow)))
            within[self.tables[near]].add((far, _route(flow)))
        self._own, self._shared = {}, {}
        for number, table in self.tables.items():
            self._shared[number] = own[table] if table not in (None, number) else set()
            self._own[number] = within[table] if table == number else own[number] - self._shared[number]
        self.widths = {number: len(self._own[number]) + len(self._shared[number]) for number in self.tables}

    def following(self, frontier: Iterable[_Arrival]) -> set[_Arrival]:
        return {
            (far, route | more)
            for near, route in frontier
            for steps in (self._own[near], self._shared[near])
            for far, more in steps
        }


def reach(
    ids: Mapping[Name, int], flows: Iterable[Flow], direction: Direction, limit: int
) -> Iterator[Reach]:
    """Breadth first from all names, in at most `limit` rows and a row for each start that is cut.

    Each step may fill half of the room that is left, and the starts that need least of it go first.
    """
    steps = _Steps(ids, flows, direction)
    frontiers = {start: [(start, 0)] for start, width in steps.widths.items() if width}
    seen: dict[int, dict[int, int]] = defaultdict(dict)
    depth = 0
    while frontiers:
        room = limit // 2
        costs = [(sum(steps.widths[near] for near, _ in each), start) for start, each in frontiers.items()]
        for cost, start in sorted(costs):
            room -= cost
            frontier, routes = frontiers.pop(start), seen.pop(start, {})
            if cost and room < 0:
                yield Reach(start, start, depth, CUT)
                continue
            found = sorted(
                (far, route)
                for far, route in steps.following(frontier)
                if start not in (far, steps.tables[far]) and not routes.get(far, 0) & _AS_SURE[route]
            )
            for far, route in found:
                routes[far] = routes.get(far, 0) | 1 << route
                yield Reach(start, far, depth + 1, route)
            if found:
                frontiers[start], seen[start] = found, routes
                limit -= len(found)
        depth += 1
