"""Loads the feeds of lineage.toml, each whole or not at all, and removes feeds."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.base.errors import LineageError, StoreError, in_words
from mssql_lineage.base.files import read_text
from mssql_lineage.config.aliases import Aliases
from mssql_lineage.config.settings import FeedSettings, unknown, with_secrets
from mssql_lineage.feeds import loader
from mssql_lineage.feeds.loader import Loaded
from mssql_lineage.feeds.namesakes import told_apart
from mssql_lineage.feeds.unjoined import alias_hints, named_databases
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers import registry
from mssql_lineage.readers.options import ReadOptions, Shared
from mssql_lineage.stores.base import NEVER, Feed, Store


class Refreshed(NamedTuple):
    loaded: list[Loaded]
    #: Why each failed feed failed. It keeps its last good flows.
    failed: dict[str, str]


def _source(feed: FeedSettings) -> Path | str:
    if feed.server:
        # The settings refuse a password here.
        return f"the {feed.read or 'code'} of {feed.server}"
    return Path(feed.path).expanduser() if feed.path else feed.query_file or "a query"


def _read_query(name: str, feed: FeedSettings, options: ReadOptions) -> Reading:
    from mssql_lineage.readers.mappings import query

    sql, label = feed.query or read_text(Path(feed.query_file)), feed.query_file or f"the query of {name}"
    if feed.sqlite:
        return query.read_sqlite(Path(feed.sqlite).expanduser(), sql, label, options)
    return query.read_odbc(with_secrets(feed.connection), sql, label, options)


def _prepare(name: str, feed: FeedSettings, shared: Shared) -> Callable[[], Reading]:
    fillers = (feed.process.strip(), feed.system.strip(), feed.database.strip())
    options = ReadOptions(
        feed.format.lower(), *fillers, feed.headers, feed.variables, feed.expire_days, shared, feed.encoding
    )
    if feed.path:
        return registry.prepare(Path(feed.path).expanduser(), options)
    if feed.server:
        return registry.prepare_server(with_secrets(feed.server), feed.read, options)
    return partial(_read_query, name, feed, options)


def _is_code(feed: FeedSettings) -> bool:
    if feed.path:
        return registry.gives_definitions(Path(feed.path).expanduser(), feed.format)
    return bool(feed.server) and registry.for_server(feed.read).definitions == "gives"


class Readings:
    """Reads feeds. One that needs T-SQL definitions sees those of all the feeds."""

    def __init__(self, feeds: Mapping[str, FeedSettings], aliases: Aliases) -> None:
        self._feeds = feeds
        self._shared = Shared(aliases)
        self._prepared: dict[str, Callable[[], Reading] | LineageError | OSError] = {}

    def _ready(self, name: str) -> Callable[[], Reading] | LineageError | OSError:
        if name not in self._prepared:
            try:
                self._prepared[name] = _prepare(name, self._feeds[name], self._shared)
            except (LineageError, OSError) as error:
                self._prepared[name] = error
        return self._prepared[name]

    def read(self, name: str) -> Reading:
        feed, lacking = self._feeds[name], []
        if feed.server or (
            feed.path and registry.for_path(Path(feed.path).expanduser(), feed.format).definitions
        ):
            code = [each for each, settings in self._feeds.items() if _is_code(settings)]
            lacking = [each for each in code if isinstance(self._ready(each), Exception)]
        finish = self._ready(name)
        if isinstance(finish, Exception):
            raise finish
        reading = finish()
        reading.failed_feeds = lacking
        reading.remarks += [
            f"Read without the definitions of the feed '{each}', which failed." for each in lacking
        ]
        return self._shared.aliases.applied(reading)


def _note_failure(store: Store, name: str, source: Path | str, cause: str) -> None:
    with store.writing() as writer:
        known = (feed for feed in store.feeds() if fold(feed.name) == fold(name))
        origin = loader.origin_of(source, store) if isinstance(source, Path) else source
        writer.save_feed(next(known, Feed(name, origin, 0, NEVER, []))._replace(failure=cause))


def refresh(store: Store, feeds: Mapping[str, FeedSettings], readings: Readings, force: bool) -> Refreshed:
    result, named = Refreshed([], {}), []
    for name, feed in feeds.items():
        try:
            reading = readings.read(name)
            result.loaded.append(
                loader.load(store, reading, _source(feed), name, force, max_loss=feed.max_loss, hints=False)
            )
            named.append(named_databases(reading))
        except (LineageError, OSError) as error:
            result.failed[name] = cause = in_words(error)
            try:
                _note_failure(store, name, _source(feed), cause)
            except StoreError as second:
                result.failed[name] += f"\nThe store could not note this: {second}"
    # A later feed may have the database that a report reads.
    for loaded, databases in zip(result.loaded, named, strict=True):
        loaded.remarks.extend(alias_hints(databases, Reading(problems=loaded.problems), store))
    return result


def find_feed(store: Store, name: str) -> Feed:
    feeds = {fold(feed.name): feed for feed in store.feeds()}
    if fold(name) not in feeds:
        raise unknown("feed", name, sorted(feed.name for feed in feeds.values()))
    return feeds[fold(name)]


def remove_feed(store: Store, name: str) -> Feed:
    """Its flows end, and stay in the history."""
    with store.writing() as writer:
        feed = find_feed(store, name)
        now = datetime.now(UTC)
        writer.replace(feed.name, feed.origin, told_apart(Reading(), feed.name, store, writer, now), now)
        writer.save_feed(feed, removed=True)
    return feed
