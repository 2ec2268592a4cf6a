"""The layout of the embedded store's file, and the checks that a file is one."""

import sqlite3
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from mssql_lineage.base.errors import StoreError

APPLICATION_ID = 0x4C494E45  # "LINE"
FORMAT_VERSION = 2


#: A row of `node` is a `Part` of spelling.py.
_FORMAT_1 = (
    """CREATE TABLE feed (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, origin TEXT NOT NULL,
        loaded INTEGER NOT NULL, problems TEXT NOT NULL, failure TEXT NOT NULL, removed INTEGER NOT NULL,
        flows INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE node (
        id INTEGER PRIMARY KEY, parent INTEGER NOT NULL, level INTEGER NOT NULL, key TEXT NOT NULL,
        name TEXT NOT NULL, declared INTEGER NOT NULL, spelled_by INTEGER NOT NULL)""",
    """CREATE TABLE flow (
        id INTEGER PRIMARY KEY, source INTEGER NOT NULL, target INTEGER NOT NULL, process INTEGER NOT NULL,
        indirect INTEGER NOT NULL, transformation TEXT NOT NULL, notes TEXT NOT NULL, evidence TEXT NOT NULL,
        feed INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER)""",
    "CREATE TABLE publication (id INTEGER PRIMARY KEY, published INTEGER NOT NULL)",
    "CREATE TABLE revision (token TEXT NOT NULL)",
    "INSERT INTO revision VALUES ('')",
)
#: What turns format 1 into 2. diff.py says what the rows hold.
_FORMAT_2 = (
    """CREATE TABLE object (
        id INTEGER PRIMARY KEY, node INTEGER NOT NULL, process INTEGER NOT NULL, kind TEXT NOT NULL,
        data_type TEXT NOT NULL, description TEXT NOT NULL, tags TEXT NOT NULL, details TEXT NOT NULL,
        file TEXT NOT NULL, line INTEGER NOT NULL, feed INTEGER NOT NULL, since INTEGER NOT NULL,
        until INTEGER)""",
    """CREATE TABLE usage (
        id INTEGER PRIMARY KEY, node INTEGER NOT NULL, process INTEGER NOT NULL, use TEXT NOT NULL,
        file TEXT NOT NULL, text TEXT NOT NULL, certain INTEGER NOT NULL, line INTEGER NOT NULL,
        last_run TEXT NOT NULL, feed INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER)""",
    "ALTER TABLE feed ADD COLUMN objects INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE feed ADD COLUMN usages INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE feed ADD COLUMN cataloged INTEGER DEFAULT 0",
    # Only flows that were read from code or from a run have evidence.
    "UPDATE feed SET cataloged = NULL WHERE id IN (SELECT feed FROM flow WHERE evidence <> '')",
)
_INDEXED = {"flow": "source target process feed", "object": "node process feed", "usage": "node process feed"}
INDEXES = {
    "node_child": "CREATE UNIQUE INDEX IF NOT EXISTS node_child ON node (parent, key)",
    "node_table": "CREATE INDEX IF NOT EXISTS node_table ON node (key) WHERE level = 4",
    **{
        f"{table}_{column}": f"CREATE INDEX IF NOT EXISTS {table}_{column} ON {table} ({column})"
        for table, columns in _INDEXED.items()
        for column in columns.split()
    },
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


def format_of(db: sqlite3.Connection, location: str) -> int:
    """0 if the file has nothing in it yet. Refuses all but that and a store that we can read."""
    application, version, objects = db.execute(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
           FROM pragma_application_id, pragma_user_version"""
    ).fetchone()
    if (application, version, objects) == (0, 0, 0):
        return 0
    if application != APPLICATION_ID:
        raise StoreError(f"{location} is a SQLite database, but not a lineage store. Name another store.")
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{location} has format {version}, and this release reads up to format {FORMAT_VERSION}. "
            "Upgrade mssql-lineage."
        )
    return int(version)


def upgrade(db: sqlite3.Connection, location: str) -> None:
    """Bring a blank file or an older store to our format. Call it inside a transaction."""
    for statements in (_FORMAT_1, _FORMAT_2)[format_of(db, location) :]:
        for statement in statements:
            db.execute(statement)
    for statement in INDEXES.values():
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def to_ticks(time: datetime) -> int:
    """Times are stored as microseconds since 1970, UTC."""
    return (time - _EPOCH) // _TICK


@lru_cache(maxsize=1024)
def from_ticks(ticks: int) -> datetime:
    return _EPOCH + ticks * _TICK
