"""Writes the embedded store."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, islice

from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores.base import Change, Feed, Writer
from mssql_lineage.stores.diff import StoredFlow, diff_flows
from mssql_lineage.stores.encoding import write_evidence, write_problems
from mssql_lineage.stores.spelling import Part, Spellings
from mssql_lineage.stores.sqlite.format import INDEXES, to_ticks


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
        self._db.execute("REPLACE INTO publication VALUES (1, ?)", (to_ticks(time),))

    def replace(self, feed: str, origin: str, reading: Reading, now: datetime) -> Change:
        number, ticks = self.save_feed(Feed(feed, origin, 0, now, reading.problems)), to_ticks(now)
        spellings = Spellings(number, self._last_id("node"), self._children)
        spellings.declare(reading.declared)
        diff = diff_flows(self._flows_of(number), reading.flows, spellings)
        self._save_names(spellings)
        self._db.executemany(f"UPDATE flow SET until = {ticks} WHERE id = ?", zip(diff.ended))
        self._db.executemany("UPDATE flow SET evidence = ?2 WHERE id = ?1", diff.revised)
        rows = (
            (*identity, flow.transformation, flow.notes, write_evidence(flow.evidence))
            for identity, flow in diff.added.items()
        )
        self._insert("flow", f"(NULL, ?, ?, ?, ?, ?, ?, ?, {number}, {ticks}, NULL)", rows, len(diff.added))
        if spellings.respelled or diff.ended or diff.revised or diff.added:
            self._db.execute("UPDATE revision SET token = hex(randomblob(16))")
        self._db.execute("UPDATE feed SET flows = ? WHERE id = ?", (diff.total, number))
        return Change(diff.total, len(diff.added), len(diff.ended))

    def _last_id(self, table: str) -> int:
        return int(self._db.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0])

    def _children(self, parent: int) -> Iterator[Part]:
        query = "SELECT id, parent, level, key, name, declared, spelled_by FROM node WHERE parent = ?"
        return map(Part._make, self._db.execute(query, (parent,)))

    def _flows_of(self, feed: int) -> Iterator[StoredFlow]:
        for number, source, target, process, indirect, transformation, notes, evidence in self._db.execute(
            """SELECT id, source, target, process, indirect, transformation, notes, evidence
               FROM flow WHERE feed = ? AND until IS NULL""",
            (feed,),
        ):
            yield StoredFlow(number, (source, target, process, indirect), transformation, notes, evidence)

    def _save_names(self, spellings: Spellings) -> None:
        self._insert("node", "(?, ?, ?, ?, ?, ?, ?)", spellings.added, len(spellings.added))
        self._db.executemany(
            "UPDATE node SET name = ?, declared = ?, spelled_by = ? WHERE id = ?",
            ((part.spelling, part.declared, part.feed, part.id) for part in spellings.respelled),
        )

    def _insert(self, table: str, row: str, rows: Iterable[Iterable[object]], count: int) -> None:
        """Many rows to a statement. Indexes are quicker built afresh when the table more than doubles."""
        doubles = count > max(self._last_id(table), 10_000)
        rebuilt = [name for name in INDEXES if doubles and name.startswith(f"{table}_")]
        for name in rebuilt:
            self._db.execute(f"DROP INDEX {name}")
        rows = iter(rows)
        while batch := list(islice(rows, 100)):
            self._db.execute(f"INSERT INTO {table} VALUES {','.join([row] * len(batch))}", [*chain(*batch)])
        for name in rebuilt:
            self._db.execute(INDEXES[name])
