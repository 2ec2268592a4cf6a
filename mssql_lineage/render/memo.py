"""Remembers what was last drawn, so that R need not start when nothing has changed."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mssql_lineage.base.files import replacing
from mssql_lineage.render.picture import Picture
from mssql_lineage.render.rinstall import cache_folder
from mssql_lineage.render.rscript import find_rscript
from mssql_lineage.render.sources import r_files


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def renderer_digest() -> str:
    """Changes when the same lineage might be drawn differently."""
    return digest(str(find_rscript().path), [file.read_bytes() for file in r_files()])


def _state(file: Path) -> list[int]:
    state = file.stat()
    return [state.st_size, state.st_mtime_ns]


def unless_drawn(
    revision: str, picture: Picture, output: Path, draw: Callable[[set[Path]], list[Path]]
) -> list[Path]:
    """The files that `draw` gave for this revision of the store, if nobody has touched them.

    Else it runs, and is told which of its last files are untouched.
    """
    name = digest(str(output.resolve()), replace(picture, front_only=False))
    memo = cache_folder() / "drawn" / f"{name}.json"
    inputs = digest(revision, renderer_digest(), picture.front_only)
    untouched: set[Path] = set()
    with suppress(OSError, ValueError):
        known, names, states = json.loads(memo.read_bytes())
        files = [output / name for name in names]
        untouched = {file for file, state in zip(files, states, strict=True) if _state(file) == state}
        if revision and known == inputs and len(untouched) == len(files):
            return files
    files = draw(untouched)
    # A cache that cannot be written costs only time.
    with suppress(OSError), replacing(memo) as draft:
        draft.write_text(
            json.dumps([inputs, [file.name for file in files], list(map(_state, files))]), encoding="ascii"
        )
    return files
