"""The Python API: all that the tasks do, as methods of one class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from mssql_lineage import loading, refreshing, writers
from mssql_lineage.config import CONFIG_FILE, Config, FeedSettings, read_config, store_location, unknown
from mssql_lineage.errors import BadInput, one_of
from mssql_lineage.files import replacing
from mssql_lineage.loading import Loaded
from mssql_lineage.model import Direction, Flow, fold
from mssql_lineage.questions import check, processes, unread
from mssql_lineage.questions.check import Finding
from mssql_lineage.questions.current import distinct_flows
from mssql_lineage.questions.names import require_flows, resolve
from mssql_lineage.questions.processes import Process
from mssql_lineage.questions.trace import Reached, Walk
from mssql_lineage.questions.unread import Unread
from mssql_lineage.refreshing import Readings, Refreshed
from mssql_lineage.render.picture import LEVELS, SERVER_FOLDER, Picture
from mssql_lineage.stores import is_server, open_store, shown
from mssql_lineage.stores.base import Feed, Store
from mssql_lineage.writers.sheets import write_coverage


def _same(first: str, second: Path) -> bool:
    return Path(first).expanduser().resolve() == second.resolve()


class Lineage:
    """A store of lineage. Each call opens and closes it, so there is nothing to clean up."""

    def __init__(self, store: str | Path = "") -> None:
        self._location = store_location(str(store))
        #: Where the store is, without any password.
        self.location = shown(self._location)

    @cached_property
    def config(self) -> Config:
        """What lineage.toml in the current folder says."""
        return read_config()

    def _open(self, create: bool = False) -> Store:
        return open_store(self._location, create)

    def load(
        self,
        path: str | Path,
        *,
        feed: str = "",
        format: str = "",
        process: str = "",
        system: str = "",
        database: str = "",
        variables: Mapping[str, str] | None = None,
        coverage: str | Path = "",
        dry_run: bool = False,
        force: bool = False,
    ) -> Loaded:
        """Load a file or folder, replacing what its feed said before. lineage.toml gives the defaults."""
        path, settings = Path(path), FeedSettings(str(path))
        for name, known in self.config.feeds.items():
            if known.path and (fold(name) == fold(feed) if feed else _same(known.path, path)):
                feed, settings = name, replace(known, path=str(path))
        flags: dict[str, Any] = {"format": format, "process": process, "system": system, "database": database}
        settings = replace(settings, **{flag: text for flag, text in flags.items() if text})
        settings = replace(settings, variables={**settings.variables, **(variables or {})})
        if coverage and (Path(coverage).suffix.lower() != ".csv" or _same(str(coverage), path)):
            raise BadInput(f"Cannot write the coverage to {coverage}. Name a .csv file of its own.")
        with loading.without_cycle_collection():
            reading = Readings(self.config.feeds | {feed: settings}, self.config.aliases).read(feed)
            if coverage:
                with replacing(Path(coverage).expanduser()) as draft, draft.open("wb") as out:
                    write_coverage(reading.coverage, out)
            # A dry run must not leave a new store behind.
            unborn = dry_run and not is_server(self._location) and not Path(self._location).exists()
            with open_store(":memory:" if unborn else self._location, create=True) as store:
                return loading.load(store, reading, path, feed, force, dry_run)

    def refresh(self, *, feed: str = "", force: bool = False) -> Refreshed:
        """Load the feeds of lineage.toml: all, or one. A failure is returned, not raised."""
        known = self.config.feeds
        if not known:
            raise BadInput(f"{CONFIG_FILE} names no feed. `init` writes one with examples.")
        feeds = {name: each for name, each in known.items() if fold(feed) in ("", fold(name))}
        if not feeds:
            raise unknown("feed", feed, known)
        with self._open(create=True) as store, loading.without_cycle_collection():
            return refreshing.refresh(store, feeds, Readings(known, self.config.aliases), force)

    def feeds(self) -> list[Feed]:
        """The feeds in the store, by name."""
        with self._open() as store:
            return sorted(store.feeds(), key=lambda feed: fold(feed.name))

    def remove_feed(self, name: str) -> Feed:
        """End a feed's flows, and give the feed as it was."""
        with self._open() as store:
            return refreshing.remove_feed(store, name)

    def check(self, max_age_days: int | None = None) -> list[Finding]:
        """Stale and failed feeds, names that may split one table, and cycles."""
        days = self.config.max_age_days if max_age_days is None else max_age_days
        with self._open() as store, loading.without_cycle_collection():
            flows = [record.flow for record in store.records()]
            feeds = check.unwell(store.feeds(), self.config.feeds, days, datetime.now(UTC))
            return [*feeds, *check.lookalikes(flows), *check.cycles(flows)]

    def flows(self) -> list[Flow]:
        """All current flows."""
        with self._open() as store, loading.without_cycle_collection():
            require_flows(store)
            return distinct_flows(store.records())

    def export(self, output: str | Path | BinaryIO, format: str = "") -> None:
        """Write all current flows to a path or a binary stream."""
        self._write(self.flows(), output, format)

    def template(self, output: str | Path | BinaryIO, format: str = "", *, feed: str = "") -> None:
        """Write a mapping sheet, as xlsx or csv: empty, or filled with a feed's flows."""
        one_of(format or "csv", ("xlsx", "csv"), "format")
        if feed:
            with self._open() as store:
                flows = distinct_flows(store.records(feed=refreshing.find_feed(store, feed).name))
        if isinstance(output, str | Path) and Path(output).exists():
            raise BadInput(f"{output} exists, and may hold work that was not loaded. Name a new file.")
        self._write(flows if feed else [], output, format)

    def _write(self, flows: list[Flow], output: str | Path | BinaryIO, format: str) -> None:
        if not isinstance(output, str | Path):
            return writers.write(flows, format or "csv", output)
        path = Path(output)
        if _same(self.location, path):
            raise BadInput(f"{path} is the store itself. Write to another file.")
        ending = path.suffix.lower()[1:]
        if not format and ending in ("xls", "ods", "xlsm"):
            raise BadInput(f"A workbook is written as xlsx. Name the file {path.with_suffix('.xlsx')}.")
        with replacing(path) as draft, draft.open("wb") as out:
            return writers.write(flows, format or (ending if ending in writers.FORMATS else "csv"), out)

    def impact(self, name: str, depth: int | None = None) -> list[Reached]:
        """Everything downstream of a name, nearest first."""
        return self._trace(name, "down", depth)

    def origin(self, name: str, depth: int | None = None) -> list[Reached]:
        """Everything upstream of a name, nearest first."""
        return self._trace(name, "up", depth)

    def _trace(self, name: str, direction: Direction, depth: int | None) -> list[Reached]:
        with self._open() as store:
            return Walk(store, direction).reached(resolve(store, name, self.config.aliases), depth)

    def unread(self, name: str, rows: Iterable[Reached] = ()) -> list[Unread]:
        """The code that was not understood, and that mentions this name's table or one in its answer."""
        with self._open() as store:
            return unread.mentioning(store, name, [row.name for row in rows], self.config.aliases)

    def process(self, name: str) -> Process:
        """The columns that a process reads and writes."""
        with self._open() as store:
            return processes.describe(store, name)

    def processes(self) -> dict[str, int]:
        """Each process, with its number of flows."""
        with self._open() as store:
            return processes.flow_counts(store)

    def picture(
        self,
        levels: Sequence[str] = LEVELS,
        *,
        focus: str = "",
        direction: str = "both",
        depth: int | None = None,
        process: str = "",
        indirect: bool = False,
        format: str = "png",
        max_side: int = 4000,
    ) -> Picture:
        """Check the options of a picture, and find the focus and process that they name."""
        with self._open() as store:
            return Picture(
                levels=tuple(levels),
                focus=resolve(store, focus, self.config.aliases) if focus else None,
                direction=direction,
                depth=depth,
                process=processes.resolve_process(store, process) if process else "",
                indirect=indirect,
                format=format,
                max_side=max_side,
            )

    def named_picture(self, name: str) -> Picture:
        """A picture of lineage.toml."""
        if name not in self.config.pictures:
            raise unknown("picture", name, self.config.pictures)
        options = asdict(self.config.pictures[name])
        level = options.pop("level").lower()
        options["depth"] = options["depth"] or None
        return self.picture([level] if level else LEVELS, **options)

    def render(
        self,
        picture: Picture,
        output: str | Path = "output",
        *,
        engine: str = "auto",
        server_folder: str = SERVER_FOLDER,
    ) -> list[Path]:
        """Draw a picture into a folder, and list its files. A server draws unless `engine` is local."""
        from mssql_lineage.render.drawing import draw

        with self._open() as store:
            return draw(store, picture, Path(output), engine, server_folder)
