"""Reads users' files within the size limit, and writes files whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_FILE_BYTES


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BadInput(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it into several.")


def read_bytes(path: Path) -> bytes:
    check_size(path)
    return path.read_bytes()


def decode(data: bytes, label: str) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False, threshold=1
    )
    # Valid UTF-8 is no accident, yet with two scripts in it the library may prefer Windows-1252.
    match = next((each for each in matches if each.encoding == "utf_8"), matches.best())
    text = "\0" if match is None else str(match)
    if "\0" in text:
        raise BadInput(f"{label} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return text


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def take_place_of(path: Path, draft: Path) -> None:
    """A file that is replaced keeps its permissions."""
    with suppress(FileNotFoundError):
        shutil.copymode(path, draft)
    draft.replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only if the block ends well."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise BadInput(f"Cannot write {path}: it is not a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        if path.exists():
            # Nobody who may not read the file may read its draft.
            draft.touch(0o600)
        yield draft
        take_place_of(path, draft)
    finally:
        draft.unlink(missing_ok=True)
