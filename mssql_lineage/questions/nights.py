"""The changes of the last days, night by night. A night is the loads between two publications."""

from bisect import bisect_left
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

from mssql_lineage.questions.changes import RECENT_DAYS, Changes, compare
from mssql_lineage.stores.base import NEVER, Record, Store
from mssql_lineage.stores.past import PastStore

#: Loads this far apart are of two nights, though nothing was published between them.
_PAUSE = timedelta(hours=12)
#: Each costs a walk of the lineage as it then was, so only the newest nights with removed flows get one.
_MOST_WALKS = 7


class Night(NamedTuple):
    #: Of its last load that changed a flow.
    time: datetime
    #: Without what first loads brought.
    changes: Changes
    #: The number of flows of each feed that was loaded for the first time.
    first_loads: dict[str, int]


def _ends(loads: dict[datetime, set[str]], publications: list[datetime]) -> list[datetime]:
    """The last load of each night. Before any known publication, a feed's next load starts a night."""
    ends: list[datetime] = []
    feeds: set[str] = set()
    for time in sorted(loads):
        earlier = bisect_left(publications, time)
        if (
            not ends
            or earlier != bisect_left(publications, ends[-1])
            or time - ends[-1] > _PAUSE
            or (not earlier and feeds & loads[time])
        ):
            ends.append(time)
            feeds = set()
        ends[-1] = time
        feeds |= loads[time]
    return ends


def _held(records: list[Record], time: datetime) -> list[Record]:
    return [each for each in records if each.since <= time and (each.until is None or each.until > time)]


def start_of_recent(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=RECENT_DAYS)


def recent(store: Store, now: datetime) -> list[Night]:
    """The newest first. A night on which nothing changed is left out."""
    start = start_of_recent(now)
    first: dict[str, datetime] = {}
    records: list[Record] = []
    by_time: dict[datetime, list[Record]] = defaultdict(list)
    for record in store.history(NEVER):
        first[record.feed] = min(record.since, first.get(record.feed, record.since))
        if record.until is None or record.until > start:
            records.append(record)
        for time in (record.since, record.until):
            if time and time > start:
                by_time[time].append(record)
    ends = _ends(
        {time: {each.feed for each in found} for time, found in by_time.items()}, store.publications()
    )
    moved: list[set[object]] = [set() for _ in ends]
    brought: list[Counter[str]] = [Counter() for _ in ends]
    for time, found in by_time.items():
        at = bisect_left(ends, time)
        brought[at].update(each.feed for each in found if time == first[each.feed])
        moved[at].update(each.flow[:4] for each in found if time != first[each.feed])
    # Another feed may have stated the same flow all along.
    stated: dict[object, list[Record]] = {flow: [] for flows in moved for flow in flows}
    for record in records if stated else ():
        if record.flow[:4] in stated:
            stated[record.flow[:4]].append(record)

    nights, walks = [], 0
    for at, end in reversed(list(enumerate(ends))):
        begin = ends[at - 1] if at else start
        involved = [record for flow in moved[at] for record in stated[flow]]
        states = _held(involved, begin), _held(involved, end)
        changes = compare(None, begin, *states)
        if changes.removed and walks < _MOST_WALKS:
            changes, walks = compare(PastStore(store, end), begin, *states), walks + 1
        if brought[at] or changes.added or changes.removed or changes.reworded:
            nights.append(Night(end, changes, dict(sorted(brought[at].items()))))
    return nights
