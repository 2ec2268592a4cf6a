"""Opens the embedded store, and reads it."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from mssql_lineage.base.errors import StoreError
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import without_classes
from mssql_lineage.stores import filters
from mssql_lineage.stores.base import EVERYTHING, Feed, Record, Selection, Store, Writer
from mssql_lineage.stores.encoding import read_evidence_or_row, read_object, read_problems, read_usage
from mssql_lineage.stores.spelling import NAME_ROOT, PROCESS_ROOT
from mssql_lineage.stores.sqlite.format import FORMAT_VERSION, format_of, from_ticks, to_ticks, upgrade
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


def _narrowing(selection: Selection) -> tuple[str, list[object]]:
    """A condition on the objects or usages `x`, and its values."""
    tests: dict[str, object] = {"c.key GLOB ?": without_classes(selection.column)}
    of_tables = (
        "x.node IN (SELECT c.id FROM node t CROSS JOIN node c ON c.parent = t.id WHERE t.level = 4 AND {})"
    )
    if selection.tables is not None:
        tests[of_tables.format("t.key IN (SELECT value FROM json_each(?))")] = json.dumps(
            list(map(fold, selection.tables))
        )
    if selection.table != "*":
        tests[of_tables.format("t.key GLOB ?")] = without_classes(selection.table)
    if selection.process:
        tests[f"x.process = (SELECT id FROM node WHERE parent = {PROCESS_ROOT} AND key = ?)"] = fold(
            selection.process
        )
    if selection.feed:
        tests["x.feed = (SELECT id FROM feed WHERE key = ?)"] = fold(selection.feed)
    if selection.at is None:
        return " AND ".join([*tests, "x.until IS NULL"]), list(tests.values())
    held = "x.since <= ? AND (x.until IS NULL OR x.until > ?)"
    return " AND ".join([*tests, held]), [*tests.values(), to_ticks(selection.at), to_ticks(selection.at)]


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
                version = format_of(self._db, self.location)
                self._db.execute("PRAGMA cache_size = -131072")
                if not (version or create):
                    raise empty
                if version < FORMAT_VERSION:
                    self._upgrade(version)
        except StoreError:
            self.close()
            raise

    def _upgrade(self, version: int) -> None:
        """A store that may only be read is upgraded as a temporary copy."""
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                upgrade(self._db, self.location)
        except sqlite3.OperationalError as error:
            if not (version and error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN"))):
                raise
            original, self._db = self._db, sqlite3.connect("", isolation_level=None)
            with closing(original):
                original.backup(self._db)
            upgrade(self._db, self.location)
            self._db.execute("PRAGMA query_only = ON")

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
        query = """SELECT name, origin, flows, loaded, problems, failure, objects, usages, cataloged
                   FROM feed WHERE NOT removed"""
        return [
            Feed(
                name,
                origin,
                flows,
                from_ticks(loaded),
                read_problems(problems),
                failure,
                objects,
                usages,
                None if since is None else from_ticks(since),
            )
            for name, origin, flows, loaded, problems, failure, objects, usages, since in self._rows(query)
        ]

    def publications(self) -> list[datetime]:
        return sorted(from_ticks(time) for (time,) in self._rows("SELECT published FROM publication"))

    def is_empty(self) -> bool:
        return not any(self._rows("SELECT 1 FROM feed WHERE flows + objects + usages > 0"))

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
        return self._places(named, _IN_USE)

    def _places(self, named: str, test: str) -> list[Name]:
        return self._names(
            f"""SELECT y.name, d.name, h.name FROM {_DOWN_TO_SCHEMA} WHERE y.parent = {NAME_ROOT}
                AND ? IN ('', y.key, d.key, h.key)
                AND EXISTS (SELECT 1 FROM node t CROSS JOIN node c ON c.parent = t.id
                            WHERE t.parent = h.id AND {test})""",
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

    def matching(self, table: str, column: str) -> list[Name]:
        query = f"""SELECT {_TABLE_NAME}, c.name FROM node t CROSS JOIN node c ON c.parent = t.id
                    {_ABOVE_TABLE} WHERE t.level = 4 AND t.key GLOB ? AND c.key GLOB ? AND {_IN_USE}"""
        found = self._names(query, without_classes(table), without_classes(column))
        return filters.matching(found, table, column)

    def catalog_places(self, named: str) -> list[Name]:
        cataloged = " OR ".join(
            f"EXISTS (SELECT 1 FROM {table} x WHERE x.node = c.id AND x.until IS NULL)"
            for table in ("object", "usage")
        )
        return self._places(named, f"({cataloged})")

    def objects(self, selection: Selection = EVERYTHING) -> Iterator[CatalogObject]:
        rows = self._catalog("object", "kind, data_type, description, tags, details, file, line", selection)
        return filters.selected(((feed, read_object(name, row)) for feed, name, row in rows), selection)

    def usages(self, selection: Selection = EVERYTHING) -> Iterator[Usage]:
        rows = self._catalog("usage", "use, file, text, certain, line, last_run", selection)
        return filters.selected(((feed, read_usage(name, row)) for feed, name, row in rows), selection)

    def _catalog(
        self, table: str, columns: str, selection: Selection
    ) -> Iterator[tuple[str, Name, list[Any]]]:
        """The feed, the name and the rest of each row that may be selected."""
        where, values = _narrowing(selection)
        for feed, *row in self._rows(
            f"""SELECT e.name, {_TABLE_NAME}, c.name, coalesce(p.name, ''), {columns}
                FROM {table} x CROSS JOIN node c ON c.id = x.node CROSS JOIN node t ON t.id = c.parent
                {_ABOVE_TABLE} CROSS JOIN feed e ON e.id = x.feed
                LEFT JOIN node p ON p.id = x.process WHERE {where}""",
            *values,
        ):
            yield feed, Name(*row[:5]), row[5:]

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
            evidence, stated = read_evidence_or_row(row[8])
            flow = Flow(name(row[0], row[1]), name(row[2], row[3]), row[4], row[5], row[6], row[7], evidence)
            yield Record(flow, row[9], from_ticks(row[10]), row[11] and from_ticks(row[11]), stated)
