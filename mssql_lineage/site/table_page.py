"""The page of a table, and of all else with a table's place: a view, file, report page or sequence."""

from collections import defaultdict
from typing import Any, NamedTuple

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import Direction
from mssql_lineage.model.names import Name, fold
from mssql_lineage.questions.models import is_reporting
from mssql_lineage.site import facts, kinds
from mssql_lineage.site.code import Place
from mssql_lineage.site.estate import WAYS, Estate
from mssql_lineage.site.facts import About, End, Way
from mssql_lineage.site.health import Health
from mssql_lineage.site.links import Link, group_link
from mssql_lineage.site.users import User, by_process, first, is_own, unshown, verbs
from mssql_lineage.stores.base import Record

_PARTS = {"report page": "Visuals", "dataset": "Fields", "dimension": "Attributes"}


class Column(NamedTuple):
    #: Empty for the whole table.
    name: str
    about: About | None
    ways: list[Way]
    targets: list[End]
    #: The code that names it, where no flow shows that.
    users: list[User]


class Toucher(NamedTuple):
    """A process that names the table."""

    link: Link
    uses: list[str]
    code: Place
    #: Of its flows to and from the table. Empty if it has none.
    stated: str


def _targets(estate: Estate, records: list[Record]) -> list[End]:
    """Those that get the value come first. How they are made is on their own pages."""
    surest: dict[Name, tuple[bool, bool]] = {}
    for flow, *_ in records:
        doubts = flow.kind == "indirect", flow.evidence.uncertain
        surest[flow.target] = min(doubts, surest.get(flow.target, doubts))
    return [
        End(estate.link(name), ("indirect",) * indirect + ("uncertain",) * uncertain)
        for name, (indirect, uncertain) in sorted(surest.items(), key=lambda each: each[::-1])
    ]


def columns(estate: Estate, table: Name) -> list[Column]:
    """What may use any column is said once, in the whole table's row."""
    into, out_of = (estate.by_column(table, way) for way in WAYS)
    found = []
    for column in estate.all_columns(table):
        name = table.with_column(column)
        found.append(
            Column(
                column,
                facts.about(estate, name),
                facts.ways(estate, [*into.get(column, ()), *facts.result_flows(estate, name)]),
                _targets(estate, out_of.get(column, [])),
                by_process(estate, (each for each in unshown(estate, name, "down") if each.name.column)),
            )
        )
    any_column = [each for each in estate.usages_of(table) if not (each.name.column or each.certain)]
    ways, targets = facts.ways(estate, into.get("", ())), _targets(estate, out_of.get("", []))
    if ways or targets or (found and any_column):
        found.append(Column("", None, ways, targets, by_process(estate, any_column)))
    return found


def neighbours(estate: Estate, table: Name, way: Direction) -> list[Name]:
    found = {record.flow.ends(way)[1].whole_table for record in estate.leaving(table, way)} - {table}
    return sorted(found, key=lambda each: each.key)


def _touchers(estate: Estate, table: Name) -> list[Toucher]:
    usages: dict[str, list[Usage]] = defaultdict(list)
    records: dict[str, list[Record]] = defaultdict(list)
    uses: dict[str, set[str]] = defaultdict(set)
    for usage in estate.usages_of(table):
        if not is_own(usage):
            usages[usage.process].append(usage)
    for way in WAYS:
        for record in estate.leaving(table, way):
            flow = record.flow
            records[flow.process].append(record)
            uses[flow.process].add(
                "writes" if way == "up" else "reads" if flow.kind == "direct" else "filters"
            )
    return [
        Toucher(
            estate.link_of_process(process),
            verbs(usages[process]) or sorted(uses[process]),
            estate.code.of(first(usages[process]))
            if usages[process]
            else estate.code.of_record(records[process][0]),
            facts.stated_by(records[process]),
        )
        for process in sorted({*usages, *records}, key=lambda each: (fold(each), each))
    ]


def _parts_title(kind: str, found: list[Column]) -> str:
    parts = {each.about.kind for each in found if each.about}
    if "measure" in parts:
        return "Columns and measures" if "column" in parts else "Measures"
    return _PARTS.get(kind, "Columns")


def values(estate: Estate, health: Health, table: Name) -> dict[str, Any]:
    about, found = facts.about(estate, table), columns(estate, table)
    sides = {way: neighbours(estate, table, way) for way in WAYS}
    users = {way: len({each.process for each in unshown(estate, table, way)}) for way in WAYS}
    ways = WAYS[1:] if about.kind in kinds.WITHOUT_DATA and not (sides["up"] or users["up"]) else WAYS
    is_bare = not all(sides[way] or users[way] for way in ways)
    feeds = {record.feed for way in WAYS for record in estate.leaving(table, way)}
    own = estate.own_processes.get(table, [])
    shown = {table, *sides["up"]}
    needs = (each for process in own for each in estate.usages_by(process))
    unread = [
        *health.mentioning(table, or_any=is_bare),
        *(each for one in own for each in health.within(one)),
    ]
    near = [*sides["up"], *sides["down"]]
    group = estate.group_of.get(table)
    writers = {way.process for each in found for way in each.ways}
    return {
        # Alone, a name such as orders.csv needs no brackets.
        "title": estate.link(table).text if table.schema else table.table,
        "here": estate.link(table).place,
        "trail": facts.trail(estate, table),
        "about": about,
        "defined": estate.code.of(estate.objects[table]) if table in estate.objects else Place(),
        "group": group_link(group) if group else None,
        "has_flows": estate.has_flows(table),
        "parts_title": _parts_title(about.kind, found),
        "columns": found,
        # The only process that fills it is named once, and not in each row.
        "writer": writers.pop() if len(writers) == 1 else None,
        # Without a definition, a table may have more columns than are known.
        "is_complete": table in estate.objects
        and any(table.with_column(each.name) in estate.objects for each in found if each.name),
        "sides": {way: [estate.link(each) for each in sides[way]] for way in ways},
        "unclear_titles": facts.namesakes(map(estate.link, (table, *near)))
        + [estate.link(each).text for each in near if is_reporting(each)],
        "users": users,
        "needs": facts.named(estate, (each for each in needs if each.name.whole_table not in shown)),
        "processes": _touchers(estate, table),
        "unread": facts.linked(estate, unread),
        # Any feed may hide what fills an empty side. Elsewhere, the page's own feeds are the ones to name.
        "doubts": [each for each in health.doubts if each.feed in feeds or is_bare],
    }
