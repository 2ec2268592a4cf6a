"""The store in SQL Server's graph tables."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any
from unicodedata import normalize

from mssql_lineage.base.errors import StoreError
from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.server import statements
from mssql_lineage.server.connection import Server
from mssql_lineage.server.install import is_installed
from mssql_lineage.server.url import Address
from mssql_lineage.stores.base import Change, Feed, Record, Store
from mssql_lineage.stores.encoding import read_evidence, read_problems
from mssql_lineage.stores.mssql.plan import Entity, Spellings, plan_entities, plan_flows

_BATCH_ROWS = 5000


def _time(time: datetime) -> str:
    return time.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")


def _sought(name: str) -> str:
    return normalize("NFC", name.replace("\xa0", " ").strip())


def _batches(rows: Sequence[object]) -> Iterator[str]:
    """One JSON parameter is a whole batch: a call takes 2,100 parameters at most."""
    for start in range(0, len(rows), _BATCH_ROWS):
        yield json.dumps(rows[start : start + _BATCH_ROWS], separators=(",", ":"))


class MssqlStore(Store):
    def __init__(self, address: Address) -> None:
        self.location = str(address)
        self.server = Server(address)
        # Rows inserted by hand may spell one name in several ways.
        self._spellings = Spellings()
        try:
            if not is_installed(self.server):
                raise StoreError(f"{address} has no lineage tables that this login can see. Run `install`.")
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        self.server.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.server.transaction():
            self.server.run(statements.LOCK)
            yield

    def save_feed(self, feed: Feed, removed: bool = False) -> int:
        known = {fold(row[2]): row[0] for row in self.server.rows(statements.FEEDS)}
        number: int = known.get(fold(feed.name), max(known.values(), default=1) + 1)
        texts = (feed.name, feed.origin, _time(feed.loaded), json.dumps(feed.problems), feed.failure)
        self.server.run(statements.SAVE_FEED, number, *texts, removed)
        return number

    def replace(self, feed: str, origin: str, reading: Reading, now: datetime) -> Change:
        number = self.save_feed(Feed(feed, origin, 0, now, reading.problems))
        entities = self._entities(after=0)
        for batch in _batches(plan_entities(entities, reading, number)):
            self.server.run(statements.SAVE_ENTITIES, batch)
        entities += self._entities(after=entities[-1].id if entities else 0)
        processes = [name for (name,) in self.server.rows(statements.OTHER_PROCESSES, number)]
        stored = self.server.rows(statements.FLOWS_OF_FEED, number)
        total, *lists = plan_flows(stored, reading.flows, entities, processes)
        for position, rows in enumerate(lists):
            for batch in _batches(rows):
                arguments = [batch if other == position else "[]" for other in range(len(lists))]
                self.server.run(statements.SAVE_FLOWS, number, _time(now), *arguments)
        self._spellings = Spellings()
        return Change(total, added=len(lists[2]), removed=len(lists[0]))

    def _entities(self, after: int) -> list[Entity]:
        return [Entity(*row) for row in self.server.rows(statements.ENTITIES, after)]

    def feeds(self) -> list[Feed]:
        return [
            Feed(name, origin, flows, loaded.replace(tzinfo=UTC), read_problems(problems), failure)
            for _, removed, name, origin, flows, loaded, problems, failure in self.server.rows(
                statements.FEEDS
            )
            if flows or not removed
        ]

    def note_publication(self, time: datetime) -> None:
        self.server.run(statements.SAVE_PUBLICATION, _time(time))

    def last_publication(self) -> datetime | None:
        return next((time.replace(tzinfo=UTC) for (time,) in self.server.rows(statements.PUBLICATION)), None)

    def is_empty(self) -> bool:
        return not self.server.rows(statements.ANY_FLOW)

    def records(self, feed: str = "", process: str = "") -> Iterator[Record]:
        if not (feed or process):
            return self._records(statements.RECORDS)
        query = statements.RECORDS_OF_FEED if feed else statements.RECORDS_OF_PROCESS
        return (
            record
            for record in self._records(query, _sought(feed or process))
            if fold(feed) in ("", fold(record.feed)) and fold(process) in ("", fold(record.flow.process))
        )

    def history(self, since: datetime) -> Iterator[Record]:
        return self._records(statements.HISTORY, _time(since))

    def touching(self, tables: Collection[Name], direction: Direction) -> Iterator[Record]:
        query = statements.RECORDS_DOWN if direction == "down" else statements.RECORDS_UP
        wanted = {table.key for table in tables}
        names = json.dumps(sorted({_sought(table.table) for table in tables}))
        found = self._records(query, names)
        return (record for record in found if record.flow.ends(direction)[0].whole_table.key in wanted)

    def places(self, named: str = "") -> list[Name]:
        return [place for place in self._names(statements.PLACES) if not named or fold(named) in place.key]

    def tables(self, named: str = "") -> list[Name]:
        if not named:
            return self._names(statements.TABLES)
        found = self._names(statements.TABLES_NAMED, _sought(named))
        return [name for name in found if fold(name.table) == fold(named)]

    def columns(self, named: str, table: str = "") -> list[Name]:
        found = self._names(statements.COLUMNS_NAMED, _sought(named))
        return [n for n in found if fold(n.column) == fold(named) and fold(table) in ("", fold(n.table))]

    def _names(self, query: str, *values: object) -> list[Name]:
        return list({self._spellings.first(Name(*row)) for row in self.server.rows(query, *values)})

    def _records(self, query: str, *values: object) -> Iterator[Record]:
        return map(self._record, self.server.rows(query, *values))

    def _record(self, row: tuple[Any, ...]) -> Record:
        source, target = (self._spellings.first(Name(*parts)) for parts in (row[:5], row[5:10]))
        process, kind, transformation, notes, evidence, feed, since, until = row[10:]
        flow = Flow(source, target, process, kind, transformation, notes, read_evidence(evidence))
        return Record(flow, feed, since.replace(tzinfo=UTC), until and until.replace(tzinfo=UTC))
