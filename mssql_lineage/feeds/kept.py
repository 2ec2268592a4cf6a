"""What a feed said before, and goes on saying: for code that cannot be read now, and for earlier runs."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import TypeVar

from mssql_lineage.model.catalog import CatalogObject, Usage, usages_of_flow
from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores.base import Selection, Store

_Item = TypeVar("_Item")


def _merged(
    new: list[_Item], earlier: Iterable[_Item], key: Callable[[_Item], Hashable], ran: Callable[[_Item], str]
) -> list[_Item]:
    """An earlier one that is stated again gives way, unless it ran later: captures come in any order."""
    runs = {key(each): ran(each) for each in new}
    kept = [each for each in earlier if key(each) not in runs or ran(each) > runs[key(each)]]
    replaced = set(map(key, kept))
    return [*(each for each in new if key(each) not in replaced), *kept]


def _as_flow(each: CatalogObject | Usage, last_run: str = "") -> Flow:
    """For `Reading.keeps`, which goes by process, file, table and last run."""
    return Flow(each.name, each.name, each.process, evidence=Evidence(file=each.file, last_run=last_run))


def with_kept(reading: Reading, store: Store, feed: str) -> Reading:
    if not (keeps := reading.keeps):
        return reading
    earlier_flows = [each.flow for each in store.records(feed=feed) if keeps(each.flow)]
    flows = _merged(
        reading.flows,
        earlier_flows,
        lambda flow: flow.key,
        lambda flow: flow.evidence.last_run,
    )
    # A feed that was last loaded in format 1 has only the usages that its flows show.
    stored = list(store.usages(Selection(feed=feed))) or [
        usage
        for flow in earlier_flows
        for usage in usages_of_flow(flow, flow.evidence.file, flow.evidence.line)
    ]
    usages = _merged(
        reading.usages,
        (each for each in stored if keeps(_as_flow(each, each.last_run))),
        lambda usage: (usage.name.key, fold(usage.process), usage.use, usage.file),
        lambda usage: usage.last_run,
    )
    earlier = list(store.objects(Selection(feed=feed)))
    # A module stays, with its columns, while anything of it does. One that only ran has no file.
    active = {fold(flow.process) for flow in flows} | {fold(usage.process) for usage in usages}
    modules = {
        each.name.key
        for each in earlier
        if each.process and (keeps(_as_flow(each)) or (not each.file and fold(each.process) in active))
    }
    objects = _merged(
        reading.objects,
        (each for each in earlier if each.name.whole_table.key in modules or keeps(_as_flow(each))),
        lambda each: each.name.key,
        lambda each: "",
    )
    return replace(reading, flows=flows, usages=usages, objects=objects)
