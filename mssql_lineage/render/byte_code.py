"""Keeps the renderer as R's byte code. That runs a third faster, but takes seconds to make."""

import os
from pathlib import Path

from mssql_lineage.base.cache import Cache, cache_folder
from mssql_lineage.render.memo import digest, renderer_digest
from mssql_lineage.render.rscript import Rscript
from mssql_lineage.render.workers import Workers

_NAME = "byte-code"


def supply(rscript: Rscript, folder: Path) -> None:
    """Put it where the workers of this folder look for it. If it cannot be kept, they do without."""
    cache = Cache(cache_folder() / "renderer.db")
    key = digest(renderer_digest(), rscript.path.stat().st_mtime_ns).encode()
    if found := cache.get([key]):
        (folder / _NAME).write_bytes(found[key])
    elif os.access(cache_folder(), os.W_OK):
        with Workers(rscript, folder) as pool:
            pool.each("Compiling the renderer, once", pool.ask, [f"compile {_NAME}"])
        cache.put({key: (folder / _NAME).read_bytes()})
