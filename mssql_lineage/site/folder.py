"""The folder that a site is published to. It changes only at the end of a run, and only in our own files."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import replacing, take_place_of

OWN_FOLDER = ".lineage"
_FORMAT = 1
_PATH = re.compile(r"(?:\w[\w.-]*/)*\.?\w[\w.-]*", re.ASCII)
#: A file's digest and size. A file that a killed run may have replaced has neither.
_Entry = tuple[str, int]
_UNKNOWN: _Entry = ("", -1)


class Published(NamedTuple):
    #: The page to open.
    front: Path
    written: int
    unchanged: int
    removed: int


class Draft:
    """The next site. Paths are relative, with `/`, and of ASCII letters, digits, `_`, `-` and `.`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._record = folder / OWN_FOLDER / "files.json"
        self._staged = folder / OWN_FOLDER / "draft" / "site"
        #: A folder to work in. It is gone after the run.
        self.scratch = folder / OWN_FOLDER / "draft" / "scratch"
        self._old: dict[str, _Entry] = {}
        self._old_groups: dict[str, tuple[str, list[str]]] = {}
        self._files: dict[str, _Entry] = {}
        self._groups: dict[str, tuple[str, list[str]]] = {}
        self._changed: set[str] = set()
        if self._record.exists():
            self._read()

    def _read(self) -> None:
        try:
            record = json.loads(self._record.read_bytes())
            if record["format"] > _FORMAT:
                raise BadInput(f"A later release published {self.folder}. Upgrade mssql-lineage.")
            self._old = {
                path: (each[0], each[1]) for path, each in record["files"].items() if _PATH.fullmatch(path)
            }
            self._old_groups = {key: (each[0], each[1]) for key, each in record["groups"].items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise BadInput(
                f"{self._record} is damaged. Delete the site, or publish to another folder."
            ) from None

    def _intact(self, path: str) -> bool:
        with suppress(OSError):
            return (self.folder / path).stat().st_size == self._old.get(path, _UNKNOWN)[1]
        return False

    def write(self, path: str, content: bytes) -> None:
        """Make this a file of the site. If it is there already, it is not touched."""
        if not _PATH.fullmatch(path):
            raise ValueError(f"{path!r} is not a safe path")
        self._files[path] = entry = hashlib.sha256(content).hexdigest()[:32], len(content)
        if self._old.get(path) == entry and self._intact(path):
            self._changed.discard(path)
            return
        if path not in self._old and (self.folder / path).exists():
            raise BadInput(
                f"{self.folder / path} was not published by mssql-lineage, and would be replaced. "
                "Move it, or publish to another folder."
            )
        (self._staged / path).parent.mkdir(parents=True, exist_ok=True)
        (self._staged / path).write_bytes(content)
        self._changed.add(path)

    def read(self, path: str) -> bytes:
        """A file that was written or reused in this run."""
        return ((self._staged if path in self._changed else self.folder) / path).read_bytes()

    def note(self, key: str, digest: str, paths: Iterable[str]) -> None:
        """Say that these files were made from inputs with this digest, for the next run to reuse."""
        self._groups[key] = digest, list(paths)

    def reuse(self, key: str, digest: str) -> list[str] | None:
        """Keep and list the files last noted under this key, if all are there with the same inputs."""
        known, paths = self._old_groups.get(key, ("", []))
        if known != digest or not all(map(self._intact, paths)):
            return None
        self._files.update((path, self._old[path]) for path in paths)
        self._groups[key] = digest, paths
        return paths

    def _save(self, files: dict[str, _Entry], groups: dict[str, tuple[str, list[str]]]) -> None:
        with replacing(self._record) as draft:
            draft.write_text(
                json.dumps({"format": _FORMAT, "files": files, "groups": groups}, sort_keys=True)
            )

    def commit(self, front: str) -> Published:
        """New files go in first and old ones out last, so no link is broken at any moment."""
        gone = sorted(self._old.keys() - self._files.keys())
        # A group inside a reused one was not asked for, and is still good.
        groups = {
            key: group
            for key, group in self._old_groups.items()
            if all(path in self._files and path not in self._changed for path in group[1])
        } | self._groups
        if self._changed or gone:
            self._save(self._old | dict.fromkeys(self._changed, _UNKNOWN), self._old_groups)
        for parent in {(self.folder / path).parent for path in self._changed}:
            parent.mkdir(parents=True, exist_ok=True)
        for path in sorted(
            self._changed, key=lambda path: (path in self._old, path.endswith((".html", ".md")))
        ):
            take_place_of(self.folder / path, self._staged / path)
        for path in gone:
            (self.folder / path).unlink(missing_ok=True)
        for parent in sorted({each for path in gone for each in Path(path).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (self.folder / parent).rmdir()
        if (self._files, groups) != (self._old, self._old_groups) or self._changed:
            self._save(self._files, groups)
        written = len(self._changed)
        return Published(self.folder / front, written, len(self._files) - written, len(gone))


@contextmanager
def drafting(folder: Path) -> Iterator[Draft]:
    """Hold the folder for one run. Nothing in it changes unless the draft is committed."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file. Name a folder to publish to.")
    work = folder / OWN_FOLDER / "draft"
    work.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(work.with_name("lock")).acquire(blocking=False)
    except Timeout:
        raise BadInput(f"Another run is publishing to {folder}. Let it finish, then try again.") from None
    with held:
        try:
            shutil.rmtree(work, ignore_errors=True)
            draft = Draft(folder)
            draft.scratch.mkdir(parents=True)
            yield draft
        finally:
            shutil.rmtree(work, ignore_errors=True)
