"""Reads users' files within the size limit, and writes files whole or not at all."""

import codecs
import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_FILE_BYTES

ASSUMED = "Not UTF-8, so read as Windows-1252"


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BadInput(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it into several.")


def read_bytes(path: Path) -> bytes:
    check_size(path)
    return path.read_bytes()


class Decoded(NamedTuple):
    text: str
    #: Nothing said what its encoding is, and it is not UTF-8. Any other code page would look the same.
    assumed: bool


def codec_of(encoding: str) -> str:
    """The library's name for an encoding that the user gave."""
    from charset_normalizer.utils import iana_name

    try:
        "".encode(encoding)
        return iana_name(codecs.lookup(encoding).name.removesuffix("-sig"))
    except (LookupError, ValueError):
        raise BadInput(f"Unknown encoding '{encoding}'. Name one such as windows-1251 or utf-8.") from None


def decoded(data: bytes, label: str, encoding: str = "") -> Decoded:
    """In the encoding of its byte-order mark. With none, `encoding` takes the place of Windows-1252."""
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import identify_sig_or_bom

    marked, _ = identify_sig_or_bom(data)
    given = marked or codec_of(encoding or "cp1252")
    allowed = [given] if given.startswith("utf") else ["utf_8", given]
    matches = from_bytes(data, cp_isolation=allowed, preemptive_behaviour=False, threshold=math.inf)
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is not None and "\0" not in (text := str(match)):
        return Decoded(text, not encoding and match.encoding == "cp1252")
    if marked:
        name = marked.upper().replace("_", "-")
        raise BadInput(
            f"{label} has the byte-order mark of {name}, but is not text in it. It may be damaged."
        )
    raise BadInput(f"{label} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. Save it as UTF-8.")


def assumed_encoding(files: list[str]) -> list[str]:
    """The remark for files whose encoding was assumed, if there are any."""
    some = ", ".join(files[:3]) + (f" and {len(files) - 3:,} more" if len(files) > 3 else "")
    advice = "If that is wrong, names are garbled: give --encoding, or encoding in lineage.toml."
    return [f"{ASSUMED}: {some}. {advice}"] if files else []


def decode(data: bytes, label: str) -> str:
    return decoded(data, label).text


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
