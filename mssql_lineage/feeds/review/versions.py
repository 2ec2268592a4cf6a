"""Chooses the feeds of a review, and reads them at the base and in the working tree."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mssql_lineage.base.console import count
from mssql_lineage.base.errors import BadInput, LineageError, NoCode, in_words
from mssql_lineage.base.files import ASSUMED
from mssql_lineage.config.aliases import Aliases
from mssql_lineage.config.settings import FeedSettings
from mssql_lineage.feeds.refresh import Readings
from mssql_lineage.feeds.review.repository import Repository
from mssql_lineage.feeds.review.version import Change, Version, located
from mssql_lineage.readers import folder_readers, registry
from mssql_lineage.readers.code_folder import ending, holders
from mssql_lineage.readers.dbt.projects import lacks_manifest
from mssql_lineage.readers.pipelines.recognition import BESIDE_A_PIPELINE, FABRIC_FILE

_CODE = (".sql", ".dtsx", *folder_readers.ENDINGS)
#: A project, package or script may refer to these, wherever in the repository they are.
_REFERRED_TO = (".sql", ".sqlproj", ".dacpac", ".dtsx", ".dtproj", ".conmgr", ".params")
#: The same, for the projects of models, cubes and reports.
_BI_PARTS = (".tmdl", ".bim", ".rdl", ".rsd", ".rds", ".cube", ".dim", ".dsv", ".ds", ".partitions")
_POWER_BI_FOLDERS = (".report", ".semanticmodel", ".dataset")
_NO_MANIFEST = (
    "Not reviewed: a dbt project whose manifest.json git lacks. What the change breaks there is not seen. "
    "Commit a copy of it and of catalog.json, in any folder of the project."
)


def _path(feed: FeedSettings) -> Path:
    return Path(feed.path).expanduser().resolve()


def _may_be_referred_to(file: str) -> bool:
    in_project = any(folder.lower().endswith(_POWER_BI_FOLDERS) for folder in holders(file))
    # A feed may be one pipeline, which needs the datasets in the folder beside its own.
    in_project |= ending(file) == ".json" and Path(file).parent.name in BESIDE_A_PIPELINE
    # A feed may be dbt's manifest alone.
    return in_project or file.endswith("catalog.json") or ending(file) in (*_REFERRED_TO, *_BI_PARTS)


def _is_pipeline(file: str) -> bool:
    path = Path(file)
    return path.name == FABRIC_FILE or (path.parent.name, path.suffix) == ("pipeline", ".json")


def _is_code(feed: FeedSettings) -> bool:
    return bool(feed.path) and registry.gives_definitions(_path(feed), feed.format)


def chosen(
    known: Mapping[str, FeedSettings], path: str, flags: Mapping[str, str], variables: Mapping[str, str]
) -> tuple[dict[str, FeedSettings], list[str]]:
    """All feeds, and the names of those under review. Code that no feed has is one more."""
    feeds, typed = dict(known), FeedSettings(path or ".")
    here = _path(typed)
    names = [name for name, feed in feeds.items() if feed.path and _path(feed) == here] or [
        name
        for name, feed in feeds.items()
        if _is_code(feed)
        and (not path or here.is_relative_to(_path(feed)) or _path(feed).is_relative_to(here))
    ]
    if not names:
        names = [here.name if here.name not in feeds else str(here)]
        feeds[names[0]] = typed
    for name in names:
        feeds[name] = replace(
            feeds[name],
            system=flags["system"] or feeds[name].system,
            database=flags["database"] or feeds[name].database,
            format=flags["format"] or feeds[name].format,
            encoding=flags["encoding"] or feeds[name].encoding,
            variables={**feeds[name].variables, **variables},
        )
    return feeds, names


class Versions:
    def __init__(self, feeds: Mapping[str, FeedSettings], reviewed: list[str], aliases: Aliases) -> None:
        self.remarks: list[str] = []
        self._aliases, self._reviewed = aliases, reviewed
        # A server has the code as it was deployed, and would define again what the change drops.
        self._feeds = {name: feed for name, feed in feeds.items() if not (feed.server or feed.connection)}
        if skipped := [name for name in feeds if name not in self._feeds]:
            self.remarks.append(f"Not read, as a review connects to no server: {', '.join(skipped)}.")
        paths = [_path(feeds[name]) for name in reviewed]
        self._repository = repository = Repository(
            paths[0]
            if len(paths) == 1
            else next((p for p in paths if p.is_relative_to(Path.cwd())), paths[0])
        )
        inside = {
            name: _path(feed).relative_to(repository.root).as_posix()
            for name, feed in self._feeds.items()
            if feed.path and _path(feed).is_relative_to(repository.root)
        }
        #: The path from the root of each feed that git has versions of. Any other is the same in both.
        self._homes = {name: home for name, home in inside.items() if not repository.ignores(home)}
        if not self._homes.keys() & reviewed:
            raise BadInput(f"git ignores {paths[0]}, so there is no revision of it to compare with.")
        if fixed := [name for name in reviewed if name not in self._homes]:
            self.remarks.append(f"Read but not compared, as this repository lacks them: {', '.join(fixed)}.")

    def _in_a_feed(self, file: str) -> bool:
        return not {".", *holders(file)}.isdisjoint(self._homes.values())

    def _copy(self, commit: str, before: Path, after: Path) -> None:
        repository = self._repository
        absent = repository.not_checked_out()

        def wanted(file: str) -> bool:
            return file not in absent and (_may_be_referred_to(file) or self._in_a_feed(file))

        repository.copy_revision(commit, wanted, before)
        repository.copy_working_tree(wanted, after)
        for folder in repository.submodules():
            holds_feed = any(folder in holders(home) for home in self._homes.values())
            if (holds_feed or self._in_a_feed(folder)) and (repository.root / folder).is_dir():
                self.remarks.append(f"The submodule {folder} is read as it is now, and not compared.")
                for copy in (before, after):
                    skip = shutil.ignore_patterns(".git")
                    shutil.copytree(repository.root / folder, copy / folder, True, skip, dirs_exist_ok=True)
        code = (file for file in repository.files() if ending(file) in _CODE or _is_pipeline(file))
        if outside := [file for file in code if file in absent or not self._in_a_feed(file)]:
            self.remarks.append(
                f"Not reviewed: {count(len(outside), 'file')} of code elsewhere in the repository, "
                f"such as {outside[0]}. What the change breaks there is not seen."
            )

    def _read(self, copy: Path) -> tuple[Version, dict[str, str], set[str]]:
        """Also gives why each failed feed failed, and the feeds that are not there."""
        feeds = {
            name: replace(feed, path=str(copy / self._homes[name])) if name in self._homes else feed
            for name, feed in self._feeds.items()
        }
        readings, version, failed, absent = Readings(feeds, self._aliases), Version(), {}, set()
        for name, feed in feeds.items():
            try:
                reading = readings.read(name)
            except (LineageError, OSError) as error:
                failed[name] = in_words(error).replace(str(copy), str(self._repository.root))
                if name in self._homes and (isinstance(error, NoCode) or not _path(feed).exists()):
                    absent.add(name)
                continue
            self.remarks += [each for each in reading.remarks if ASSUMED in each and each not in self.remarks]
            if any(map(lacks_manifest, reading.problems)) and _NO_MANIFEST not in self.remarks:
                self.remarks.append(_NO_MANIFEST)
            path = self._homes.get(name) or (_path(feed).as_posix() if feed.path else feed.query_file)
            is_folder = bool(feed.path) and _path(feed).is_dir()
            version.reading.include(located(reading, name, path, is_folder=is_folder, is_code=_is_code(feed)))
        return version, failed, absent

    def read(self, ref: str) -> Change:
        commit = self._repository.commit(ref)
        if self._repository.is_behind(commit):
            self.remarks.append(
                f"{ref} has commits that this branch lacks, and they count as undone. "
                "To leave them out, give the base that `git merge-base` prints."
            )
        with TemporaryDirectory(prefix="mssql-lineage-") as scratch:
            # A folder's name may be its database's, so each copy keeps the repository's.
            old, new = (Path(scratch).resolve() / side / self._repository.root.name for side in "ab")
            self._copy(commit, old, new)
            before, failed_before, absent_before = self._read(old)
            after, failed, absent = self._read(new)
        for name, cause in failed.items():
            if name in absent and name not in absent_before:
                continue
            if name in self._reviewed or name not in failed_before:
                raise BadInput(cause)
            self.remarks.append(
                f"The feed '{name}' cannot be read, so what breaks there is not seen: {cause}"
            )
        for name in (name for name in failed_before if name not in failed):
            why = "is not there" if name in absent_before else "cannot be read"
            self.remarks.append(f"At {ref}, {self._homes.get(name, name)} {why}, so all of it counts as new.")
        return Change(before, after)
