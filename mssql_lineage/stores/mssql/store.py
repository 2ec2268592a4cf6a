"""Opens the store in SQL Server, and reads it."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any
from unicodedata import normalize

from mssql_lineage.base.errors import StoreError
from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.server.connection import Server
from mssql_lineage.server.install import is_installed
from mssql_lineage.server.url import Address
from mssql_lineage.stores import filters
from mssql_lineage.stores.base import Feed, Record, Store, Writer
from mssql_lineage.stores.encoding import read_evidence, read_problems
from mssql_lineage.stores.mssql import statements
from mssql_lineage.stores.mssql.names import FirstSpellings
from mssql_lineage.stores.mssql.writer import MssqlWriter, sql_time


def _sought(name: str) -> str:
    return normalize("NFC", name.replace("\xa0", " ").strip())


class MssqlStore(Store):
    def __init__(self, address: Address) -> None:
        self.location = str(address)
        self.server = Server(address)
        self._spellings = FirstSpellings()
        try:
            if not is_installed(self.server):
                raise StoreError(f"{address} has no lineage tables that this login can see. Run `install`.")
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        self.server.close()

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        with self.server.transaction():
            self.server.run(statements.LOCK)
            yield MssqlWriter(self.server)
        self._spellings = FirstSpellings()

    def feeds(self) -> list[Feed]:
        return [
            Feed(name, origin, flows, loaded.replace(tzinfo=UTC), read_problems(problems), failure)
            for removed, name, origin, flows, loaded, problems, failure in self.server.rows(statements.FEEDS)
            if flows or not removed
        ]

    def last_publication(self) -> datetime | None:
        return next((time.replace(tzinfo=UTC) for (time,) in self.server.rows(statements.PUBLICATION)), None)

    def is_empty(self) -> bool:
        return not self.server.rows(statements.ANY_FLOW)

    def records(self, feed: str = "", process: str = "") -> Iterator[Record]:
        if not (feed or process):
            return self._records(statements.RECORDS)
        query = statements.RECORDS_OF_FEED if feed else statements.RECORDS_OF_PROCESS
        return filters.records(self._records(query, _sought(feed or process)), feed, process)

    def history(self, since: datetime) -> Iterator[Record]:
        return self._records(statements.HISTORY, sql_time(since))

    def touching(self, tables: Collection[Name], direction: Direction) -> Iterator[Record]:
        query = statements.RECORDS_DOWN if direction == "down" else statements.RECORDS_UP
        names = json.dumps(sorted({_sought(table.table) for table in tables}))
        return filters.touching(self._records(query, names), tables, direction)

    def places(self, named: str = "") -> list[Name]:
        return filters.places(self._names(statements.PLACES), named)

    def tables(self, named: str = "") -> list[Name]:
        if not named:
            return self._names(statements.TABLES)
        return filters.tables(self._names(statements.TABLES_NAMED, _sought(named)), named)

    def columns(self, named: str, table: str = "") -> list[Name]:
        return filters.columns(self._names(statements.COLUMNS_NAMED, _sought(named)), named, table)

    def _names(self, query: str, *values: object) -> list[Name]:
        return list({self._spellings.of(Name(*row)) for row in self.server.rows(query, *values)})

    def _records(self, query: str, *values: object) -> Iterator[Record]:
        return map(self._record, self.server.rows(query, *values))

    def _record(self, row: tuple[Any, ...]) -> Record:
        source, target = (self._spellings.of(Name(*parts)) for parts in (row[:5], row[5:10]))
        process, kind, transformation, notes, evidence, feed, since, until = row[10:]
        flow = Flow(source, target, process, kind, transformation, notes, read_evidence(evidence))
        return Record(flow, feed, since.replace(tzinfo=UTC), until and until.replace(tzinfo=UTC))
