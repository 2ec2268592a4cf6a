"""What changed since a time: flows added, removed and reworded, and what lies downstream of the removed."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from mssql_lineage.model.names import Name
from mssql_lineage.questions.trace import Reached, Walk
from mssql_lineage.stores.base import Record, Store

RECENT_DAYS = 30


class Reworded(NamedTuple):
    """A flow whose transformation or notes changed."""

    before: Record
    after: Record


class Changes(NamedTuple):
    since: datetime
    #: A record's `since` is when it was added, and its `until` when it was removed.
    added: list[Record]
    removed: list[Record]
    reworded: list[Reworded]
    #: The targets of the removed flows at depth 1, and all that current flows lead to from them.
    downstream: list[Reached]


def _by_flow(records: Iterable[Record]) -> dict[object, list[Record]]:
    found: dict[object, list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: (record.flow, record.feed, record.since)):
        found[record.flow[:4]].append(record)
    return found


def _wording(records: list[Record]) -> set[tuple[str, str]]:
    return {(record.flow.transformation, record.flow.notes) for record in records}


def _downstream(store: Store, removed: list[Record]) -> list[Reached]:
    lost: dict[Name, list[Record]] = defaultdict(list)
    for record in removed:
        lost[record.flow.target].append(record)
    first = {}
    for name, records in lost.items():
        flow = min((record.flow for record in records), key=lambda flow: flow.kind)
        processes = sorted({record.flow.process for record in records})
        first[name] = Reached(name, 1, flow.kind, [flow.source, name], processes, not name.column, records)
    return Walk(store, "down").beyond(first)


def compare(
    store: Store | None, time: datetime, before: Iterable[Record], after: Iterable[Record]
) -> Changes:
    """Two states of the same flows. `store` has the later one whole; without it, nothing is downstream."""
    old, new = _by_flow(before), _by_flow(after)
    removed = [records[0] for flow, records in old.items() if flow not in new]
    reworded = [
        Reworded(min(old[flow], key=lambda r: r in records), max(records, key=lambda r: r.since))
        for flow, records in new.items()
        if flow in old and _wording(old[flow]) != _wording(records)
    ]
    added = [records[0] for flow, records in new.items() if flow not in old]
    return Changes(time, added, removed, reworded, _downstream(store, removed) if store else [])


def since(store: Store, time: datetime) -> Changes:
    """The lineage then against the lineage now. A flow that came and went in between is no change."""
    moved = list(store.history(time))
    # Another feed may have stated the same flow all along.
    flows, tables = {r.flow[:4] for r in moved}, {r.flow.target.whole_table for r in moved}
    steady = [r for r in store.touching(tables, "up") if r.since <= time and r.flow[:4] in flows]
    before = [record for record in moved if record.since <= time]
    return compare(
        store, time, steady + before, steady + [record for record in moved if record.until is None]
    )
