"""Writes a whole site into a draft. What the last site has, from the same inputs, is kept."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from typing import TYPE_CHECKING

from mssql_lineage.base.errors import BadInput, one_of
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.config.settings import Config
from mssql_lineage.questions import changes, nights
from mssql_lineage.render.picture import ENGINES
from mssql_lineage.site import alerts, pages, problems, scripts
from mssql_lineage.site.changes import figure_of_changes, of_changes
from mssql_lineage.site.estate import Estate, digest
from mssql_lineage.site.figures import Figure
from mssql_lineage.site.folder import Draft
from mssql_lineage.site.health import Health, minute_of
from mssql_lineage.site.links import Link, level_link
from mssql_lineage.site.output import CHANGES, FRONT, HEALTH, Output
from mssql_lineage.site.pages import Page
from mssql_lineage.site.pictures import Pictures
from mssql_lineage.stores.base import Store

if TYPE_CHECKING:
    from mssql_lineage.server.connection import Server

FORMATS = ("html", "markdown")


def _server(store: Store, engine: str) -> "Server | None":
    server: Server | None = getattr(store, "server", None)
    if one_of(engine, ENGINES, "engine") == "server" and server is None:
        raise BadInput(f"--engine server needs an mssql:// store, and {store.location} is a file.")
    return None if engine == "local" else server


def build(store: Store, draft: Draft, *, format: str, engine: str, config: Config, now: datetime) -> str:
    """Returns the path of the front page."""
    output = Output(draft, one_of(format, FORMATS, "format"))
    server = _server(store, engine)
    with without_cycle_collection():
        estate = Estate.of_store(store, config)
        health = Health(store.feeds(), config, now)
        pictures = Pictures(output, estate, server, config.png)
        _write_estate(output, pictures, store, estate, health, config)
        totals = _write_changes(output, pictures, estate, health, nights.recent(store, now), now)
        _write_front(output, pictures, estate, health, totals, now)
        unread = problems.listed(estate, health, output)
        output.write(
            "health", HEALTH, health=health, causes=problems.by_cause(unread), published=minute_of(now)
        )
        if output.is_html:
            scripts.write_problems(draft, problems.as_data(unread))
            scripts.write_nightly(draft, health, now)
        alerts.put_on_every_page(output, health)
    return output.path(FRONT)


def _write_pages(
    output: Output, pictures: Pictures, wanted: Iterable[Page], write_data: Callable[[], list[str]] = list
) -> list[str]:
    """Returns the files of the pages, their pictures and the data. R draws while the rest is written."""
    draft, waiting, paths = output.draft, dict[Link, Page](), list[str]()

    def write(page: Page, picture: str | None) -> None:
        template, link, figure, values = page.template, page.link, page.figure, page.values()
        key = digest(pictures.edition, template, link, bool(figure), values)
        if picture or not draft.reuse(f"page {link.page}", key):
            picture = picture or (pictures.kept(link.page) if figure else "")
            output.write(template, link.page, link=link, picture=picture, **values)
            draft.note(f"page {link.page}", key, [output.path(link.page)])
        paths.extend(pictures.files[link.page] if figure else [output.path(link.page)])

    def to_draw() -> Iterator[tuple[Link, Figure]]:
        for page in wanted:
            if page.figure:
                waiting[page.link] = page
                yield page.link, page.figure
            else:
                write(page, None)
        paths.extend(write_data())

    with closing(pictures.draw(to_draw())) as drawn:
        for link, picture in drawn:
            write(waiting[link], picture)
    return paths


def _write_estate(
    output: Output, pictures: Pictures, store: Store, estate: Estate, health: Health, config: Config
) -> None:
    """The flows themselves are compared: a store's revision need not follow their evidence."""
    settings = config.groups, config.tags, config.entry_points, estate.code.settings
    stated = estate.records, estate.usages, list(estate.objects.values())
    key = digest(pictures.edition, stated, health.doubts, health.problems, settings)
    if output.draft.reuse("estate", key) is not None:
        return
    paths = _write_pages(
        output,
        pictures,
        pages.of_estate(estate, health, store, config),
        lambda: scripts.write_estate(output.draft, estate, health) if output.is_html else [],
    )
    output.draft.note("estate", key, paths)


def _write_changes(
    output: Output,
    pictures: Pictures,
    estate: Estate,
    health: Health,
    recent: list[nights.Night],
    now: datetime,
) -> dict[str, int]:
    link, values = Link("Recent changes", CHANGES), of_changes(estate, health, recent, now, output.live)
    if figure := figure_of_changes(estate, recent):
        _write_pages(output, pictures, [Page("changes", link, figure, values.copy)])
    else:
        output.write("changes", CHANGES, link=link, picture="", **values)
    return dict(values["totals"])


def _write_front(
    output: Output, pictures: Pictures, estate: Estate, health: Health, totals: dict[str, int], now: datetime
) -> None:
    """It opens on the first sheet of the tables' level: the map, or all tables if they fit one."""
    # Quotes in users' text are escaped, so only our own links match.
    picture = (
        pictures.kept(level_link("table").page).replace(' href="../', ' href="') if estate.records else ""
    )
    output.write(
        "front",
        FRONT,
        picture=picture,
        levels=pages.LEVEL_LINKS,
        **pages.of_front(estate),
        health=health,
        changed=totals,
        days=changes.RECENT_DAYS,
        published=minute_of(now),
    )
