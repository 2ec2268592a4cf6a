"""Puts a reading into a store as one feed."""

import platform
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_NAME
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Covered, Problem, Reading
from mssql_lineage.stores import is_server
from mssql_lineage.stores.base import Feed, Store


class Loaded(NamedTuple):
    feed: str
    flows: int
    added: int
    removed: int
    problems: list[Problem]
    coverage: list[Covered]
    remarks: list[str]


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


def _with_kept(flows: list[Flow], earlier: Iterable[Flow]) -> list[Flow]:
    """An earlier flow that is stated again gives way, unless it ran later: captures come in any order."""
    runs = {flow.key: flow.evidence.last_run for flow in flows}
    kept = {f.key: f for f in earlier if f.key not in runs or f.evidence.last_run > runs[f.key]}
    return [*(flow for flow in flows if flow.key not in kept), *kept.values()]


def load(
    store: Store,
    reading: Reading,
    source: Path | str,
    feed: str = "",
    force: bool = False,
    dry_run: bool = False,
) -> Loaded:
    """Replace a feed with a reading of `source`: a path, or words that describe a query or server."""
    if len(feed) > MAX_NAME:
        raise BadInput(f"The feed's name is over the limit of {MAX_NAME:,} characters.")
    origin = origin_of(source, store) if isinstance(source, Path) else source
    with suppress(_DryRun), store.writing() as writer:
        feeds = store.feeds()
        name = feed.strip() or _own_name(Path(source), origin, feeds)
        flows = [flow if flow.process else flow._replace(process=name) for flow in reading.flows]
        if reading.keeps:
            flows = _with_kept(flows, filter(reading.keeps, (each.flow for each in store.records(feed=name))))
        before = sum(known.flows for known in feeds if fold(known.name) == fold(name))
        if before and not flows and not force:
            raise BadInput(
                f"{source} gives no flows, so loading it would empty the feed '{name}' of its {before:,}. "
                "Add --force to do that."
            )
        remarks = list(reading.remarks)
        if isinstance(source, Path) and not before:
            remarks += [
                f"The feed '{twin}' is from {source} too. If that is an old name, end it with `remove-feed`."
                for twin in (each.name for each in feeds if each.origin == origin)
                if fold(twin) != fold(name)
            ]
        change = writer.replace(name, origin, replace(reading, flows=flows), datetime.now(UTC))
        if dry_run:
            raise _DryRun
    return Loaded(name, *change, reading.problems, reading.coverage, remarks)
