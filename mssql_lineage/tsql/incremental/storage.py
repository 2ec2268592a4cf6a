"""Where results are kept between loads, and under which keys."""

import os
import sys
from hashlib import sha256
from pathlib import Path

import sqlglot

from mssql_lineage.base.cache import Cache, cache_folder
from mssql_lineage.tsql.incremental import pickles
from mssql_lineage.tsql.incremental.secrets import Secrets
from mssql_lineage.tsql.incremental.traces import Trace, Tracer, Unit
from mssql_lineage.tsql.state.fingerprints import Fingerprints

#: In characters. Less code than this is read about as quickly as its results.
LEAST_CODE = 50_000
#: For each unit, besides those of the last load. They serve a review, or a switch back to another branch.
_OLDER_TRACES = 2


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


class CachedTraces:
    def __init__(self, units: list[Unit], fingerprint: Fingerprints, cache: Cache) -> None:
        """Gives each unit the traces that it had before."""
        self._cache, self._secrets = cache, Secrets(units, fingerprint)
        self._keys = {unit: key_of("traces", fingerprint(unit.subject)) for unit in units}
        found = cache.get(self._keys.values())
        self._before: dict[Unit, list[Trace]] = {}
        for unit, key in self._keys.items():
            self._before[unit] = pickles.load(found[key]) if key in found else []
            unit.traces = list(self._before[unit])

    def save(self, used: dict[Unit, list[Trace | None]], tracer: Tracer) -> None:
        changed = {}
        for unit, listed in used.items():
            before, traces = self._before[unit], list(filter(None, dict.fromkeys(listed)))
            traces = [t for t in traces if t in before or not self._secrets.are_in(tracer.entries(t) or [])]
            if any(trace not in before for trace in traces):
                older = [trace for trace in before if trace not in traces]
                changed[self._keys[unit]] = pickles.dump(traces + older[:_OLDER_TRACES])
        self._cache.put(changed)
