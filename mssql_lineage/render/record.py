"""The record of what was drawn into a folder. r/record.R keeps the same file on a server.

A line has a file's name, the digest of its plan, and the digest of its bytes. A file is entered
before it is drawn, with no digest of its bytes, so a killed run leaves no page unaccounted for,
and none that passes for current.
"""

import hashlib
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.base.files import replacing

RECORD_NAME = ".lineage-pages"
UNKNOWN = "-"
_LINE = re.compile(r"^(\w[\w.-]*) ([0-9a-f-]+) ([0-9a-f-]+)$", re.ASCII | re.MULTILINE)


class Entry(NamedTuple):
    plan: str
    digest: str


def digest_of(content: bytes) -> str:
    """MD5, the one digest that base R has."""
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def file_digest(path: Path) -> str:
    return digest_of(path.read_bytes()) if path.is_file() else ""


def begin(folder: Path, plans: Mapping[str, str], untouched: Collection[Path]) -> set[str]:
    """Enter the files that are not as their plans would draw them, and return their names.

    Those that the caller knows to be `untouched` since they were drawn are not read.
    """
    record = _read(folder)

    def is_current(name: str) -> bool:
        plan, digest = record.get(name, Entry(UNKNOWN, UNKNOWN))
        if plan != plans[name] or digest == UNKNOWN:
            return False
        return folder / name in untouched or digest == file_digest(folder / name)

    stale = {name for name in plans if not is_current(name)}
    _write(folder, record | {name: Entry(plans[name], UNKNOWN) for name in stale})
    return stale


def expect(folder: Path, digests: Mapping[str, str]) -> None:
    """Enter files that were drawn elsewhere. The server's own entries in a shared folder stay."""
    record = _read(folder)
    for name, digest in digests.items():
        if name not in record or record[name].digest != digest:
            record[name] = Entry(UNKNOWN, UNKNOWN)
    _write(folder, record)


def finish(folder: Path, names: Collection[str], drawn: Mapping[str, str]) -> None:
    """Vouch for these files, and remove the other pages of their pictures unless someone changed them.

    `drawn` has the digests of those that were written.
    """
    record = _read(folder)
    pictures = set(map(_picture_of, names))
    for name, entry in list(record.items()):
        if name in drawn:
            record[name] = Entry(entry.plan, drawn[name])
        elif name not in names and _picture_of(name) in pictures:
            found = file_digest(folder / name)
            if found and entry.digest in (found, UNKNOWN):
                (folder / name).unlink()
            del record[name]
    _write(folder, record)


def _picture_of(name: str) -> tuple[str, str]:
    parts = name.split(".")
    return parts[0], parts[-1]


def _read(folder: Path) -> dict[str, Entry]:
    path = folder / RECORD_NAME
    text = path.read_text("ascii", "replace") if path.is_file() else ""
    return {name: Entry(plan, digest) for name, plan, digest in _LINE.findall(text)}


def _write(folder: Path, record: dict[str, Entry]) -> None:
    if record != _read(folder):
        lines = (f"{name} {plan} {digest}\n" for name, (plan, digest) in sorted(record.items()))
        with replacing(folder / RECORD_NAME) as draft:
            draft.write_bytes("".join(lines).encode("ascii"))
