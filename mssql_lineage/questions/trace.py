"""Impact and origin: everything downstream or upstream of a name."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from mssql_lineage.model.flows import Direction, Flow, Kind
from mssql_lineage.model.names import Name
from mssql_lineage.stores.base import Record, Store


class Reached(NamedTuple):
    name: Name
    depth: int
    #: Direct when some path to the name has only direct flows, so that the value itself gets there.
    kind: Kind
    #: A shortest path, from the name asked about to this one.
    path: list[Name]
    #: The processes of each step of that path in turn, parallel ones included.
    processes: list[str]
    #: The path passes a whole table, so the name may be affected rather than is.
    whole_table: bool
    #: Every flow by which the walk arrives here, on any path.
    flows: list[Record]
    #: Every path to the name has an uncertain flow.
    uncertain: bool = False


class _Step(NamedTuple):
    depth: int
    uncertain: bool
    indirect: bool
    whole_table: bool
    previous: Name
    #: The flow's own near end: `previous`, or its table, or one of its columns.
    near: Name


def _any(flow: Flow) -> bool:
    return True


def _is_direct(flow: Flow) -> bool:
    return flow.kind == "direct"


def _is_certain(flow: Flow) -> bool:
    return not flow.evidence.uncertain


def _surely_moves(flow: Flow) -> bool:
    return flow.surely_moves


def _nearest_first(rows: list[Reached]) -> list[Reached]:
    return sorted(rows, key=lambda row: (row.depth, row.name.key))


class Walk:
    """Follows flows in one direction, and reads from the store only the tables that it reaches."""

    def __init__(self, store: Store, direction: Direction) -> None:
        self._store = store
        self._direction = direction
        self._leaving: dict[Name, dict[str, list[Record]]] = {}

    def _fetch(self, names: Iterable[Name]) -> None:
        tables = {name.whole_table for name in names}
        tables = {table for table in tables if table not in self._leaving}
        self._leaving.update((table, defaultdict(list)) for table in tables)
        for record in self._store.touching(tables, self._direction) if tables else ():
            near = record.flow.ends(self._direction)[0]
            self._leaving[near.whole_table][near.column].append(record)

    def leaving(self, name: Name) -> Iterator[Record]:
        """The flows of one step."""
        self._fetch([name])
        return self._from(name)

    def _from(self, name: Name) -> Iterator[Record]:
        """A column leads on by its own flows and its table's; a whole table by those of each column."""
        columns = self._leaving[name.whole_table]
        for column in (name.column, "") if name.column else list(columns):
            yield from columns.get(column, ())

    def _search(
        self, starts: list[Name], depth: int | None, follows: Callable[[Flow], bool] = _any
    ) -> tuple[dict[Name, _Step], dict[Name, set[Record]]]:
        steps = {name: _Step(0, False, False, False, name, name) for name in starts}
        arrivals: dict[Name, set[Record]] = defaultdict(set)
        frontier, level = starts, 0
        while frontier and level != depth:
            level += 1
            self._fetch(frontier)
            found: dict[Name, _Step] = {}
            for name in frontier:
                before = steps[name]
                for record in self._from(name):
                    if not follows(record.flow):
                        continue
                    near, far = record.flow.ends(self._direction)
                    arrivals[far].add(record)
                    if far not in steps:
                        whole = before.whole_table or not (near.column and far.column)
                        indirect = before.indirect or record.flow.kind == "indirect"
                        uncertain = before.uncertain or record.flow.evidence.uncertain
                        step = _Step(level, uncertain, indirect, whole, name, near)
                        found[far] = min(step, found.get(far, step))
            steps.update(found)
            frontier = list(found)
        return steps, arrivals

    def starts(self, start: Name) -> list[Name]:
        return [start] if start.table else [table for table in self._store.tables() if start.holds(table)]

    def records(self, start: Name, depth: int | None) -> set[Record]:
        """Every flow that the walk follows."""
        return set().union(*self._search(self.starts(start), depth)[1].values())

    def reached(self, start: Name, depth: int | None, direct: bool = False) -> list[Reached]:
        """One row for each name outside the start that the walk reaches, nearest first."""
        outside = [row for row in self._rows(self.starts(start), depth, direct) if not start.holds(row.name)]
        return _nearest_first(outside)

    def beyond(self, first: Mapping[Name, Reached]) -> list[Reached]:
        """These rows, and one for each name that the walk reaches from them."""
        rows = list(first.values())
        direct = self._search([row.name for row in rows if row.kind == "direct"], None, _is_direct)[0]
        for row in self._rows(list(first), None):
            lead = first.get(row.path[0]) or first[row.path[0].whole_table]
            rows.append(
                row._replace(
                    depth=lead.depth + row.depth,
                    kind="direct" if row.name in direct else "indirect",
                    path=lead.path[:-1] + row.path,
                    processes=list(dict.fromkeys(lead.processes + row.processes)),
                    uncertain=lead.uncertain or row.uncertain,
                    whole_table=lead.whole_table or row.whole_table,
                )
            )
        return _nearest_first(rows)

    def _rows(self, starts: list[Name], depth: int | None, direct_only: bool = False) -> Iterable[Reached]:
        steps, arrivals = self._search(starts, depth, _surely_moves if direct_only else _any)
        direct = steps if direct_only else self._search(starts, depth, _surely_moves)[0]
        certain, maybe_direct = steps, direct
        if any(step.uncertain for step in steps.values()):
            certain, maybe_direct = (
                self._search(starts, depth, each)[0] for each in (_is_certain, _is_direct)
            )
        rows: dict[Name, Reached] = {}
        for name, step in steps.items():
            if not step.depth:
                continue
            flows = sorted(arrivals[name], key=lambda record: (record.flow, record.feed))
            last = sorted({r.flow.process for r in flows if r.flow.ends(self._direction)[0] == step.near})
            if before := rows.get(step.previous):
                path, processes = before.path, list(dict.fromkeys(before.processes + last))
            else:
                path, processes = [step.previous if step.previous.column else step.near], last
            kind: Kind = "direct" if name in (direct if name in certain else maybe_direct) else "indirect"
            rows[name] = Reached(
                name, step.depth, kind, [*path, name], processes, step.whole_table, flows, name not in certain
            )
        return rows.values()
