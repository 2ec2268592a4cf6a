"""Keeps results between commands, in the user's cache folder. Any fault here costs only time."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

#: Past this, the results that were used longest ago are dropped.
MAX_CACHE_BYTES = 500 * 10**6
_SECONDS_TO_WAIT = 2
_CHECKSUM_BYTES = 32
_TABLES = """
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS result (key BLOB PRIMARY KEY, day INTEGER, data BLOB);
"""
_DROP_OLDEST = """
    DELETE FROM result WHERE rowid IN (
        SELECT id FROM (
            SELECT rowid AS id, sum(length(data) + 100) OVER (ORDER BY day DESC, rowid DESC) AS size
            FROM result)
        WHERE size > ?)
"""


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    named = os.environ.get("LINEAGE_CACHE")
    return Path(named).expanduser().resolve() if named else user_cache_path("mssql-lineage", appauthor=False)


def _checksum(key: bytes, data: bytes) -> bytes:
    return sha256(key + data).digest()


def _today() -> int:
    return int(time.time() // 86_400)


class Cache:
    """Bytes by key, in one SQLite file."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(0o600)
        try:
            with closing(sqlite3.connect(self._path, _SECONDS_TO_WAIT)) as db, db:
                db.executescript(_TABLES)
                yield db
        except sqlite3.Error as error:
            if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_READONLY")):
                self._path.unlink()
            raise

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """Those that it has, undamaged."""
        found = {}
        with suppress(OSError, sqlite3.Error), self._opened() as db:
            unmarked = []
            for key in keys:
                for day, blob in db.execute(
                    "SELECT day, CAST(data AS BLOB) FROM result WHERE key = ?", [key]
                ):
                    if blob and blob[:_CHECKSUM_BYTES] == _checksum(key, data := blob[_CHECKSUM_BYTES:]):
                        found[key] = data
                        unmarked += [(_today(), key)] if day != _today() else []
            db.executemany("UPDATE result SET day = ? WHERE key = ?", unmarked)
        return found

    def put(self, results: Mapping[bytes, bytes]) -> None:
        if results:
            with suppress(OSError, sqlite3.Error), self._opened() as db:
                rows = ((key, _today(), _checksum(key, data) + data) for key, data in results.items())
                db.executemany("REPLACE INTO result VALUES (?, ?, ?)", rows)
                db.execute(_DROP_OLDEST, [MAX_CACHE_BYTES])
