"""What a process reads, writes and calls."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from mssql_lineage.base.errors import AmbiguousName, UnknownName
from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import split
from mssql_lineage.questions.catalog import Catalog
from mssql_lineage.questions.names import require_lineage
from mssql_lineage.questions.process_graph import ListedStep, ProcessGraph
from mssql_lineage.stores.base import Selection, Store


class Process(NamedTuple):
    name: str
    reads: list[Name]
    writes: list[Name]
    #: The procedures and functions that it calls, and the processes that call it.
    calls: list[Name]
    callers: list[str]
    #: The jobs, packages and pipelines of this name, with their schedules.
    definitions: Sequence[CatalogObject] = ()
    #: Its steps at any depth, in the order that they run.
    steps: Sequence[ListedStep] = ()
    #: The outermost jobs, packages and pipelines that run it.
    run_by: Sequence[CatalogObject] = ()
    #: If it is a step, those that it waits for.
    after: Sequence[str] = ()


def _modules(store: Store) -> dict[str, Name]:
    return {each.process: each.name for each in store.objects(Selection(column="")) if each.process}


def flow_counts(store: Store) -> dict[str, int]:
    """Each process, in order, with its number of flows. A table is one only if it has a computed column."""
    require_lineage(store)
    counts = Counter(flow[2] for flow in {record.flow[:4] for record in store.records()})
    steps = (step.process for each in store.objects(Selection(column="")) for step in each.steps)
    names = {
        *counts,
        *_modules(store),
        *steps,
        *(each.process for each in store.usages() if each.use != "define"),
    }
    return {name: counts[name] for name in sorted(names, key=fold)}


def resolve_process(store: Store, typed: str) -> str:
    """The process as the store spells it. A module may be typed as any name is, with more or fewer parts."""
    for record in store.records(process=typed) if typed.strip() else ():
        return record.flow.process
    for usage in store.usages(Selection(process=typed)) if typed.strip() else ():
        return usage.process
    counts, parts = flow_counts(store), tuple(map(fold, split(typed)))
    known = {fold(name): name for name in counts}
    if fold(typed) in known:
        return known[fold(typed)]
    ending = {name for key, name in known.items() if key.endswith("." + fold(typed))}
    ending |= {process for process, name in _modules(store).items() if name.key[:4][-len(parts) :] == parts}
    flowing = [name for name in ending if counts[name]]
    if len(ending) == 1 or (len(parts) == 1 and len(flowing) == 1):
        return (flowing or list(ending))[0]
    if ending:
        listed = "\n  ".join(sorted(ending, key=fold))
        raise AmbiguousName(f"'{typed}' fits several processes. Type one in full:\n  {listed}")
    near = "".join(f"\n  {known[key]}" for key in get_close_matches(fold(typed), known, 5))
    hint = f"Did you mean:{near}" if near else "`processes` lists them."
    raise UnknownName(f"No process is called '{typed}'. {hint}")


def _with(flowing: set[Name], named: set[Name]) -> list[Name]:
    """A table that is only named adds nothing to its columns."""
    with_columns = {name.whole_table for name in flowing | named if name.column}
    return sorted(flowing | (named - with_columns))


def describe(store: Store, typed: str) -> Process:
    name, catalog = resolve_process(store, typed), Catalog(store)
    graph = ProcessGraph.of_store(store, orchestrated_only=True)
    steps, nodes = graph.steps_of(name), graph.nodes(name)
    # A job, package, pipeline or container does what its steps do.
    parts = [name, *(step.process for step in steps)]
    flows = [record.flow for part in parts for record in store.records(process=part)]
    usages = [usage for part in parts for usage in catalog.of_process(part)]
    starters = {
        each.name: each for node in nodes for each in graph.started_by(node) if each.name not in nodes
    }
    own = [each.name for each in store.objects(Selection(column="", process=name))]
    return Process(
        name,
        _with(
            {flow.source for flow in flows}, {each.name for each in usages if each.use in ("read", "filter")}
        ),
        _with({flow.target for flow in flows}, {each.name for each in usages if each.use == "write"}),
        sorted({each.name for each in usages if each.use == "call"}),
        sorted({each.process for each in catalog.usages(own) if each.use == "call"}, key=fold),
        [graph.orchestrators[node] for node in nodes if isinstance(node, Name)],
        steps,
        list(starters.values()),
        graph.after.get(name, ()),
    )
