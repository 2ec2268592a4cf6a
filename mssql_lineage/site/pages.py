"""What each page says, as plain data for the templates of either format."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from mssql_lineage.config.settings import Config
from mssql_lineage.render.picture import LEVELS
from mssql_lineage.render.stated import Stated
from mssql_lineage.site import figures, listings, lists, process_page, table_page
from mssql_lineage.site.code import CodeLinks, Place
from mssql_lineage.site.estate import Estate
from mssql_lineage.site.figures import Figure
from mssql_lineage.site.health import Health
from mssql_lineage.site.kinds import SYSTEM_OBJECT, UNDEFINED
from mssql_lineage.site.links import Link, database_link, group_link, level_link, process_link, table_link
from mssql_lineage.stores.base import Record, Store

Values = dict[str, Any]
LEVEL_LINKS = [level_link(level) for level in LEVELS]


class Page(NamedTuple):
    template: str
    link: Link
    figure: Figure | None
    #: Asked for once the picture is there, so that R draws the next ones meanwhile.
    values: Callable[[], Values]


class Row(NamedTuple):
    """One feed's statement of a flow."""

    source: Link
    target: Link
    process: Link
    kind: str
    transformation: str
    notes: str
    feed: str
    #: The day on which it was added, or removed.
    date: str
    #: Its place in the code, and the day on which it last ran.
    code: Place
    ran: str


def row_of(record: Record, health: Health, links: CodeLinks) -> Row:
    flow, evidence = record.flow, record.flow.evidence
    code = links.of_record(record)
    # A removed flow's line now holds other code, and its file may be gone.
    code = Place(health.public(code.text), "" if record.until else code.url)
    ends = table_link(flow.source), table_link(flow.target), process_link(flow.process)
    day = day_of(record.until or record.since)
    notes = "; ".join(filter(None, ("uncertain" if evidence.uncertain else "", flow.notes)))
    return Row(*ends, flow.kind, flow.transformation, notes, record.feed, day, code, evidence.last_run[:10])


def day_of(time: datetime) -> str:
    return time.date().isoformat()


def _of_places(estate: Estate, health: Health, config: Config) -> Iterator[Page]:
    for system, databases in estate.contents.items():
        figure = figures.of_system(estate, system) if system in estate.systems else None
        yield Page("listing", estate.link(system), figure, partial(listings.of_system, estate, system))
        for database, schemas in databases.items():
            figure = figures.of_database(estate, database) if database in estate.databases else None
            values = partial(listings.of_database, estate, health, database)
            yield Page("listing", database_link(database), figure, values)
            for schema in (database._replace(schema=each) for each in schemas if each):
                values = partial(listings.of_schema, estate, health, schema, schemas[schema.schema])
                # The only schema's picture would be its database's.
                figure = figures.of_schema(estate, schema) if len(schemas) > 1 else None
                yield Page("listing", estate.link(schema), figure, values)
    for group, names in estate.groups.items():
        values = partial(listings.of_group, estate, health, names, config.groups[group])
        yield Page(
            "listing", group_link(group), figures.of_group(estate, group, names, config.groups), values
        )


def _of_processes(estate: Estate, health: Health, store: Store) -> Iterator[Page]:
    stated = Stated(store) if estate.graph.orchestrators else None
    dynamic = [each for each in health.problems if each.procedures]
    for process in estate.process_pages:
        figure = figures.of_runner(stated, process) if stated else None
        if not figure and process in estate.processes:
            figure = figures.of_process(estate, process)
        values = partial(process_page.values, estate, health, process, dynamic)
        yield Page("process", process_link(process), figure, values)
    for process in estate.processes:
        if (link := estate.link_of_process(process)).page != process_link(process).page:
            yield Page("moved", process_link(process), None, partial(dict, to=link))


def of_estate(estate: Estate, health: Health, store: Store, config: Config) -> Iterator[Page]:
    """Tables come first, as their pictures keep R busy while the other pages are made."""
    for table in filter(estate.has_table_page, estate.names):
        figure = figures.of_copied_source(estate, table) if config.png == "levels" else None
        figure = figure or (figures.of_table(estate, table) if estate.has_flows(table) else None)
        yield Page("table", table_link(table), figure, partial(table_page.values, estate, health, table))
    yield from _of_processes(estate, health, store)
    yield from _of_places(estate, health, config)
    for level, figure in (figures.of_levels(estate, config.groups) if estate.records else {}).items():
        yield Page("level", level_link(level), figure, partial(dict, levels=LEVEL_LINKS))
    for template, link, values in lists.of_store(store, estate, health, config):
        yield Page(template, link, None, partial(dict, values, lists=lists.ALL))


def of_front(estate: Estate) -> Values:
    """What the front page says below its map."""
    return {
        "counts": listings.in_words(
            estate, (each for each in estate.names if estate.kind(each) not in (UNDEFINED, SYSTEM_OBJECT))
        ),
        "drawn": len(estate.tables),
        "most": listings.MOST_NAMES,
        "flows": len({record.flow[:4] for record in estate.records}),
        "systems": [(estate.link(each), listings.databases_of(estate, each)) for each in estate.contents],
        "groups": [(group_link(group), len(names)) for group, names in estate.groups.items()],
        "runners": [
            (estate.link(name), estate.kind(name), "; ".join(estate.objects[name].schedules))
            for name in estate.graph.roots()
        ],
        "others": [
            process_link(each)
            for each in estate.process_pages
            if not estate.definitions(each) and each not in estate.graph.owner
        ],
        "lists": lists.ALL,
    }
