"""A store as it was at a time. It can only be read."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from functools import cached_property
from itertools import chain

from mssql_lineage.base.errors import StoreError
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Direction
from mssql_lineage.model.names import Name
from mssql_lineage.stores import filters
from mssql_lineage.stores.base import EVERYTHING, Feed, Record, Selection, Store, Writer


class PastStore(Store):
    def __init__(self, store: Store, time: datetime) -> None:
        self._store, self._time = store, time
        self.location = f"{store.location} as of {time:%Y-%m-%d %H:%M:%S} UTC"
        self._ended = [record for record in store.history(time) if record.until and record.since <= time]

    def close(self) -> None:
        self._store.close()

    def writing(self) -> AbstractContextManager[Writer]:
        raise StoreError(f"{self.location} is the past, and cannot be changed.")

    def publications(self) -> list[datetime]:
        return self._store.publications()

    def feeds(self) -> list[Feed]:
        return list(map(self._feed_then, self._store.feeds()))

    def _feed_then(self, feed: Feed) -> Feed:
        """Only the last load's problems are kept, so a feed loaded since then has none here."""
        if feed.cataloged and feed.cataloged > self._time:
            feed = feed._replace(objects=0, usages=0, cataloged=None)
        return feed if feed.loaded <= self._time else feed._replace(problems=[])

    def is_empty(self) -> bool:
        return next(chain(self.records(), self.objects(), self.usages()), None) is None

    def _then(self, current: Iterable[Record], ended: Iterable[Record]) -> Iterator[Record]:
        return chain(ended, (record for record in current if record.since <= self._time))

    def records(self, feed: str = "", process: str = "") -> Iterator[Record]:
        return self._then(self._store.records(feed, process), filters.records(self._ended, feed, process))

    def history(self, since: datetime) -> Iterator[Record]:
        for record in self._store.history(since):
            until = record.until if record.until and record.until <= self._time else None
            if since < (until or record.since) <= self._time:
                yield record._replace(until=until)

    def touching(self, tables: Collection[Name], direction: Direction) -> Iterator[Record]:
        return self._then(
            self._store.touching(tables, direction), filters.touching(self._ended, tables, direction)
        )

    @cached_property
    def _names(self) -> set[Name]:
        return {name for record in self.records() for name in record.flow[:2]}

    def places(self, named: str = "") -> list[Name]:
        return filters.places(self._names, named)

    def tables(self, named: str = "") -> list[Name]:
        return filters.tables(self._names, named)

    def columns(self, named: str, table: str = "") -> list[Name]:
        return filters.columns(self._names, named, table)

    def matching(self, table: str, column: str) -> list[Name]:
        return filters.matching(self._names, table, column)

    def objects(self, selection: Selection = EVERYTHING) -> Iterator[CatalogObject]:
        return self._store.objects(selection._replace(at=self._time))

    def usages(self, selection: Selection = EVERYTHING) -> Iterator[Usage]:
        return self._store.usages(selection._replace(at=self._time))

    def catalog_places(self, named: str) -> list[Name]:
        return filters.places(
            {each.name for each in self.objects()} | {each.name for each in self.usages()}, named
        )
