"""`.lineage/files.json`: the files that were published, and the inputs that groups of them were made from."""

import hashlib
import json
import re
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import replacing

#: In format 1, digests and keys are whole, and a group lists its paths and not their numbers.
_FORMAT = 2
_DIGITS = 16
SAFE_PATH = re.compile(r"(?:\w[\w.-]*/)*\.?\w[\w.-]*", re.ASCII)

#: A file's digest and size.
Entry = tuple[str, int]
#: The digest of its inputs, and its paths.
Group = tuple[str, list[str]]
#: Of a file that a killed run may have replaced.
UNKNOWN: Entry = ("", -1)


class Record(NamedTuple):
    files: dict[str, Entry]
    #: By the digest of its key.
    groups: dict[str, Group]


def short_digest(content: bytes | str) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:_DIGITS]


def read_record(file: Path) -> Record:
    if not file.exists():
        return Record({}, {})
    try:
        saved = json.loads(file.read_bytes())
        if saved["format"] > _FORMAT:
            raise BadInput(f"A later release published {file.parent.parent}. Upgrade mssql-lineage.")
        paths, groups = list(saved["files"]), saved["groups"].items()
        files = {path: (each[0][:_DIGITS], each[1]) for path, each in saved["files"].items()}
        files = {path: entry for path, entry in files.items() if SAFE_PATH.fullmatch(path)}
        if saved["format"] == 1:
            return Record(
                files, {short_digest(key): (short_digest(each[0]), each[1]) for key, each in groups}
            )
        return Record(files, {key: (each[0], [paths[at] for at in each[1:]]) for key, each in groups})
    except (ValueError, LookupError, TypeError, AttributeError):
        raise BadInput(f"{file} is damaged. Delete the site, or publish to another folder.") from None


def save_record(file: Path, record: Record) -> None:
    numbers = {path: number for number, path in enumerate(sorted(record.files))}
    groups = {
        key: [digest, *(numbers[path] for path in paths)]
        for key, (digest, paths) in record.groups.items()
        if all(path in numbers for path in paths)
    }
    saved = {"format": _FORMAT, "files": record.files, "groups": groups}
    with replacing(file) as draft:
        draft.write_text(json.dumps(saved, sort_keys=True, separators=(",", ":")))
