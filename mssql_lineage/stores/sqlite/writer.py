"""Writes the embedded store."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import chain
from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores.base import PUBLICATION_DAYS, Change, Feed, Writer
from mssql_lineage.stores.diff import Diff, Row, diff_feed
from mssql_lineage.stores.encoding import write_problems
from mssql_lineage.stores.spelling import Part, Spellings
from mssql_lineage.stores.sqlite.format import INDEXES, to_ticks


class _Table(NamedTuple):
    """Its columns, in the order of a row of diff.py: before the bar, and after it."""

    name: str
    content: tuple[str, ...]
    place: tuple[str, ...]


_TABLES = (
    _Table("flow", ("source", "target", "process", "indirect", "transformation", "notes"), ("evidence",)),
    _Table(
        "object", ("node", "process", "kind", "data_type", "description", "tags", "details"), ("file", "line")
    ),
    _Table("usage", ("node", "process", "use", "file", "text", "certain"), ("line", "last_run")),
)


class SqliteWriter(Writer):
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def save_feed(self, feed: Feed, removed: bool = False) -> int:
        key = fold(feed.name)
        self._db.execute(
            """INSERT INTO feed (key, name, origin, loaded, problems, failure, removed)
               VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
               SET (name, origin, loaded, problems, failure, removed) = (excluded.name, excluded.origin,
                   excluded.loaded, excluded.problems, excluded.failure, excluded.removed)""",
            (
                key,
                feed.name,
                feed.origin,
                to_ticks(feed.loaded),
                write_problems(feed.problems),
                feed.failure,
                removed,
            ),
        )
        return int(self._db.execute("SELECT id FROM feed WHERE key = ?", (key,)).fetchone()[0])

    def note_publication(self, time: datetime) -> None:
        # Row 1 is always the last, for those who read only that.
        self._db.execute("INSERT INTO publication (published) SELECT published FROM publication WHERE id = 1")
        kept = to_ticks(time - timedelta(PUBLICATION_DAYS)), to_ticks(time)
        self._db.execute("DELETE FROM publication WHERE published < ? OR published >= ?", kept)
        self._db.execute("REPLACE INTO publication VALUES (1, ?)", (to_ticks(time),))

    def replace(self, feed: str, origin: str, reading: Reading, now: datetime) -> Change:
        number, ticks = self.save_feed(Feed(feed, origin, 0, now, reading.problems)), to_ticks(now)
        spellings = Spellings(number, self._last_id("node"), self._children)
        diffs = diff_feed(reading, spellings, [self._stored(table, number) for table in _TABLES])
        self._save_names(spellings)
        for table, diff in zip(_TABLES, diffs, strict=True):
            self._apply(table, diff, number, ticks)
        flows = diffs.flows
        if spellings.respelled or flows.ended or flows.revised or flows.added:
            self._db.execute("UPDATE revision SET token = hex(randomblob(16))")
        self._db.execute(
            """UPDATE feed SET flows = ?, objects = ?, usages = ?, cataloged = coalesce(cataloged, ?)
               WHERE id = ?""",
            (*(diff.total for diff in diffs), ticks, number),
        )
        return Change(flows.total, len(flows.added), len(flows.ended))

    def _last_id(self, table: str) -> int:
        return int(self._db.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0])

    def _children(self, parent: int) -> Iterator[Part]:
        query = "SELECT id, parent, level, key, name, declared, spelled_by FROM node WHERE parent = ?"
        return map(Part._make, self._db.execute(query, (parent,)))

    def _stored(self, table: _Table, feed: int) -> Iterator[Row]:
        columns = ", ".join(table.content + table.place)
        return self._db.execute(
            f"SELECT id, {columns} FROM {table.name} WHERE feed = ? AND until IS NULL", (feed,)
        )

    def _apply(self, table: _Table, diff: Diff, feed: int, ticks: int) -> None:
        self._db.executemany(f"UPDATE {table.name} SET until = {ticks} WHERE id = ?", zip(diff.ended))
        changes = ", ".join(f"{column} = ?{at}" for at, column in enumerate(table.place, 2))
        self._db.executemany(f"UPDATE {table.name} SET {changes} WHERE id = ?1", diff.revised)
        marks = "?, " * len(table.content + table.place)
        self._insert(table.name, f"(NULL, {marks}{feed}, {ticks}, NULL)", diff.added)

    def _save_names(self, spellings: Spellings) -> None:
        self._insert("node", "(?, ?, ?, ?, ?, ?, ?)", spellings.added)
        self._db.executemany(
            "UPDATE node SET name = ?, declared = ?, spelled_by = ? WHERE id = ?",
            ((part.spelling, part.declared, part.feed, part.id) for part in spellings.respelled),
        )

    def _insert(self, table: str, row: str, rows: Sequence[Row]) -> None:
        """Many rows to a statement. Indexes are quicker built afresh when the table more than doubles."""
        doubles = len(rows) > max(self._last_id(table), 10_000)
        rebuilt = [name for name in INDEXES if doubles and name.startswith(f"{table}_")]
        for name in rebuilt:
            self._db.execute(f"DROP INDEX {name}")
        for start in range(0, len(rows), 100):
            batch = rows[start : start + 100]
            self._db.execute(f"INSERT INTO {table} VALUES {','.join([row] * len(batch))}", [*chain(*batch)])
        for name in rebuilt:
            self._db.execute(INDEXES[name])
