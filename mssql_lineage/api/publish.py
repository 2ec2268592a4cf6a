"""The methods that publish the site."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mssql_lineage.api.feeds import FeedMethods
from mssql_lineage.api.render import RenderMethods
from mssql_lineage.base.console import say
from mssql_lineage.base.errors import BadInput, LineageError, StoreError, one_of
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.config.settings import PNG_CHOICES
from mssql_lineage.feeds.refresh import Refreshed
from mssql_lineage.questions import changes
from mssql_lineage.questions.changes import Changes
from mssql_lineage.questions.names import require_lineage
from mssql_lineage.render.picture import ENGINES

if TYPE_CHECKING:
    from mssql_lineage.site.folder import Draft, Published

SITE = "output/site"


class Night(NamedTuple):
    refreshed: Refreshed
    #: Since the publication before; None for the first.
    changes: Changes | None
    pictures: list[Path]
    #: Why each picture of lineage.toml that failed did so.
    failed_pictures: dict[str, str]
    published: "Published"


def _check(format: str, engine: str, png: str) -> None:
    from mssql_lineage.site.build import FORMATS

    one_of(format, FORMATS, "format")
    one_of(engine, ENGINES, "engine")
    if png:
        one_of(png, PNG_CHOICES, "png")


class PublishMethods(FeedMethods, RenderMethods):
    def publish(
        self, output: str | Path = SITE, *, format: str = "html", engine: str = "auto", png: str = ""
    ) -> "Published":
        """Bring the site in this folder up to date. If that fails, the last site stays as it is.

        `png` is "all" or "levels"; by default, the setting of that name.
        """
        from mssql_lineage.site.folder import drafting

        _check(format, engine, png)
        if self.as_of:
            raise BadInput("A site shows the lineage of now. Its page of changes shows the recent past.")
        with self._open() as store:
            require_lineage(store)
        with drafting(Path(output).expanduser()) as draft:
            return self._publish(draft, format, engine, png)

    def _publish(self, draft: "Draft", format: str, engine: str, png: str) -> "Published":
        from mssql_lineage.site.build import build

        now, config = datetime.now(UTC), replace(self.config, png=png or self.config.png)
        with self._open() as store, without_cycle_collection():
            front = build(store, draft, format=format, engine=engine, config=config, now=now)
            published = draft.commit(front)
            try:
                with store.writing() as writer:
                    writer.note_publication(now)
            except StoreError as error:
                # One who may only read the store can still publish from it.
                say(
                    f"The store could not note this publication, so `changes` will not count from it. {error}"
                )
        return published

    def nightly(
        self, output: str | Path = "output", *, format: str = "html", engine: str = "auto", png: str = ""
    ) -> Night:
        """Refresh, draw into `output`, and publish into its folder `site`. A failed feed is returned."""
        from mssql_lineage.render.workers import sharing_layouts
        from mssql_lineage.site.folder import drafting

        _check(format, engine, png)
        output = Path(output).expanduser()
        with drafting(output / "site") as draft, sharing_layouts():
            refreshed = self.refresh() if self.config.feeds else Refreshed([], {})
            with self._open() as store:
                if refreshed.failed and store.is_empty():
                    causes = (
                        f"\nThe feed '{name}' failed: {cause}" for name, cause in refreshed.failed.items()
                    )
                    raise BadInput("There is no lineage to publish." + "".join(causes))
                require_lineage(store)
                last = store.last_publication()
                changed = changes.since(store, last) if last else None
                has_flows = any(feed.flows for feed in store.feeds())
            pictures = []
            # Definitions alone have pages, but no picture.
            if has_flows:
                levels = replace(self.picture(), front_only=(png or self.config.png) == "levels")
                pictures += self.render(levels, output, engine=engine)
            failed = {}
            for name in self.config.pictures:
                try:
                    pictures += self.render(self.named_picture(name), output / name, engine=engine)
                except LineageError as error:
                    failed[name] = str(error)
            return Night(refreshed, changed, pictures, failed, self._publish(draft, format, engine, png))
