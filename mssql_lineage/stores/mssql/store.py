"""Opens the store in SQL Server, and reads it."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any
from unicodedata import normalize

from mssql_lineage.base.errors import StoreError
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.model.patterns import without_classes
from mssql_lineage.server.connection import Server, ServerFault
from mssql_lineage.server.install import FORMAT_VERSION, installed_format, run_scripts
from mssql_lineage.server.url import Address
from mssql_lineage.stores import filters
from mssql_lineage.stores.base import EVERYTHING, NEVER, Feed, Record, Selection, Store, Writer
from mssql_lineage.stores.encoding import read_evidence_or_row, read_object, read_problems, read_usage
from mssql_lineage.stores.mssql import statements
from mssql_lineage.stores.mssql.names import FirstSpellings
from mssql_lineage.stores.mssql.writer import MssqlWriter, sql_time

_END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)


def _sought(name: str) -> str:
    return normalize("NFC", name.replace("\xa0", " ").strip())


def _like(pattern: str) -> str:
    """LIKE's pattern for at least all that a glob fits. Folding may have made one letter two, as ß is ss."""
    return re.sub(r"ss|[^a-z0-9 _]", "%", without_classes(pattern))


class MssqlStore(Store):
    def __init__(self, address: Address) -> None:
        self.location = str(address)
        self.server = Server(address)
        self._spellings = FirstSpellings()
        try:
            self._format = installed_format(self.server)
            if not self._format:
                raise StoreError(f"{address} has no lineage tables that this login can see. Run `install`.")
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        self.server.close()

    def _upgrade(self) -> None:
        """Format 1 can be read as it is, so only a write upgrades it."""
        try:
            with self.server.transaction():
                self.server.run(statements.LOCK)
                run_scripts(self.server)
        except ServerFault as fault:
            raise StoreError(
                f"{self.location} has format {self._format}, and could not be upgraded. Nothing was changed. "
                f"Run `install` as the database's owner.\n{fault}"
            ) from fault
        self._format = FORMAT_VERSION

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        if self._format < FORMAT_VERSION:
            self._upgrade()
        with self.server.transaction():
            self.server.run(statements.LOCK)
            yield MssqlWriter(self.server)
        self._spellings = FirstSpellings()

    def feeds(self) -> list[Feed]:
        rows = self.server.rows
        catalogs = {
            name: (objects, usages, since.replace(tzinfo=UTC))
            for name, objects, usages, since in (rows(statements.CATALOGS) if self._format > 1 else ())
        }
        of_code = {name for (name,) in rows(statements.FEEDS_OF_CODE)}
        return [
            Feed(
                name,
                origin,
                flows,
                loaded.replace(tzinfo=UTC),
                read_problems(problems),
                failure,
                *catalogs.get(name, (0, 0, None if name in of_code else NEVER)),
            )
            for removed, name, origin, flows, loaded, problems, failure in rows(statements.FEEDS)
            if flows or not removed
        ]

    def publications(self) -> list[datetime]:
        return sorted(time.replace(tzinfo=UTC) for (time,) in self.server.rows(statements.PUBLICATION))

    def is_empty(self) -> bool:
        return not (
            self.server.rows(statements.ANY_FLOW) or any(each.objects + each.usages for each in self.feeds())
        )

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

    def matching(self, table: str, column: str) -> list[Name]:
        return filters.matching(self._names(statements.MATCHING, _like(table), _like(column)), table, column)

    def catalog_places(self, named: str) -> list[Name]:
        return filters.places(self._names(statements.CATALOG_PLACES), named) if self._format > 1 else []

    def objects(self, selection: Selection = EVERYTHING) -> Iterator[CatalogObject]:
        rows = self._catalog(statements.OBJECTS, selection)
        return filters.selected(((feed, read_object(name, row)) for feed, name, row in rows), selection)

    def usages(self, selection: Selection = EVERYTHING) -> Iterator[Usage]:
        rows = self._catalog(statements.USAGES, selection)
        return filters.selected(((feed, read_usage(name, row)) for feed, name, row in rows), selection)

    def _catalog(self, query: str, selection: Selection) -> Iterator[tuple[str, Name, list[Any]]]:
        """The feed, the name and the rest of each row that may be selected."""
        if self._format < FORMAT_VERSION:
            return
        tables = json.dumps(sorted(set(map(_sought, selection.tables or ()))))
        names = (
            _like(selection.table),
            _like(selection.column),
            _sought(selection.process),
            _sought(selection.feed),
        )
        for feed, *row in self.server.rows(query, tables, *names, sql_time(selection.at or _END_OF_TIME)):
            yield feed, self._spellings.of(Name(*row[:5])), row[5:]

    def _names(self, query: str, *values: object) -> list[Name]:
        return list({self._spellings.of(Name(*row)) for row in self.server.rows(query, *values)})

    def _records(self, query: str, *values: object) -> Iterator[Record]:
        return map(self._record, self.server.rows(query, *values))

    def _record(self, row: tuple[Any, ...]) -> Record:
        source, target = (self._spellings.of(Name(*parts)) for parts in (row[:5], row[5:10]))
        process, kind, transformation, notes, evidence, feed, since, until = row[10:]
        evidence, stated = read_evidence_or_row(evidence)
        flow = Flow(source, target, process, kind, transformation, notes, evidence)
        return Record(flow, feed, since.replace(tzinfo=UTC), until and until.replace(tzinfo=UTC), stated)
