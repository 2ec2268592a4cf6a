"""The methods that change the store, and those about its feeds."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from mssql_lineage.api.base import LineageBase, same_file
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import replacing
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.config.settings import CONFIG_FILE, FeedSettings, unknown
from mssql_lineage.feeds import loader, refresh
from mssql_lineage.feeds.loader import Loaded
from mssql_lineage.feeds.refresh import Readings, Refreshed
from mssql_lineage.model.names import fold
from mssql_lineage.questions import check
from mssql_lineage.questions.catalog import Catalog
from mssql_lineage.questions.check import Finding
from mssql_lineage.stores import is_server, open_store
from mssql_lineage.stores.base import Feed
from mssql_lineage.writers.sheets import write_coverage


class FeedMethods(LineageBase):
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
        encoding: str = "",
    ) -> Loaded:
        """Load a file or folder, replacing what its feed said before. lineage.toml gives the defaults."""
        path, settings = Path(path), FeedSettings(str(path), max_loss=self.config.max_loss)
        for name, known in self.config.feeds.items():
            if known.path and (fold(name) == fold(feed) if feed else same_file(known.path, path)):
                feed, settings = name, replace(known, path=str(path))
        flags: dict[str, Any] = {"format": format, "process": process, "system": system, "database": database}
        flags["encoding"] = encoding
        settings = replace(settings, **{flag: text for flag, text in flags.items() if text})
        settings = replace(settings, variables={**settings.variables, **(variables or {})})
        if coverage and (Path(coverage).suffix.lower() != ".csv" or same_file(str(coverage), path)):
            raise BadInput(f"Cannot write the coverage to {coverage}. Name a .csv file of its own.")
        if coverage:
            self._refuse_overwriting(Path(coverage).expanduser())
        with without_cycle_collection():
            reading = Readings(self.config.feeds | {feed: settings}, self.config.aliases).read(feed)
            if coverage:
                with replacing(Path(coverage).expanduser()) as draft, draft.open("wb") as out:
                    write_coverage(reading.coverage, out)
            # A dry run must not leave a new store behind.
            has_no_store = dry_run and not is_server(self._location) and not Path(self._location).exists()
            with open_store(":memory:", create=True) if has_no_store else self._open(create=True) as store:
                return loader.load(store, reading, path, feed, force, dry_run, settings.max_loss)

    def refresh(self, *, feed: str = "", force: bool = False) -> Refreshed:
        """Load the feeds of lineage.toml: all, or one. A failure is returned, not raised."""
        known = self.config.feeds
        if not known:
            if not Path(CONFIG_FILE).exists():
                raise BadInput(f"This folder has no {CONFIG_FILE}. `init` writes one with examples.")
            raise BadInput(
                f'{CONFIG_FILE} names no feed. Add a line [feeds.NAME], and path = "FILE" below it.'
            )
        feeds = {name: each for name, each in known.items() if fold(feed) in ("", fold(name))}
        if not feeds:
            raise unknown("feed", feed, known)
        with self._open(create=True) as store, without_cycle_collection():
            return refresh.refresh(store, feeds, Readings(known, self.config.aliases), force)

    def feeds(self) -> list[Feed]:
        """The feeds in the store, by name."""
        with self._open() as store:
            return sorted(store.feeds(), key=lambda feed: fold(feed.name))

    def remove_feed(self, name: str) -> Feed:
        """End a feed's flows, and give the feed as it was."""
        with self._open() as store:
            return refresh.remove_feed(store, name)

    def check(self, max_age_days: int | None = None) -> list[Finding]:
        """Stale and failed feeds, names that no definition has or that may split one table, and cycles."""
        days = self.config.max_age_days if max_age_days is None else max_age_days
        with self._open() as store, without_cycle_collection():
            records, objects = list(store.records()), list(store.objects())
            flows, usages = (
                [record.flow for record in records],
                chain(store.usages(), Catalog(store).shown_by(records)),
            )
            feeds = check.stale_or_failed(store.feeds(), self.config.feeds, days, datetime.now(UTC))
            return [
                *feeds,
                *check.undefined(objects, usages if objects else ()),
                *check.lookalikes(flows),
                *check.cycles(flows),
            ]
