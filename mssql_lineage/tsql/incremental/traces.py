"""A trace is a run in bytes: what it asked and told the catalog, and what it found.

Where the catalog gives the same answers again, the run would find the same, so its trace takes its place.
"""

import pickle
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mssql_lineage.tsql.incremental import pickles
from mssql_lineage.tsql.incremental.pickles import Records
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.journal import Entry, Log, Tracked, TrackedSet
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT, number_choices_from
from mssql_lineage.tsql.statements import interpreter
from mssql_lineage.tsql.syntax.splitter import Simple

_NOT_FOUND_BY_RUN = ("catalog", "follow", "write")


class Trace(NamedTuple):
    entries: bytes
    findings: bytes
    #: The processor time that the run took.
    seconds: float


@dataclass(eq=False)
class Unit:
    """Code that is followed as one: a module, a script, or a table's computed columns."""

    follow: Callable[[Run], None]
    #: All that `follow` is given. Only a unit that has this can be cached.
    subject: object = None
    #: Those of the batches that it stands in.
    texts: Collection[str] = ()
    #: Stays the same when it is edited.
    name: object = ""
    run: Run | None = None
    #: Those that may stand for its next run, newest first.
    traces: list[Trace] = field(default_factory=list)
    #: A worker could not make a trace of it.
    stays_here: bool = False


def _made_portable(run: Run) -> None:
    """A statement is known by its place. The texts of a result set are never used, and may be secret."""
    run.outcomes = {
        (outcome.place, key.span.at) if isinstance(key, Simple) else at: outcome
        for at, (key, outcome) in enumerate(run.outcomes.items())
    }
    run.result_sets = [
        replace(
            rows,
            columns=[(name, value._replace(texts=UNKNOWN_TEXT)) for name, value in rows.columns],
            unknown_column_value=rows.unknown_column_value._replace(texts=UNKNOWN_TEXT),
        )
        for rows in run.result_sets
    ]


class Tracer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.journal = catalog, catalog.journal
        self._entries: dict[bytes, list[Entry] | None] = {}

    def follow(self, unit: Unit) -> Run:
        """Follow the code itself. Its choices are numbered alike, whatever this process did before."""
        run, self.journal.versions_seen = interpreter.new_run(self.catalog), {}
        with number_choices_from(int.from_bytes(self.journal.fingerprint(unit.name)[:7]) << 32):
            unit.follow(run)
        _made_portable(run)
        return run

    def record(self, unit: Unit) -> tuple[Run, Trace | None]:
        """Follow the code. There is no trace if a replay might differ."""
        start, fingerprint = time.process_time(), self.journal.fingerprint
        self.journal.log = log = Log()
        try:
            run = self.follow(unit)
        finally:
            self.journal.log = None
        changed_in_place = any(
            fingerprint(each) != fingerprint.afresh(each) for each in log.containers.values()
        )
        if changed_in_place or not log.complete:
            return run, None
        findings = {name: value for name, value in vars(run).items() if name not in _NOT_FOUND_BY_RUN}
        # The key of a flow follows from it, and that of a usage only served to tell a repeat.
        findings |= {"flows": Records(run.flows.values()), "usages": Records(run.usages.values())}
        try:
            entries, found = (pickles.dump(each, fingerprint) for each in (log.entries, findings))
        except (pickle.PicklingError, RecursionError):
            return run, None
        return run, Trace(entries, found, time.process_time() - start)

    def entries(self, trace: Trace) -> list[Entry] | None:
        """None if it names a module that has changed."""
        if trace.entries not in self._entries:
            try:
                self._entries[trace.entries] = pickles.load(trace.entries, self.journal.fingerprint)
            except KeyError:
                self._entries[trace.entries] = None
        return self._entries[trace.entries]

    def run_of(self, trace: Trace) -> Run:
        run = interpreter.new_run(self.catalog)
        findings = pickles.load(trace.findings, self.journal.fingerprint)
        vars(run).update(findings)
        run.flows = {flow[:4]: flow for flow in findings["flows"]}
        run.usages = dict(enumerate(findings["usages"]))
        return run

    def replay(self, trace: Trace) -> bool:
        """Do to the catalog what the run did. If any answer differs, leave it as it was."""
        assert self.journal.undo is not None
        before, self.journal.versions_seen = len(self.journal.undo), {}
        entries = self.entries(trace)
        if entries is not None and all(map(self._holds, entries)):
            return True
        self.journal.roll_back(before)
        return False

    def _holds(self, entry: Entry) -> bool:
        action, path, key, value = entry
        if action == "depend":
            self.catalog.depend_on(key)
            return True
        place = getattr(self.catalog, path[0])
        if action == "call":
            return bool(self.journal.answer(place(*key)) == value)
        mapping: Tracked = (
            place.members if type(place) is TrackedSet else place[path[1]] if path[1:] else place
        )
        if action == "set":
            mapping[key] = value
        elif action == "delete":
            del mapping[key]
        elif action == "has":
            return bool((key in mapping.data) == value)
        else:
            found = (
                mapping.data.get(key) if action == "get" else self.journal.fingerprint.afresh(tuple(mapping))
            )
            return bool(self.journal.answer(found) == value)
        return True
