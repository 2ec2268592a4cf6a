"""Loads the feeds of lineage.toml, each whole or not at all, and removes feeds."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from mssql_lineage import loading, readers
from mssql_lineage.aliases import Aliases
from mssql_lineage.config import FeedSettings, unknown, with_secrets
from mssql_lineage.errors import LineageError, StoreError
from mssql_lineage.files import read_text
from mssql_lineage.loading import Loaded
from mssql_lineage.model import Reading, fold
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.stores.base import NEVER, Feed, Store


class Refreshed(NamedTuple):
    loaded: list[Loaded]
    #: Why each failed feed failed. It keeps its last good flows.
    failed: dict[str, str]


def _source(feed: FeedSettings) -> Path | str:
    return Path(feed.path).expanduser() if feed.path else feed.query_file or "a query"


def read_feed(name: str, feed: FeedSettings, aliases: Aliases) -> Reading:
    fillers = (feed.process.strip(), feed.system.strip(), feed.database.strip())
    options = ReadOptions(feed.format.lower(), *fillers, feed.headers)
    if feed.path:
        return aliases.applied(readers.read(Path(feed.path).expanduser(), options))
    from mssql_lineage.readers import query

    sql, label = feed.query or read_text(Path(feed.query_file)), feed.query_file or f"the query of {name}"
    if feed.sqlite:
        return aliases.applied(query.read_sqlite(Path(feed.sqlite).expanduser(), sql, label, options))
    return aliases.applied(query.read_odbc(with_secrets(feed.connection), sql, label, options))


def _note_failure(store: Store, name: str, source: Path | str, cause: str) -> None:
    with store.writing():
        known = (feed for feed in store.feeds() if fold(feed.name) == fold(name))
        origin = loading.origin_of(source, store) if isinstance(source, Path) else source
        store.save_feed(next(known, Feed(name, origin, 0, NEVER, []))._replace(failure=cause))


def refresh(store: Store, feeds: Mapping[str, FeedSettings], aliases: Aliases, force: bool) -> Refreshed:
    result = Refreshed([], {})
    for name, feed in feeds.items():
        try:
            reading = read_feed(name, feed, aliases)
            result.loaded.append(loading.load(store, reading, _source(feed), name, force))
        except (LineageError, OSError) as error:
            result.failed[name] = str(error)
            try:
                _note_failure(store, name, _source(feed), str(error))
            except StoreError as second:
                result.failed[name] += f"\nThe store could not note this: {second}"
    return result


def find_feed(store: Store, name: str) -> Feed:
    feeds = {fold(feed.name): feed for feed in store.feeds()}
    if fold(name) not in feeds:
        raise unknown("feed", name, sorted(feed.name for feed in feeds.values()))
    return feeds[fold(name)]


def remove_feed(store: Store, name: str) -> Feed:
    """Its flows end, and stay in the history."""
    with store.writing():
        feed = find_feed(store, name)
        store.replace(feed.name, feed.origin, Reading(), datetime.now(UTC))
        store.save_feed(feed, removed=True)
    return feed
