"""Finds and reads the files of a folder of code. A file is known by its posix path from that folder."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import Decoded, assumed_encoding, decoded, read_bytes
from mssql_lineage.model.code_files import CodeFiles, is_under
from mssql_lineage.model.code_files import holders as holders
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.damage import ends_inside, not_a_script
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.tsql.syntax.scripts import DEFAULT_SYSTEM, Script


def ending(file: str) -> str:
    return posixpath.splitext(file)[1].lower()


def natural(name: str) -> tuple[list[str | int], str]:
    """Sorts 1.9 before 1.10, and 1 before 1.1, ignoring case."""
    pieces = re.split(r"(\d+)", fold(name).removesuffix(".sql"))
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], name


def joined(base: str, written: str) -> str:
    """A path as Windows or Linux writes it, taken from a folder."""
    path = written.strip().replace("\\", "/")
    return posixpath.normpath(path if re.match("[A-Za-z]:", path) else posixpath.join(base, path))


def system_of(options: ReadOptions) -> str:
    return options.shared.aliases(options.system or DEFAULT_SYSTEM)


class CodeFolder:
    def __init__(self, root: Path, encoding: str = "") -> None:
        self.root, self.encoding = root, encoding
        self.state = CodeFiles()
        self.remarks: list[str] = []
        self.problems: dict[Problem, None] = {}
        #: The files that were asked for, readable or not.
        self.used: set[str] = set()
        #: Code that is not part of this feed, and only gives its definitions.
        self.referenced_scripts: list[Script] = []
        #: Folded paths that keep their earlier flows, besides any that they give now.
        self.kept: set[str] = set()
        self._texts: dict[str, Decoded] = {}
        self._listings: dict[str, dict[str, str]] = {}

    def for_trial(self, *, listed: bool = False) -> "CodeFolder":
        """The same files, for a reading whose problems do not count. `listed` saves it a second search."""
        other = CodeFolder(self.root, self.encoding)
        other._texts, other._listings = self._texts, self._listings
        if listed:
            other._all = self._all
        return other

    def note_unread(self, file: str, problem: Problem) -> None:
        """Note that a file, or all in a folder, cannot be read. It stays as the feed last had it."""
        self.kept.add(fold(file))
        self.state.damaged.add(fold(file))
        self.problems[problem] = None

    @contextmanager
    def errors_as_problems(self, file: str, holding: str | None = None) -> Iterator[None]:
        """A fault in the block is a problem of this file, and does not fail the load.

        The file stays as the feed last had it. `holding` names another file or folder that does so instead.
        """
        try:
            yield
        except (BadInput, OSError) as error:
            cause = f"it cannot be read: {error.strerror}" if isinstance(error, OSError) else str(error)
            cause = cause.replace(str(self.root / file), "it")
            self.note_unread(file if holding is None else holding, Problem(file, "", cause))

    def note_skipped(self, files: list[str], why: str) -> None:
        if files:
            some = ", ".join(files[:3]) + (", ..." if len(files) > 3 else "")
            self.remarks.append(f"Not read, as {why}: {len(files):,} ({some}).")

    def notes(self) -> Reading:
        unread = self.kept

        def keeps(flow: Flow) -> bool:
            return is_under(flow.evidence.file, unread)

        remarks = self.remarks + assumed_encoding(
            [file for file, each in self._texts.items() if each.assumed]
        )
        return Reading(
            [], list(self.problems), keeps=keeps if unread else None, remarks=remarks, files=self.state
        )

    def read(self, file: str) -> str:
        self.used.add(file)
        if file not in self._texts:
            if not (self.root / file).is_file():
                raise BadInput(f"{self.root / file} is not a file.")
            self._texts[file] = decoded(read_bytes(self.root / file), str(self.root / file), self.encoding)
        return self._texts[file].text

    def script(self, file: str) -> str:
        if why := not_a_script(text := self.read(file)):
            raise BadInput(f"{self.root / file} {why}.")
        return text

    def text(self, file: str) -> str:
        """That of a script. Empty, with a problem, if it cannot be read."""
        with self.errors_as_problems(file):
            self.state.texts[file] = text = self.script(file)
            return text
        return ""

    def note_unfinished(self) -> None:
        # Here, so that tasks which read no code do not import sqlglot.
        from mssql_lineage.tsql.incremental.storage import remembered

        texts = self.state.texts
        found = zip(texts, remembered(ends_inside, list(texts.values())), strict=True)
        self.state.unfinished = {file: inside for file, inside in found if inside}

    def spelled(self, file: str) -> str | None:
        """The path as the disk spells it. Windows wrote it, so its case may be wrong."""
        found = ""
        for part in PurePosixPath(file).parts:
            if found not in self._listings:
                place = self.root / found
                names = sorted(each.name for each in place.iterdir()) if place.is_dir() else []
                self._listings[found] = {fold(name): name for name in names} | {n: n for n in [*names, ".."]}
            listing = self._listings[found]
            if not (name := listing.get(part) or listing.get(fold(part))):
                return None
            found = posixpath.join(found, name)
        return found

    def named(self, file: str, by: str, place: str = "") -> str | None:
        """The file that another one names. It is a problem if the loaded folder lacks it."""
        outside = re.match(r"\.\.(/|\Z)|/|[A-Za-z]:", file)
        with self.errors_as_problems(by, file):
            if not outside and (found := self.spelled(file)):
                return found
            cause = "is missing"
            if outside and file[0] == ".":
                cause = "is outside the loaded folder. Load a folder that holds both"
            elif outside:
                cause = "is a full path, which is not followed. Write it from the loaded folder"
            self.note_unread(file, Problem(by, place, f"{file} {cause}."))
        return None

    def files(self, kind: str) -> list[str]:
        """Those with this ending, at any depth, in natural order."""
        return [file for file in self._all if file[-len(kind) :].lower() == kind and ending(file) == kind]

    @cached_property
    def _all(self) -> list[str]:
        found: list[str] = []
        home = self.root.resolve()
        seen, waiting = {home, *home.parents}, self._children("")
        while waiting:
            path = self.root / (file := waiting.pop())
            with self.errors_as_problems(file):
                # What a link within the folder leads to is found under its own name.
                if path.is_symlink() and path.exists() and path.resolve().is_relative_to(home):
                    continue
                if not path.is_dir():
                    found.append(file)
                elif (real := path.resolve()) not in seen:
                    seen.add(real)
                    waiting += self._children(file)
        return found

    def _children(self, folder: str) -> list[str]:
        """Last first, without hidden files and what a build made."""
        names = sorted((each.name for each in (self.root / folder).iterdir()), key=natural, reverse=True)
        built = [name for name in names if name.lower() in ("bin", "obj", "node_modules")]
        if not any(ending(name).endswith("proj") for name in names):
            self.note_skipped([posixpath.join(folder, name) for name in built], "the output of a build")
        return [posixpath.join(folder, name) for name in names if name[0] != "." and name not in built]
