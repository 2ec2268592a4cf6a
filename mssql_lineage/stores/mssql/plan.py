"""Works out what a load must change in SQL Server. It is here, and not in T-SQL, so that it can be tested."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from mssql_lineage.model.flows import Flow, combine
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores.encoding import write_evidence

Rows = list[Any]


class Entity(NamedTuple):
    """A row of dbo.DataEntity. A new one has the id 0."""

    id: int
    system: str
    database: str
    schema: str
    table: str
    column: str
    declared: bool
    feed: int

    @property
    def name(self) -> Name:
        return Name(*self[1:6])


class Spellings:
    """One spelling for each part of each name."""

    def __init__(self) -> None:
        self._parts: dict[tuple[str, ...], str] = {}
        self._names: dict[Name, Name] = {}

    def first(self, name: Name) -> Name:
        """The name, with each part as it was first given."""
        if name not in self._names:
            key = name.key
            parts = (self._parts.setdefault(key[: at + 1], part) for at, part in enumerate(name))
            self._names[name] = Name._make(parts)
        return self._names[name]


def plan_entities(stored: Sequence[Entity], reading: Reading, feed: int) -> list[Entity]:
    """The entities to add or respell.

    A declared spelling beats any other. Otherwise the first one stays, until its own feed changes it.
    """
    ends = list(dict.fromkeys(end for flow in reading.flows for end in flow[:2]))
    spellings = Spellings()
    for declared, given in ((True, reading.declared), (False, ends)):
        kept = [entity for entity in stored if entity.declared == declared]
        others = [entity.name for entity in kept if entity.feed != feed]
        for name in (*others, *given, *(entity.name for entity in kept)):
            spellings.first(name)
    declaring = {name.key for name in reading.declared}
    changes = []
    for entity in stored:
        claimed = not entity.declared and entity.name.key in declaring
        name = spellings.first(entity.name)
        if claimed or name != entity.name:
            changes.append(
                Entity(entity.id, *name, claimed or entity.declared, feed if claimed else entity.feed)
            )
    known = {entity.name.key for entity in stored}
    new = dict.fromkeys(spellings.first(name) for name in ends if name.key not in known)
    return changes + [Entity(0, *name, name.key in declaring, feed) for name in new]


def plan_flows(
    stored: Iterable[Sequence[Any]],
    flows: Iterable[Flow],
    entities: Sequence[Entity],
    processes: Iterable[str],
) -> tuple[int, Rows, Rows, Rows]:
    """The feed's size, and the three lists of dbo.Save_Lineage_Flows: ended, revised and added."""
    ids = {entity.name.key: entity.id for entity in reversed(entities)}
    spelled = {fold(process): process for process in processes}
    wanted: dict[tuple[int, int, str, str], Flow] = {}
    for flow in flows:
        flow = flow._replace(process=spelled.setdefault(fold(flow.process), flow.process))
        key = (ids[flow.source.key], ids[flow.target.key], fold(flow.process), str(flow.kind))
        wanted[key] = combine(wanted[key], flow) if key in wanted else flow
    total = len(wanted)
    ended: Rows = []
    revised: Rows = []
    for number, source, target, process, kind, transformation, notes, evidence in stored:
        key = (source, target, fold(process), kind)
        if key not in wanted or wanted[key][4:6] != (transformation, notes):
            ended.append(number)
            continue
        flow = wanted.pop(key)
        if (details := (flow.process, write_evidence(flow.evidence))) != (process, evidence):
            revised.append((number, *details))
    added = [(*key[:2], *flow[2:6], write_evidence(flow.evidence)) for key, flow in wanted.items()]
    return total, ended, revised, added
