"""The model's tables, and their rows as CSV. The queries in templates/pbip/ give the same from a server."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mssql_lineage.base.limits import MAX_REACH_ROWS
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.questions.unread import only_flows
from mssql_lineage.stores.base import Feed, Store
from mssql_lineage.writers.pbip.reach import CUT, reach

_Row = Sequence[object]
_REACH = ("Start ID", "Reached ID", "Steps", "Route")
COLUMNS = {
    "Objects": (
        "ID",
        "System",
        "Database",
        "Table",
        "Column",
        "Name",
        "Table name",
        "Kind",
        "Data type",
        "Description",
    ),
    "Flows": ("Target ID", "Source", "Target", "Process", "Kind", "Certainty", "Transformation"),
    "Usages": ("Object ID", "Process", "Use", "File"),
    "Problems": ("Feed", "File", "Place", "Process", "Cause"),
    "Downstream": _REACH,
    "Upstream": _REACH,
}
NUMBERS = frozenset(("ID", "Target ID", "Object ID", *_REACH))
DIRECTIONS: dict[str, Direction] = {"Downstream": "down", "Upstream": "up"}
WHOLE_TABLE, NO_DATABASE = "(whole table)", "(none)"
FAILED = "The feed failed to load, so it may be out of date."
#: Text that starts so gets an apostrophe, in case a spreadsheet opens the file. The model takes it off.
_GUARDED = tuple("'=+-@\t\r")


class Data(NamedTuple):
    #: Each table's CSV.
    files: dict[str, bytes]
    #: How many names have only a part of their reach, in each table of reach.
    cut: dict[str, int]


def _dotted(parts: Iterable[str]) -> str:
    return ".".join(filter(None, parts))


def _objects(ids: Mapping[Name, int], objects: Iterable[CatalogObject]) -> Iterator[_Row]:
    stated: dict[Name, list[tuple[str, str, str]]] = defaultdict(list)
    for each in objects:
        stated[each.name].append((each.kind, each.data_type, each.description))
    for name, number in ids.items():
        kind, data_type, description = map(max, zip(("", "", ""), *stated.get(name, ()), strict=True))
        yield (
            number,
            name.system,
            name.database or NO_DATABASE,
            _dotted(name[2:4]),
            name.column or WHOLE_TABLE,
            _dotted(name),
            _dotted(name[:4]),
            kind or ("column" if name.column else "table"),
            data_type,
            description,
        )


def _flows(ids: Mapping[Name, int], flows: Iterable[Flow]) -> Iterator[_Row]:
    for flow in flows:
        certainty = "uncertain" if flow.evidence.uncertain else "certain"
        ends = _dotted(flow.source), _dotted(flow.target)
        yield ids[flow.target], *ends, flow.process, flow.kind, certainty, flow.transformation


def _usages(ids: Mapping[Name, int], usages: Iterable[Usage]) -> Iterator[_Row]:
    """What may be of any column of a table is also given for each of them."""
    inside: dict[Name, list[Name]] = defaultdict(list)
    for name in ids:
        inside[name.whole_table].append(name)
    for usage in usages:
        for name in [usage.name] if usage.certain or usage.name.column else inside[usage.name]:
            yield ids[name], usage.process, usage.use, usage.file


def _problems(feeds: Iterable[Feed]) -> Iterator[_Row]:
    for feed in feeds:
        yield from ((feed.name, each.file, each.place, each.process, each.cause) for each in feed.problems)
        if feed.failure:
            yield feed.name, "", "", "", FAILED
        if feed.cataloged is None:
            yield feed.name, "", "", "", only_flows(feed)


def _guarded(rows: Iterable[_Row]) -> Iterator[_Row]:
    for row in sorted(set(map(tuple, rows))):
        yield [f"'{cell}" if isinstance(cell, str) and cell.startswith(_GUARDED) else cell for cell in row]


def _csv(table: str, rows: Iterable[_Row]) -> bytes:
    text = io.TextIOWrapper(io.BytesIO(), "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(COLUMNS[table])
    writer.writerows(rows)
    return text.detach().getvalue()


def data(store: Store) -> Data:
    flows = [record.flow for record in store.records()]
    objects, usages = list(store.objects()), list(store.usages())
    names = {end for flow in flows for end in flow[:2]}
    names.update((each.name for each in objects), (each.name for each in usages))
    ids = {name: number for number, name in enumerate(sorted(names), 1)}
    rows = {
        "Objects": _objects(ids, objects),
        "Flows": _flows(ids, flows),
        "Usages": _usages(ids, usages),
        "Problems": _problems(store.feeds()),
    }
    files = {table: _csv(table, _guarded(each)) for table, each in rows.items()}
    for table, direction in DIRECTIONS.items():
        files[table] = _csv(table, reach(ids, flows, direction, MAX_REACH_ROWS))
    return Data(files, {table: files[table].count(b",%d\r\n" % CUT) for table in DIRECTIONS})
