"""What a process reads and writes."""

from collections import Counter
from difflib import get_close_matches
from typing import NamedTuple

from mssql_lineage.base.errors import AmbiguousName, UnknownName
from mssql_lineage.model.names import Name, fold
from mssql_lineage.questions.names import require_flows
from mssql_lineage.stores.base import Store


class Process(NamedTuple):
    name: str
    reads: list[Name]
    writes: list[Name]


def flow_counts(store: Store) -> dict[str, int]:
    """Each process, in order, with its number of flows."""
    require_flows(store)
    counts = Counter(flow[2] for flow in {record.flow[:4] for record in store.records()})
    return {name: counts[name] for name in sorted(counts, key=fold)}


def resolve_process(store: Store, typed: str) -> str:
    """The process as the store spells it. A procedure's leading parts may be left out."""
    for record in store.records(process=typed) if typed.strip() else ():
        return record.flow.process
    known = {fold(name): name for name in flow_counts(store)}
    ending = [name for key, name in known.items() if key.endswith("." + fold(typed))]
    if len(ending) == 1:
        return ending[0]
    if ending:
        raise AmbiguousName(f"'{typed}' fits several processes. Type one in full:\n  " + "\n  ".join(ending))
    near = "".join(f"\n  {known[key]}" for key in get_close_matches(fold(typed), known, 5))
    hint = f"Did you mean:{near}" if near else "`processes` lists them."
    raise UnknownName(f"No process is called '{typed}'. {hint}")


def describe(store: Store, typed: str) -> Process:
    name = resolve_process(store, typed)
    flows = [record.flow for record in store.records(process=name)]
    return Process(name, sorted({flow.source for flow in flows}), sorted({flow.target for flow in flows}))
