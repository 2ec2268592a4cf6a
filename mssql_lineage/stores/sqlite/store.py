"""Opens the embedded store, and reads it."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from mssql_lineage.base.errors import StoreError
from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.stores.base import Feed, Record, Store, Writer
from mssql_lineage.stores.encoding import read_evidence, read_problems
from mssql_lineage.stores.spelling import NAME_ROOT, PROCESS_ROOT
from mssql_lineage.stores.sqlite.format import create_tables, from_ticks, is_blank, to_ticks
from mssql_lineage.stores.sqlite.writer import SqliteWriter

_WAIT_FOR_WRITER_SECONDS = 600
_CURRENT = "f.until IS NULL"
_IN_USE = f"""(EXISTS (SELECT 1 FROM flow f WHERE f.source = c.id AND {_CURRENT})
            OR EXISTS (SELECT 1 FROM flow f WHERE f.target = c.id AND {_CURRENT}))"""
_ABOVE_SCHEMA = "CROSS JOIN node d ON d.id = h.parent CROSS JOIN node y ON y.id = d.parent"
_ABOVE_TABLE = f"CROSS JOIN node h ON h.id = t.parent {_ABOVE_SCHEMA}"
_TABLE_NAME = "y.name, d.name, h.name, t.name"
# CROSS JOIN fixes SQLite's join order, so that each query starts from its narrowest index.
_DOWN_TO_SCHEMA = "node y CROSS JOIN node d ON d.parent = y.id CROSS JOIN node h ON h.parent = d.id"


class SqliteStore(Store):
    def __init__(self, path: Path, create: bool = False) -> None:
        self.location = str(path)
        empty = StoreError(f"The store {path} is empty. Fill it with `load FILE`, or try `demo`.")
        if path.is_dir():
            raise StoreError(f"The store {path} is a folder. Name a file, such as {path / 'lineage.db'}.")
        # SQLite takes a file of one byte for an empty database, and would write over it.
        if path.is_file() and path.stat().st_size == 1:
            raise StoreError(f"{path} is not a lineage store. Name another store.")
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        elif not path.exists():
            raise StoreError(
                f"The store {path} is empty: it does not exist. Fill it with `load FILE`, or try `demo`."
            )
        with self._explained():
            self._db = sqlite3.connect(path, timeout=_WAIT_FOR_WRITER_SECONDS, isolation_level=None)
        try:
            with self._explained():
                blank = is_blank(self._db, self.location)
                self._db.execute("PRAGMA cache_size = -131072")
            if blank and not create:
                raise empty
            if blank:
                with self.writing():
                    if is_blank(self._db, self.location):
                        create_tables(self._db)
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_NOTADB:
                raise StoreError(f"{self.location} is not a lineage store. Name another store.") from error
            raise StoreError(f"Cannot use the store {self.location}: {error}.") from error

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        with self._explained():
            # Not `yield from`, which would close the cursor again after its connection has gone.
            for row in self._db.execute(query, values):  # noqa: UP028
                yield row

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield SqliteWriter(self._db)

    def feeds(self) -> list[Feed]:
        return [
            Feed(name, origin, flows, from_ticks(loaded), read_problems(problems), failure)
            for name, origin, flows, loaded, problems, failure in self._rows(
                "SELECT name, origin, flows, loaded, problems, failure FROM feed WHERE NOT removed"
            )
        ]

    def last_publication(self) -> datetime | None:
        return next((from_ticks(time) for (time,) in self._rows("SELECT published FROM publication")), None)

    def is_empty(self) -> bool:
        return not any(self._rows("SELECT 1 FROM feed WHERE flows > 0"))

    def revision(self) -> str:
        return str(next(self._rows("SELECT token FROM revision"))[0])

    def records(self, feed: str = "", process: str = "") -> Iterator[Record]:
        tests, values = [_CURRENT], []
        if feed:
            tests.append("f.feed = (SELECT id FROM feed WHERE key = ?)")
            values.append(fold(feed))
        if process:
            tests.append(f"f.process = (SELECT id FROM node WHERE parent = {PROCESS_ROOT} AND key = ?)")
            values.append(fold(process))
        return self._records(" AND ".join(tests), *values)

    def history(self, since: datetime) -> Iterator[Record]:
        return self._records("coalesce(f.until, f.since) > ?", to_ticks(since))

    def touching(self, tables: Collection[Name], direction: Direction) -> Iterator[Record]:
        end = "source" if direction == "down" else "target"
        ids = [node for table in tables for node in self._table_id(table)]
        columns = "SELECT c.id FROM json_each(?) j CROSS JOIN node c ON c.parent = j.value"
        return self._records(f"f.{end} IN ({columns}) AND {_CURRENT}", json.dumps(ids))

    def places(self, named: str = "") -> list[Name]:
        return self._names(
            f"""SELECT y.name, d.name, h.name FROM {_DOWN_TO_SCHEMA} WHERE y.parent = {NAME_ROOT}
                AND ? IN ('', y.key, d.key, h.key)
                AND EXISTS (SELECT 1 FROM node t CROSS JOIN node c ON c.parent = t.id
                            WHERE t.parent = h.id AND {_IN_USE})""",
            fold(named),
        )

    def tables(self, named: str = "") -> list[Name]:
        query = f"""SELECT {_TABLE_NAME} FROM node t {_ABOVE_TABLE} WHERE t.level = 4
                    AND EXISTS (SELECT 1 FROM node c WHERE c.parent = t.id AND {_IN_USE})"""
        return self._names(f"{query} AND t.key = ?", fold(named)) if named else self._names(query)

    def columns(self, named: str, table: str = "") -> list[Name]:
        query = f"""SELECT {_TABLE_NAME}, c.name FROM node t CROSS JOIN node c ON c.parent = t.id
                    {_ABOVE_TABLE} WHERE t.level = 4 AND c.key = ? AND {_IN_USE}"""
        if table:
            return self._names(f"{query} AND t.key = ?", fold(named), fold(table))
        return self._names(query, fold(named))

    def _names(self, query: str, *values: object) -> list[Name]:
        return [Name(*row) for row in self._rows(query, *values)]

    def _table_id(self, table: Name) -> list[int]:
        query = f"""SELECT t.id FROM {_DOWN_TO_SCHEMA} CROSS JOIN node t ON t.parent = h.id
                    WHERE y.parent = {NAME_ROOT} AND y.key = ? AND d.key = ? AND h.key = ? AND t.key = ?"""
        return [node for (node,) in self._rows(query, *table.key[:4])]

    def _records(self, where: str, *values: object) -> Iterator[Record]:
        tables: dict[int, tuple[str, str, str, str]] = {}

        def name(table: int, column: str) -> Name:
            if table not in tables:
                query = f"SELECT {_TABLE_NAME} FROM node t {_ABOVE_TABLE} WHERE t.id = ?"
                (tables[table],) = self._rows(query, table)
            return Name(*tables[table], column)

        for row in self._rows(
            f"""SELECT s.parent, s.name, t.parent, t.name, p.name, iif(f.indirect, 'indirect', 'direct'),
                       f.transformation, f.notes, f.evidence, e.name, f.since, f.until
                FROM flow f CROSS JOIN node s ON s.id = f.source CROSS JOIN node t ON t.id = f.target
                CROSS JOIN node p ON p.id = f.process CROSS JOIN feed e ON e.id = f.feed WHERE {where}""",
            *values,
        ):
            flow = Flow(
                name(row[0], row[1]),
                name(row[2], row[3]),
                row[4],
                row[5],
                row[6],
                row[7],
                read_evidence(row[8]),
            )
            yield Record(flow, row[9], from_ticks(row[10]), row[11] and from_ticks(row[11]))
