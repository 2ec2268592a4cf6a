"""Tells when the values that a pipeline's calls differ in change nothing, as with a message for a log.

One run with those values unknown then stands for all later calls. It must use all that the pipeline's
earlier runs used, and find nothing new: a value that names a table or picks an arm fails one or the other.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from mssql_lineage.readers.pipelines.documents import Json
from mssql_lineage.readers.pipelines.values import Holes, identity
from mssql_lineage.tsql.state.step import Run

#: Runs in a row that find nothing new, before one with unknown values is tried.
_LEAST_IDLE = 5


def _faults(run: Run) -> set[Hashable]:
    return {
        (outcome.place, each)
        for outcome in run.outcomes.values()
        for each in (*outcome.faults, *outcome.unread, *outcome.tables, *outcome.procedures, *outcome.columns)
    }


@dataclass
class Repeats:
    """What one pipeline's runs were given, and what they found."""

    _first: Json | None = None
    #: The parameters that have had more than one value.
    _varied: set[str] = field(default_factory=set)
    #: The keys of the usages that its runs were the first to find.
    _found: set[Hashable] = field(default_factory=set)
    _idle: int = 0
    #: By the values that they were given.
    _trials: dict[str, Run | None] = field(default_factory=dict)
    _covering: set[str] = field(default_factory=set)

    @contextmanager
    def watching(self, run: Run, passed: Json) -> Iterator[None]:
        first = self._first = passed if self._first is None else self._first
        self._varied.update(name for name in passed if identity(passed[name]) != identity(first.get(name)))
        flows, usages = len(run.flows), len(run.usages)
        yield
        self._found.update(islice(reversed(run.usages), len(run.usages) - usages))
        self._idle = self._idle + 1 if (flows, usages) == (len(run.flows), len(run.usages)) else 0

    def _is_covered(self, trial: Run, run: Run) -> bool:
        return (
            trial.flows.keys() <= run.flows.keys()
            and trial.usages.keys() <= run.usages.keys()
            and self._found <= trial.usages.keys()
            and _faults(trial) <= _faults(run)
        )

    def cover(self, passed: Json, holes: Holes, run: Run, follow: Callable[[Json], Run | None]) -> bool:
        """Whether a call with these values would add nothing to `run`. `follow` makes a trial run."""
        if self._idle < _LEAST_IDLE:
            return False
        unknown = {
            name: holes.sources(value)
            for name, value in passed.items()
            if name in self._varied and isinstance(value, str | int | float)
        }
        # An unknown value still carries its columns. How they were picked does not tell two calls apart.
        columns = {name: [sorted(each) for each in value[:3]] for name, value in unknown.items()}
        if (key := identity([passed | dict.fromkeys(unknown), columns])) not in self._trials:
            self._trials[key] = follow(passed | {name: holes.of(value) for name, value in unknown.items()})
        if key not in self._covering and (trial := self._trials[key]) and self._is_covered(trial, run):
            self._covering.add(key)
        return key in self._covering
