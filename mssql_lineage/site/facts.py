"""What the pages of tables and of processes both say: definitions, how columns are made, and unread code."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.names import Name
from mssql_lineage.site.code import Place
from mssql_lineage.site.estate import Estate
from mssql_lineage.site.health import Unread
from mssql_lineage.site.links import Link
from mssql_lineage.site.users import first, verbs
from mssql_lineage.stores.base import NEVER, Record

_NULLS = {True: "null", False: "not null", None: ""}


class About(NamedTuple):
    kind: str
    #: With its nullability.
    data_type: str
    keys: tuple[str, ...]
    description: str
    tags: tuple[str, ...]


class End(NamedTuple):
    link: Link
    #: "indirect", "uncertain", both or neither.
    marks: tuple[str, ...] = ()


class Way(NamedTuple):
    """One way in which a column is made: the flows of one process that share their wording."""

    sources: list[End]
    kind: str
    transformation: str
    notes: str
    process: Link
    code: Place


class Named(NamedTuple):
    """A table or procedure that some code names."""

    link: Link
    uses: list[str]
    code: Place


def about(estate: Estate, name: Name) -> About:
    if not (known := estate.objects.get(name)):
        return About(estate.kind(name), "", (), "", estate.tags(name))
    data_type = " ".join(filter(None, (known.data_type, _NULLS[known.nullable])))
    return About(estate.kind(name), data_type, known.keys, known.description, estate.tags(name))


def trail(estate: Estate, name: Name) -> list[Link]:
    """The system, database and schema that hold a name."""
    depth = max(at for at, part in enumerate(name) if part)
    return [estate.link(Name(*name[:size])) for size in range(1, depth + 1) if name[size - 1]]


def result_flows(estate: Estate, column: Name) -> list[Record]:
    """Those into a column of a procedure's result set."""
    known, owner = estate.objects.get(column), estate.objects.get(column.whole_table)
    if not (known and owner):
        return []
    flows = (each.flow(column, owner.process, known.file, known.line) for each in known.sources)
    return [Record(flow, estate.code.feed_of(known), NEVER, None) for flow in flows]


def ways(estate: Estate, records: Iterable[Record]) -> list[Way]:
    """Those that move the value come first. What several feeds state is said once."""
    groups: dict[tuple[str, str, str, str], list[Record]] = defaultdict(list)
    for record in records:
        flow = record.flow
        groups[flow.kind, flow.process, flow.transformation, flow.notes].append(record)
    found = []
    for (kind, process, transformation, notes), group in sorted(groups.items()):
        certain = {each.flow.source for each in group if not each.flow.evidence.uncertain}
        sources = [
            End(estate.link(source), () if source in certain else ("uncertain",))
            for source in dict.fromkeys(each.flow.source for each in group)
        ]
        place = min(
            group, key=lambda each: (not (each.flow.evidence.file or each.row), each.flow.evidence.line)
        )
        link = estate.link_of_process(process)
        found.append(Way(sources, kind, transformation, notes, link, estate.code.of_record(place)))
    return found


def named(estate: Estate, usages: Iterable[Usage], flowing: Iterable[Name] = ()) -> list[Named]:
    """Each table or procedure of these usages, and of these ends of flows."""
    groups: dict[Name, list[Usage]] = {name.whole_table: [] for name in flowing}
    for usage in usages:
        groups.setdefault(usage.name.whole_table, []).append(usage)
    return [
        Named(estate.link(name), verbs(found), estate.code.of(first(found)) if found else Place())
        for name, found in sorted(groups.items(), key=lambda group: group[0].key)
    ]


def linked(estate: Estate, found: Iterable[Unread]) -> list[tuple[Unread, Link, Place]]:
    return [
        (
            each,
            estate.link_of_process(each.process),
            Place(each.where, estate.code.url(each.feed, each.file, each.line)),
        )
        for each in dict.fromkeys(found)
    ]


def namesakes(links: Iterable[Link]) -> list[str]:
    """The titles that several of these tables have."""
    titles = Counter(text for text, _ in {(each.text, each.page) for each in links})
    return sorted(text for text, times in titles.items() if times > 1)


def stated_by(records: list[Record]) -> str:
    """The feeds of some flows, since when they hold, and when they were last seen to run."""
    if not records:
        return ""
    feeds, times = sorted({each.feed for each in records}), [each.since for each in records]
    earliest, latest = min(times).date(), max(times).date()
    ran = max(each.flow.evidence.last_run for each in records)[:10]
    return (
        f"feed{'s' if feeds[1:] else ''} {', '.join(feeds)}, since {earliest}"
        + (f", the newest from {latest}" if latest > earliest else "")
        + (f", last ran {ran}" if ran else "")
    )
