"""The layout of the embedded store's file, and the checks that a file is one."""

import sqlite3
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from mssql_lineage.base.errors import StoreError

APPLICATION_ID = 0x4C494E45  # "LINE"
FORMAT_VERSION = 1


#: A row of `node` is a `Part` of spelling.py.
_TABLES = (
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
INDEXES = {
    "node_child": "CREATE UNIQUE INDEX node_child ON node (parent, key)",
    "node_table": "CREATE INDEX node_table ON node (key) WHERE level = 4",
    **{
        f"flow_{on}": f"CREATE INDEX flow_{on} ON flow ({on})"
        for on in ("source", "target", "process", "feed")
    },
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


def is_blank(db: sqlite3.Connection, location: str) -> bool:
    """Whether the file has nothing in it yet. Refuses all but that and a store that we can read."""
    application, version, objects = db.execute(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
           FROM pragma_application_id, pragma_user_version"""
    ).fetchone()
    if (application, version, objects) == (0, 0, 0):
        return True
    if application != APPLICATION_ID:
        raise StoreError(f"{location} is a SQLite database, but not a lineage store. Name another store.")
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{location} has format {version}, and this release reads up to format {FORMAT_VERSION}. "
            "Upgrade mssql-lineage."
        )
    return False


def create_tables(db: sqlite3.Connection) -> None:
    for statement in (*_TABLES, *INDEXES.values()):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def to_ticks(time: datetime) -> int:
    """Times are stored as microseconds since 1970, UTC."""
    return (time - _EPOCH) // _TICK


@lru_cache(maxsize=1024)
def from_ticks(ticks: int) -> datetime:
    return _EPOCH + ticks * _TICK
