"""Where values begin: the far ends of direct flows, for many columns at once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from mssql_lineage.model.names import Name
from mssql_lineage.stores.base import Store

#: A name keeps one more than this, to show that there are more.
MOST = 8


def _upstream(store: Store, names: Collection[Name]) -> dict[Name, set[Name]]:
    """These names and all that feed them, each with those that it feeds."""
    sources: dict[Name, set[Name]] = defaultdict(set)
    feeds: dict[Name, set[Name]] = {name: set() for name in names}
    fetched, frontier = set[Name](), list(names)
    while frontier:
        tables = {name.whole_table for name in frontier} - fetched
        fetched |= tables
        for flow, *_ in store.touching(tables, "up") if tables else ():
            if flow.surely_moves:
                sources[flow.target].add(flow.source)
        steps = [(each, name) for name in frontier for each in sources[name] | sources[name.whole_table]]
        frontier = list({source for source, _ in steps if source not in feeds})
        for source, name in steps:
            feeds.setdefault(source, set()).add(name)
    return feeds


def _flood(feeds: dict[Name, set[Name]], start: Name, is_open: Callable[[Name], bool]) -> Iterator[Name]:
    """The caller closes each name that it is given."""
    waiting = [start]
    while waiting:
        if is_open(name := waiting.pop()):
            yield name
            waiting += feeds[name]


def _not_reached_by_earlier(feeds: dict[Name, set[Name]], names: list[Name]) -> list[Name]:
    starts, left = [], set(feeds)
    for start in names:
        if start in left:
            starts.append(start)
            for name in _flood(feeds, start, left.__contains__):
                left.remove(name)
    return starts


def first_sources(store: Store, names: Collection[Name]) -> dict[Name, tuple[Name, ...]]:
    """A name that nothing feeds is its own first source. One name stands for a cycle that nothing feeds."""
    feeds = _upstream(store, names)
    # What neither an earlier nor a later start reaches is in a source component.
    starts = _not_reached_by_earlier(feeds, sorted(feeds))
    roots = sorted(_not_reached_by_earlier(feeds, starts[::-1]))
    firsts: dict[Name, tuple[Name, ...]] = dict.fromkeys(feeds, ())

    def add(root: Name) -> None:
        # All that a full name feeds is full too.
        for name in _flood(feeds, root, lambda name: len(firsts[name]) <= MOST and root not in firsts[name]):
            firsts[name] += (root,)

    for root in roots:
        add(root)
    return firsts
