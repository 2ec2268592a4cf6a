"""What changed since a time: flows added, removed and reworded, and what lies downstream of the removed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from mssql_lineage.model.names import Name
from mssql_lineage.questions.trace import Reached, Walk
from mssql_lineage.stores.base import NEVER, Record, Store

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


def _compare(store: Store, time: datetime, starts: Mapping[str, datetime]) -> Changes:
    """`starts` has a later time for some feeds."""

    def start(record: Record) -> datetime:
        return max(time, starts.get(record.feed, time))

    moved = [record for record in store.history(time) if (record.until or record.since) > start(record)]
    # Another feed may have stated the same flow all along.
    flows, tables = {r.flow[:4] for r in moved}, {r.flow.target.whole_table for r in moved}
    steady = [r for r in store.touching(tables, "up") if r.since <= start(r) and r.flow[:4] in flows]
    before = _by_flow(steady + [record for record in moved if record.since <= start(record)])
    after = _by_flow(steady + [record for record in moved if record.until is None])
    removed = [records[0] for flow, records in before.items() if flow not in after]
    reworded = [
        Reworded(min(before[flow], key=lambda r: r.until is None), max(records, key=lambda r: r.since))
        for flow, records in after.items()
        if flow in before and _wording(before[flow]) != _wording(records)
    ]
    added = [records[0] for flow, records in after.items() if flow not in before]
    return Changes(time, added, removed, reworded, _downstream(store, removed))


def since(store: Store, time: datetime) -> Changes:
    """The lineage then against the lineage now. A flow that came and went in between is no change."""
    return _compare(store, time, {})


def recent(store: Store, now: datetime) -> Changes:
    """Those of the last days, counted from midnight. What a feed's first load brought is no change."""
    first: dict[str, datetime] = {}
    for record in store.history(NEVER):
        first[record.feed] = min(record.since, first.get(record.feed, record.since))
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    return _compare(store, midnight - timedelta(days=RECENT_DAYS), first)
