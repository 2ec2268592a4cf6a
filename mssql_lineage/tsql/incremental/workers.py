"""Other processes follow the units that come next, each with its own guess at what the catalog will hold.

They only offer traces. A wrong guess gives one that cannot be replayed, and so costs only time.
"""

from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from mssql_lineage.base.forks import Forks
from mssql_lineage.tsql.incremental.traces import Trace, Tracer, Unit

#: A unit's position, its traces so far, and the traces that the worker's catalog lacks.
_Request = tuple[int, list[Trace], list[Trace]]


class Workers:
    def __init__(self, units: list[Unit], tracer: Tracer, cores: int) -> None:
        self._units, self._tracer, self._cores = units, tracer, cores
        self._forks = Forks(self._answer)
        self._idle: list[Connection] = []
        self._busy: dict[Connection, int] = {}
        #: The traces that were made or used, each with the worker that did it, and how many each has had.
        self._news: list[tuple[Trace, Connection | None]] = []
        self._told: dict[Connection, int] = {}
        #: Those whose catalogs may hold a wrong guess. They get no more work.
        self._misled: set[Connection] = set()
        #: Each of those, with whether our own catalog has it.
        self._replayed: dict[Trace, bool] = {}

    def _answer(self, request: _Request) -> Trace | None:
        """Runs in a worker."""
        at, known, news = request
        for trace in news:
            self._tracer.replay(trace)
        return next(filter(self._tracer.replay, known), None) or self._tracer.record(self._units[at])[1]

    def note_replayed(self, trace: Trace) -> None:
        self._announce(trace, None)
        self._replayed[trace] = True

    def _announce(self, trace: Trace, maker: Connection | None) -> None:
        if trace not in self._replayed:
            self._replayed[trace] = False
            self._news.append((trace, maker))

    def has(self, at: int) -> bool:
        return at in self._busy.values()

    def give(self, at: int, *, exact: bool = False) -> None:
        """With `exact`, to a new worker, whose catalog is ours. If none can take it, nothing happens."""
        if exact:
            self._misled = set(self._busy)
            while self._idle:
                self._forks.end(self._idle.pop())
        with suppress(OSError):
            worker = self._idle.pop() if self._idle else self._forks.start()
            if worker in self._told:
                news = [trace for trace, maker in self._news[self._told[worker] :] if maker is not worker]
            else:
                news = [] if exact else [trace for trace, replayed in self._replayed.items() if not replayed]
            worker.send((at, self._units[at].traces, [trace._replace(findings=b"") for trace in news]))
            self._busy[worker], self._told[worker] = at, len(self._news)

    def wait_for(self, at: int, upcoming: Callable[[], int | None]) -> None:
        """Until this unit is done, keep every core busy with those that come next."""
        while self.has(at):
            while len(self._busy) < self._cores and (other := upcoming()) is not None:
                self.give(other)
            for worker in wait(list(self._busy)):
                assert isinstance(worker, Connection)
                self._receive(worker)

    def _receive(self, worker: Connection) -> None:
        unit = self._units[self._busy.pop(worker)]
        try:
            trace = worker.recv()
        except (EOFError, OSError):
            trace = None
        if trace is None:
            unit.stays_here = True
            self._forks.end(worker)
            return
        if trace not in unit.traces:
            unit.traces.insert(0, trace)
        self._announce(trace, worker)
        if worker in self._misled:
            self._forks.end(worker)
        else:
            self._idle.append(worker)

    def end(self) -> None:
        self._forks.end()
