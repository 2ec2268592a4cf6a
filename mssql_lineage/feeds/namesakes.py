"""Keeps modules of one name in two databases apart, whichever feeds they come from."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial

from mssql_lineage.model.catalog import ORCHESTRATOR_KINDS, CatalogObject, process_names
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores.base import Feed, Selection, Store, Writer


def _modules(objects: Iterable[CatalogObject]) -> list[CatalogObject]:
    """A job, pipeline or package is called what its reader calls it."""
    return [each for each in objects if each.process and each.kind not in ORCHESTRATOR_KINDS]


def _renaming(modules: list[CatalogObject], processes: dict[Name, str]) -> dict[str, str]:
    pairs = ((fold(each.process), processes[each.name.key]) for each in modules)
    return {old: new for old, new in pairs if old != fold(new)}


def restate(
    store: Store, writer: Writer, feed: Feed, change: Callable[[Reading], Reading], now: datetime
) -> None:
    """It was not loaded again, so it keeps its time and any failure."""
    own = Selection(feed=feed.name)
    flows = [record.flow for record in store.records(feed=feed.name)]
    reading = Reading(flows, feed.problems, objects=list(store.objects(own)), usages=list(store.usages(own)))
    reading = change(reading)
    writer.replace(feed.name, feed.origin, reading, now)
    writer.save_feed(feed._replace(problems=reading.problems))


def named_as_stored(reading: Reading, feed: str, store: Store) -> Reading:
    """With each module under the process that its feed has for it, so that its earlier flows can be kept."""
    if not (reading.keeps or reading.files):
        return reading
    keeps = reading.keeps or (lambda flow: False)
    stored = _modules(store.objects(Selection(column="", feed=feed)))
    own = _modules(reading.objects)
    processes = {each.name.key: each.process for each in (*own, *stored)}
    # `keeps` knows a module by its reader's name for it: the short one, if it could not be read at all.
    as_read = {fold(each.process): ".".join(each.name[2:4]) for each in stored}
    as_read |= {fold(processes[each.name.key]): each.process for each in own}

    def keeps_renamed(flow: Flow) -> bool:
        return keeps(flow) or keeps(flow._replace(process=as_read.get(fold(flow.process), flow.process)))

    return replace(reading.with_processes(_renaming(own, processes)), keeps=reading.keeps and keeps_renamed)


def told_apart(reading: Reading, feed: str, store: Store, writer: Writer, now: datetime) -> Reading:
    """Gives the reading with its processes named among all the store's. Other feeds' are renamed to match."""
    others = [
        (each, _modules(store.objects(Selection(column="", feed=each.name))))
        for each in store.feeds()
        if each.objects and fold(each.name) != fold(feed)
    ]
    own = _modules(reading.objects)
    processes = process_names(
        each.name for modules in (*(found for _, found in others), own) for each in modules
    )
    for other, modules in others:
        if renamed := _renaming(modules, processes):
            restate(store, writer, other, partial(Reading.with_processes, renamed=renamed), now)
    return reading.with_processes(_renaming(own, processes))
