"""Where results are kept between loads, and under which keys."""

import os
import sys
from hashlib import sha256
from pathlib import Path

import sqlglot

from mssql_lineage.base.cache import Cache, cache_folder

#: In characters. Less code than this is read about as quickly as its results.
LEAST_CODE = 50_000


def _version() -> bytes:
    """Of all code that a result may depend on."""
    digest = sha256(f"{sys.version} {vars(sqlglot)['__version__']}".encode())
    for path in sorted(Path(__file__).parents[2].rglob("*.py")):
        digest.update(sha256(path.read_bytes()).digest())
    return digest.digest()


# Taken now, as the files may be upgraded while this process goes on with the code that it has imported.
VERSION = _version()


def key_of(*parts: object) -> bytes:
    return sha256(VERSION + repr(parts).encode()).digest()


def cache_for(characters: int) -> Cache | None:
    """The cache to use for so much code."""
    turned_off = os.environ.get("LINEAGE_NO_CACHE", "").strip().lower() not in ("", "0", "false", "no", "off")
    return None if turned_off or characters < LEAST_CODE else Cache(cache_folder() / "tsql.db")
