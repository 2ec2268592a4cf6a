"""Where results are kept between loads, and under which keys."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from mssql_lineage.base.cache import Cache, cache_folder
from mssql_lineage.base.forks import cores_for, in_copies
from mssql_lineage.tsql.declarations.outlines import Outlines
from mssql_lineage.tsql.incremental import pickles

#: In characters. Less code than this is read about as quickly as its results.
LEAST_CODE = 50_000


def _version() -> bytes:
    """Of all code that a result may depend on."""
    digest = sha256(f"{sys.version} {version('sqlglot')}".encode())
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
        yield [Outlines() for _ in texts]
        return
    keys = [key_of("outlines", digest_of(text)) for text in texts]
    found = cache.get(keys)
    outlines: dict[bytes, Outlines] = {
        key: pickles.load(found[key]) if key in found else Outlines() for key in keys
    }
    sizes = {key: len(own) for key, own in outlines.items()}
    yield [outlines[key] for key in keys]
    cache.put({key: pickles.dump(own) for key, own in outlines.items() if len(own) > sizes[key]})
