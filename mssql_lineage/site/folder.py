"""The folder that a site is published to. It changes only at the end of a run, and only in our own files."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import take_place_of
from mssql_lineage.site.record import (
    SAFE_PATH,
    UNKNOWN,
    Entry,
    Group,
    Record,
    read_record,
    save_record,
    short_digest,
)

OWN_FOLDER = ".lineage"
#: It tells browsers which publication's files to ask for, so it changes when those are in place.
_STATUS = "data/status.js"
_BUSY = b"This page is being published. Reload it in a moment.\n"
#: For each kind of file that may link to others, one that links to nothing.
_PLACEHOLDERS = {"html": b"<!DOCTYPE html><title>Data lineage</title>" + _BUSY, "md": _BUSY, "js": b""}


def _placeholder(path: str) -> bytes | None:
    return _PLACEHOLDERS.get(path.rpartition(".")[2])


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
        self._old, self._old_groups = read_record(self._record)
        self._files: dict[str, Entry] = {}
        self._groups: dict[str, Group] = {}
        self._changed: set[str] = set()
        self._amended: set[str] = set()
        #: The folders of the changed files.
        self._parents: set[str] = set()

    def _intact(self, path: str) -> bool:
        with suppress(OSError):
            return path in self._old and (self.folder / path).stat().st_size == self._old[path][1]
        return False

    def write(self, path: str, content: bytes) -> None:
        """Make this a file of the site. If it is there already, it is not touched."""
        if not SAFE_PATH.fullmatch(path):
            raise ValueError(f"{path!r} is not a safe path")
        self._files[path] = entry = short_digest(content), len(content)
        if self._old.get(path) == entry and self._intact(path):
            self._changed.discard(path)
            return
        if path not in self._old and (self.folder / path).exists():
            raise BadInput(
                f"{self.folder / path} was not published by mssql-lineage, and would be replaced. "
                "Move it, or publish to another folder."
            )
        if (parent := path.rpartition("/")[0]) not in self._parents:
            (self._staged / parent).mkdir(parents=True, exist_ok=True)
            self._parents.add(parent)
        (self._staged / path).write_bytes(content)
        self._changed.add(path)

    def amend(self, path: str, content: bytes) -> None:
        """Change a file of this run in a way that leaves its groups good for their inputs."""
        if path not in self._changed:
            self._amended.add(path)
        self.write(path, content)

    def has(self, path: str) -> bool:
        """Whether this run has written or reused it."""
        return path in self._files

    def paths(self, *, written: bool) -> list[str]:
        """The files of this run that differ from the last site's, or else those that do not."""
        return [path for path in self._files if (path in self._changed) == written]

    def read(self, path: str) -> bytes:
        """A file that was written or reused in this run."""
        return ((self._staged if path in self._changed else self.folder) / path).read_bytes()

    def note(self, key: str, digest: str, paths: Iterable[str]) -> None:
        """Say that these files were made from inputs with this digest, for the next run to reuse."""
        self._groups[short_digest(key)] = short_digest(digest), list(paths)

    def reuse(self, key: str, digest: str) -> list[str] | None:
        """Keep and list the files last noted under this key, if all are there with the same inputs."""
        key, digest = short_digest(key), short_digest(digest)
        known, paths = self._old_groups.get(key, ("", []))
        if known != digest or not all(map(self._intact, paths)):
            return None
        self._files.update((path, self._old[path]) for path in paths)
        self._groups[key] = digest, paths
        return paths

    def _move_in(self, front: str) -> None:
        """New pages link to each other, so no order is safe until each has a placeholder."""

        def turn(path: str) -> tuple[bool, ...]:
            """The last site's pages lead to the new ones only when those are whole."""
            is_page = path.endswith((".html", ".md"))
            is_last = path == _STATUS and self._intact(path)
            return is_last, _placeholder(path) is not None, self._intact(path), is_page, path == front

        paths = sorted(sorted(self._changed), key=turn)
        for parent in self._parents:
            (self.folder / parent).mkdir(parents=True, exist_ok=True)
        for path in paths:
            if (placeholder := _placeholder(path)) is not None and not (self.folder / path).exists():
                (self.folder / path).write_bytes(placeholder)
        for path in paths:
            take_place_of(self.folder / path, self._staged / path)

    def _remove(self, gone: list[str]) -> None:
        """These link to each other too, so all lose their links before any goes."""
        for path in gone:
            if (placeholder := _placeholder(path)) is not None and (self.folder / path).exists():
                (self.scratch / "placeholder").write_bytes(placeholder)
                take_place_of(self.folder / path, self.scratch / "placeholder")
        for path in gone:
            (self.folder / path).unlink(missing_ok=True)
        for parent in sorted({each for path in gone for each in Path(path).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (self.folder / parent).rmdir()

    def commit(self, front: str) -> Published:
        """At no moment does a file link to one that is missing. The next run mends a commit cut short."""
        gone = sorted(self._old.keys() - self._files.keys())
        remade = self._changed - self._amended
        # A group inside a reused one was not asked for, and is still good.
        groups = {
            key: group
            for key, group in self._old_groups.items()
            if all(path in self._files and path not in remade for path in group[1])
        } | self._groups
        if self._changed or gone:
            unsure = dict.fromkeys([*self._changed, *gone], UNKNOWN)
            save_record(self._record, Record(self._old | unsure, self._old_groups))
        self._move_in(front)
        self._remove(gone)
        if (self._files, groups) != (self._old, self._old_groups) or self._changed:
            save_record(self._record, Record(self._files, groups))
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
            for cut_short in work.parent.glob(".files.json.*.tmp"):
                cut_short.unlink()
            draft = Draft(folder)
            draft.scratch.mkdir(parents=True)
            yield draft
        finally:
            shutil.rmtree(work, ignore_errors=True)
