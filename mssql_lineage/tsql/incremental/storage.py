"""Where results are kept between loads, and under which keys."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import sqlglot

from mssql_lineage.base.cache import Cache, cache_folder
from mssql_lineage.base.forks import cores_for, in_copies
from mssql_lineage.tsql.declarations.outlines import Outlines
from mssql_lineage.tsql.incremental import pickles
from mssql_lineage.tsql.incremental.secrets import Secrets, written_texts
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


def digest_of(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()


def cache_for(characters: int) -> Cache | None:
    """The cache to use for so much code."""
    turned_off = os.environ.get("LINEAGE_NO_CACHE", "").strip().lower() not in ("", "0", "false", "no", "off")
    return None if turned_off or characters < LEAST_CODE else Cache(cache_folder() / "tsql.db")


def remembered(work: Callable[[str], str], texts: list[str]) -> list[str]:
    """What a slow function gives for each text. Its answers must hold nothing of the text."""
    if not (cache := cache_for(sum(map(len, texts)))):
        return list(map(work, texts))
    keys = [key_of(work.__module__, work.__qualname__, digest_of(text)) for text in texts]
    found = cache.get(keys)
    lacking = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
    cores = cores_for(sum(map(len, lacking.values())))
    answers = in_copies(work, list(lacking.values()), cores)
    new = {key: answer.encode() for key, answer in zip(lacking, answers, strict=True)}
    cache.put(new)
    found |= new
    return [found[key].decode() for key in keys]


@contextmanager
def cached_outlines(texts: list[str], cache: Cache | None) -> Iterator[list[Outlines]]:
    """Those of each script. What they gain within the block is kept."""
    if not cache:
        yield [{} for _ in texts]
        return
    keys = [key_of("outlines", digest_of(text)) for text in texts]
    known: dict[bytes, Outlines] = {key: pickles.load(data) for key, data in cache.get(keys).items()}
    outlines = [dict(known.get(key, {})) for key in keys]
    yield outlines
    grown = (each for each in zip(keys, outlines, strict=True) if len(each[1]) > len(known.get(each[0], {})))
    cache.put({key: pickles.dump(own) for key, own in grown})


class _Kept(NamedTuple):
    traces: list[Trace]
    had_secret: bool


class CachedTraces:
    def __init__(self, units: list[Unit], fingerprint: Fingerprints, cache: Cache) -> None:
        """Gives each unit the traces that it had before."""
        self._cache, self._secrets = cache, Secrets(units, fingerprint)
        self._keys = {unit: key_of("traces", fingerprint(unit.subject)) for unit in units}
        found = cache.get(self._keys.values())
        self._before: dict[Unit, _Kept] = {}
        for unit, key in self._keys.items():
            self._before[unit] = pickles.load(found[key]) if key in found else _Kept([], had_secret=False)
            unit.traces = list(self._before[unit].traces)

    def _updated(self, unit: Unit, used: list[Trace], tracer: Tracer) -> _Kept:
        before = self._before[unit]
        # The search for secrets reads all code, so it is not made again for a unit that had one.
        is_secret = written_texts if before.had_secret else partial(self._secrets.are_in, unit)
        safe = [each for each in used if each in before.traces or not is_secret(tracer.entries(each) or [])]
        older = [each for each in before.traces if each not in safe]
        traces = before.traces if {*safe} <= {*before.traces} else safe + older[:_OLDER_TRACES]
        return _Kept(traces, before.had_secret or safe != used)

    def save(self, used: dict[Unit, list[Trace | None]], tracer: Tracer) -> None:
        changed = {}
        for unit, traces in used.items():
            kept = self._updated(unit, list(filter(None, dict.fromkeys(traces))), tracer)
            if kept != self._before[unit]:
                changed[self._keys[unit]] = pickles.dump(kept)
        self._cache.put(changed)
