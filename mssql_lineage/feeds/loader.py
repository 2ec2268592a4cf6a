"""Puts a reading into a store as one feed."""

import platform
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_NAME
from mssql_lineage.feeds.damaged import with_damage_held
from mssql_lineage.feeds.kept import with_kept
from mssql_lineage.feeds.losses import checked_loss, refuse_emptying
from mssql_lineage.feeds.namesakes import named_as_stored, restate, told_apart
from mssql_lineage.feeds.unjoined import alias_hints, named_databases
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Covered, Problem, Reading
from mssql_lineage.readers.sql.package_calls import lacks_any, with_more_packages
from mssql_lineage.stores import is_server
from mssql_lineage.stores.base import Feed, Selection, Store, Writer


class Loaded(NamedTuple):
    feed: str
    flows: int
    added: int
    removed: int
    problems: list[Problem]
    coverage: list[Covered]
    remarks: list[str]
    #: Those of code. A mapping's are not counted: they follow from its flows.
    objects: int = 0
    usages: int = 0


class _DryRun(Exception):
    """Raised to undo the transaction."""


def origin_of(path: Path, store: Store) -> str:
    """What tells this file from others. It survives moving a folder that holds both file and store."""
    path, home = path.resolve(), Path(store.location).resolve()
    if is_server(store.location):
        return f"{platform.node()}:{path}"
    return (path.relative_to(home.parent) if path.is_relative_to(home.parent) else path).as_posix()


def _own_name(path: Path, origin: str, feeds: list[Feed]) -> str:
    """The feed last loaded from this file, else a name that no other file has."""
    known = [feed for feed in feeds if feed.origin == origin]
    if known:
        return max(known, key=lambda feed: feed.loaded).name
    path, taken = path.resolve(), {fold(feed.name) for feed in feeds}
    longer = f"{path.parent.name}/{path.name}"
    for name in (path.name if path.is_dir() else path.stem, path.name, longer):
        if name and fold(name) not in taken:
            return name
    return next(name for n in count(2) if fold(name := f"{longer} ({n})") not in taken)


def _packages(store: Store, but_for: str) -> list[Name]:
    """Those of the other feeds, which need not be in the settings."""
    others = (each.name for each in store.feeds() if fold(each.name) != fold(but_for))
    objects = (each for feed in others for each in store.objects(Selection(column="", feed=feed)))
    return [each.name for each in objects if each.kind == "package"]


def _offer_packages(reading: Reading, feed: str, store: Store, writer: Writer, now: datetime) -> None:
    """To the jobs and pipelines that were loaded before them."""
    packages = [each.name for each in reading.objects if each.kind == "package"]
    for other in store.feeds() if packages else ():
        if fold(other.name) != fold(feed) and lacks_any(other.problems, packages):
            restate(store, writer, other, lambda earlier: with_more_packages(earlier, lambda: packages), now)


def load(
    store: Store,
    reading: Reading,
    source: Path | str,
    feed: str = "",
    force: bool = False,
    dry_run: bool = False,
    max_loss: float = 1,
    hints: bool = True,
) -> Loaded:
    """Replace a feed with a reading of `source`: a path, or words that describe a query or server."""
    if len(feed) > MAX_NAME:
        raise BadInput(f"The feed's name is over the limit of {MAX_NAME:,} characters.")
    origin = origin_of(source, store) if isinstance(source, Path) else source
    with suppress(_DryRun), store.writing() as writer:
        feeds = store.feeds()
        name = feed.strip() or _own_name(Path(source), origin, feeds)
        now = datetime.now(UTC)
        reading = replace(
            reading,
            flows=[flow if flow.process else flow._replace(process=name) for flow in reading.flows],
            usages=[each if each.process else each._replace(process=name) for each in reading.usages],
        )
        before = next((known for known in feeds if fold(known.name) == fold(name)), None)
        reading = with_more_packages(reading, lambda: _packages(store, name))
        reading = with_damage_held(named_as_stored(reading, name, store), before, store, force)
        reading = with_kept(reading, store, name)
        reading = told_apart(reading, name, store, writer, now)
        _offer_packages(reading, name, store, writer, now)
        if before and not force:
            refuse_emptying(before, reading, source)
        remarks = [
            *reading.remarks,
            *(alias_hints(named_databases(reading), reading, store) if hints else []),
        ]
        if isinstance(source, Path) and not (before and before.flows + before.objects):
            remarks += [
                f"The feed '{twin}' is from {source} too. If that is an old name, end it with `remove-feed`."
                for twin in (each.name for each in feeds if each.origin == origin)
                if fold(twin) != fold(name)
            ]
        change = writer.replace(name, origin, reading, now)
        if before:
            remarks += checked_loss(before, change, source, 1 if force else max_loss)
        if dry_run:
            raise _DryRun
    return Loaded(
        name, *change, reading.problems, reading.coverage, remarks, len(reading.objects), len(reading.usages)
    )
