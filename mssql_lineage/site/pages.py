"""What each page says, as plain data for the templates of either format."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from mssql_lineage.model.flows import Direction
from mssql_lineage.model.names import Name, fold
from mssql_lineage.site import figures
from mssql_lineage.site.estate import WAYS, Estate
from mssql_lineage.site.figures import Figure
from mssql_lineage.site.health import Health
from mssql_lineage.site.links import Link, database_link, process_link, system_link, table_link
from mssql_lineage.site.users import users_of
from mssql_lineage.stores.base import Record

Values = dict[str, Any]
#: A longer list is cut, and says so. A table's own flows never are.
MOST_ROWS = 2000


class Page(NamedTuple):
    template: str
    link: Link
    figure: Figure
    values: Values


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
    code: str
    ran: str


def row_of(record: Record, health: Health) -> Row:
    flow, evidence = record.flow, record.flow.evidence
    code = health.public(evidence.file) + (f", line {evidence.line}" if evidence.line else "")
    ends = table_link(flow.source), table_link(flow.target), process_link(flow.process)
    day = day_of(record.until or record.since)
    notes = "; ".join(filter(None, ("uncertain" if evidence.uncertain else "", flow.notes)))
    return Row(*ends, flow.kind, flow.transformation, notes, record.feed, day, code, evidence.last_run[:10])


def day_of(time: datetime) -> str:
    return time.date().isoformat()


def _neighbours(estate: Estate, table: Name, way: Direction) -> list[Link]:
    found = {record.flow.ends(way)[1].whole_table for record in estate.leaving(table, way)} - {table}
    return [table_link(each) for each in sorted(found, key=lambda each: each.key)]


def _processes(records: Iterable[Record]) -> list[Link]:
    return [process_link(name) for name in sorted({record.flow.process for record in records}, key=fold)]


def _by_far_end(records: list[Record], way: Direction, health: Health) -> list[list[Row]]:
    """Several processes may state one line. Those that move the value come first."""
    groups: dict[tuple[str, Name], list[Row]] = {}
    for record in records:
        groups.setdefault((record.flow.kind, record.flow.ends(way)[1]), []).append(row_of(record, health))
    return [groups[key] for key in sorted(groups)]


def _table(estate: Estate, health: Health, table: Name) -> Values:
    flows = {way: estate.by_column(table, way) for way in WAYS}
    names = sorted(estate.columns(table), key=fold)
    if any("" in each for each in flows.values()):
        names.append("")
    sides = {way: _neighbours(estate, table, way) for way in WAYS}
    records = [record for way in WAYS for record in estate.leaving(table, way)]
    feeds = {record.feed for record in records}
    users = {way: users_of(estate, table, way) for way in WAYS}
    is_bare = not all(sides[way] or users[way] for way in WAYS)
    return {
        "here": table_link(table).place,
        "trail": [system_link(table), database_link(table)],
        "columns": [
            (name, *(_by_far_end(flows[way].get(name, []), way, health) for way in WAYS)) for name in names
        ],
        "sides": sides,
        "processes": _processes(records),
        "users": users,
        "unread": health.mentioning(table, or_any=is_bare),
        # Any feed may hide what fills an empty side. Elsewhere, the page's own feeds are the ones to name.
        "doubts": [each for each in health.doubts if each.feed in feeds or is_bare],
    }


def _database(estate: Estate, health: Health, database: Name) -> Values:
    tables = [
        (
            table_link(table),
            len(estate.columns(table)),
            *(len(_neighbours(estate, table, way)) for way in WAYS),
            len(health.mentioning(table)),
        )
        for table in estate.databases[database]
    ]
    return {"trail": [system_link(database)], "tables": tables}


def databases_of(estate: Estate, system: Name) -> list[tuple[Link, int]]:
    return [(database_link(each), len(estate.databases[each])) for each in estate.systems[system]]


def _process(estate: Estate, health: Health, process: str) -> Values:
    records = estate.processes[process]

    def tables(way: Direction) -> list[Link]:
        found = {record.flow.ends(way)[1].whole_table for record in records}
        return [table_link(each) for each in sorted(found, key=lambda each: each.key)]

    reads, writes = tables("up"), tables("down")
    places = {link.place for link in (*reads, *writes)}
    return {
        "here": places.pop() if len(places) == 1 else "",
        "reads": reads,
        "writes": writes,
        "total": len(records),
        "rows": [row_of(record, health) for record in records[:MOST_ROWS]],
        "unread": health.within(process),
    }


def of_estate(estate: Estate, health: Health) -> Iterator[Page]:
    for system in estate.systems:
        values = {"databases": databases_of(estate, system)}
        yield Page("system", system_link(system), figures.of_system(estate, system), values)
    for database in estate.databases:
        figure = figures.of_database(estate, database)
        yield Page("database", database_link(database), figure, _database(estate, health, database))
    for table in estate.tables:
        yield Page("table", table_link(table), figures.of_table(estate, table), _table(estate, health, table))
    for process in estate.processes:
        figure = figures.of_process(estate, process)
        yield Page("process", process_link(process), figure, _process(estate, health, process))
