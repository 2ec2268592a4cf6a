"""Follows all units in order, and again any that asked about something before it was learned.

Only this process changes the catalog, one unit after another. So the result is the same whether a unit's
trace came from the cache, from a worker, or from following it here.
"""

from collections.abc import Hashable, Iterator

from mssql_lineage.base.cache import Cache
from mssql_lineage.base.forks import usable_cores
from mssql_lineage.tsql.incremental.cached_traces import CachedTraces
from mssql_lineage.tsql.incremental.traces import Trace, Tracer, Unit
from mssql_lineage.tsql.incremental.workers import Workers
from mssql_lineage.tsql.state.catalog import Catalog

_MOST_PASSES = 30
#: Workers start for so many characters with no trace, or once so many seconds have been spent here.
LEAST_CODE, _LEAST_SECONDS = 1_200_000, 1.0
#: A unit that is quicker than this is not worth a new process.
QUICK_SECONDS = 0.2


class _Passes:
    def __init__(self, units: list[Unit], catalog: Catalog) -> None:
        self.units, self.catalog, self.tracer = units, catalog, Tracer(catalog)
        self.versions_seen: dict[Unit, dict[Hashable, int]] = {}
        #: Counts on through all passes.
        self.position = 0

    def is_due(self, unit: Unit) -> bool:
        seen = self.versions_seen.get(unit)
        return seen is None or any(self.catalog.versions[key] != version for key, version in seen.items())

    def due(self) -> Iterator[int]:
        """Each is to be followed, or replayed, before the next is asked for."""
        last = 0
        for position in range(_MOST_PASSES * len(self.units)):
            if position > last + len(self.units):
                return
            self.position = position
            if self.is_due(unit := self.units[at := self.position % len(self.units)]):
                yield at
                self.versions_seen[unit], last = self.catalog.journal.versions_seen, self.position
                self.catalog.journal.versions_seen = {}


class _Scheduler(_Passes):
    def __init__(self, units: list[Unit], catalog: Catalog) -> None:
        super().__init__(units, catalog)
        self._cores = usable_cores()
        self.workers = Workers(units, self.tracer, self._cores)
        #: The last position that workers were offered.
        self._ahead = 0
        self._seconds_here = 0.0
        new = {text for unit in units if not unit.traces for text in unit.texts}
        self._is_large = sum(map(len, new)) >= LEAST_CODE

    def _upcoming(self) -> int | None:
        """The next unit that is due as things stand, which may be in the next pass."""
        self._ahead = max(self._ahead, self.position)
        while self._ahead + 1 < self.position + len(self.units):
            self._ahead += 1
            unit = self.units[at := self._ahead % len(self.units)]
            if self.is_due(unit) and not unit.stays_here and not self.workers.has(at):
                return at
        return None

    def _replayed(self, unit: Unit) -> Trace | None:
        return next(filter(self.tracer.replay, unit.traces), None)

    def _is_for_worker(self, unit: Unit) -> bool:
        if self._cores == 1 or unit.stays_here:
            return False
        if unit.traces:
            return unit.traces[0].seconds > QUICK_SECONDS
        return self._is_large or self._seconds_here > _LEAST_SECONDS

    def _from_worker(self, at: int) -> Trace | None:
        unit = self.units[at]
        if not (unit.traces or self.workers.has(at)) and self._is_for_worker(unit):
            self.workers.give(at)
        if self.workers.has(at):
            self.workers.wait_for(at, self._upcoming)
            if trace := self._replayed(unit):
                return trace
        if not self._is_for_worker(unit):
            return None
        self.workers.give(at, exact=True)
        self.workers.wait_for(at, self._upcoming)
        return self._replayed(unit)

    def _from_here(self, unit: Unit) -> Trace | None:
        """Its trace is replayed too, so that the catalog holds the same copies as with any other."""
        unit.run, trace = self.tracer.record(unit)
        if trace:
            self._seconds_here += trace.seconds
            self.catalog.journal.roll_back(0)
            if self.tracer.replay(trace):
                unit.traces.insert(0, trace)
                return trace
            unit.run = self.tracer.follow(unit)
        return None

    def trace_of(self, at: int) -> Trace | None:
        """Do the unit's part to the catalog. With no trace, the unit has its run."""
        self.catalog.journal.undo = []
        unit = self.units[at]
        if trace := self._replayed(unit) or self._from_worker(at) or self._from_here(unit):
            self.workers.note_replayed(trace)
        return trace


def reach(units: list[Unit], catalog: Catalog, cache: Cache | None) -> None:
    """Gives each unit its run."""
    cached = CachedTraces(units, catalog.journal.fingerprint, cache) if cache else None
    scheduler = _Scheduler(units, catalog)
    used: dict[Unit, list[Trace | None]] = {unit: [] for unit in units}
    try:
        for at in scheduler.due():
            used[units[at]].append(scheduler.trace_of(at))
    finally:
        scheduler.workers.end()
        catalog.journal.undo = None
    for unit, (*_, last) in used.items():
        unit.run, unit.traces = scheduler.tracer.run_of(last) if last else unit.run, []
    if cached:
        cached.save(used, scheduler.tracer)


def reach_here(units: list[Unit], catalog: Catalog) -> None:
    """The same with no traces, for units that do more than fill their runs."""
    passes = _Passes(units, catalog)
    for at in passes.due():
        units[at].run = passes.tracer.follow(units[at])
