"""What each process that can be run reads and writes, with all that runs as part of it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from mssql_lineage.model.names import Name
from mssql_lineage.questions.graphs import reached, reverse
from mssql_lineage.questions.inventory import Inventory
from mssql_lineage.questions.models import is_query_time, is_reporting

#: The kinds that are never run by themselves. A table is a process for its computed columns.
_PASSIVE = ("view", "function", "trigger", "table", "synonym", "policy", "type", "page", "dataset")
#: Tables, each with some of its columns. The column "" stands for any.
Columns = dict[Name, set[str]]


@dataclass
class Work:
    reads: Columns = field(default_factory=lambda: defaultdict(set))
    #: A table with no column only loses rows.
    writes: Columns = field(default_factory=lambda: defaultdict(set))
    #: The tables that it fills from others, or chooses rows of.
    derives: set[Name] = field(default_factory=set)
    #: The columns whose values it moves, and the tables into which it moves those of others.
    copies: Columns = field(default_factory=lambda: defaultdict(set))
    fills: set[Name] = field(default_factory=set)

    def include(self, other: "Work") -> None:
        self.fills |= other.fills
        for own, others in (
            (self.reads, other.reads),
            (self.writes, other.writes),
            (self.copies, other.copies),
        ):
            for table, columns in others.items():
                own[table] |= columns
        self.derives |= other.derives


def _add(tables: Columns, name: Name, *, whole: bool) -> None:
    tables[name.whole_table].update([name.column] if name.column or whole else ())


class Workload:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        #: By process. What is never run by itself is under its name.
        self._own: dict[str | Name, Work] = defaultdict(Work)
        self.calls: dict[str | Name, set[str | Name]] = defaultdict(set)
        self._triggers: dict[Name, set[str | Name]] = defaultdict(set)
        self._gather()
        helpers = self._helpers()
        self._parts = self._parts_of_each(helpers)
        self.steps: dict[str, Work] = {}
        #: For what runs only as part of other processes, those processes.
        self.hosts: dict[str | Name, list[str]] = defaultdict(list)
        for process in [each for each in self._own if isinstance(each, str) and each not in helpers]:
            work, parts = self._whole([process])
            if work.writes:
                self.steps[process] = work
                for part in parts:
                    self.hosts[part].append(process)

    def _doers(self, process: str, file: str) -> list[str | Name]:
        owners = self._inventory.owners(process, file)
        return [each.name if each.kind in _PASSIVE else process for each in owners] or [process]

    def doer(self, name: Name) -> str | Name:
        known = self._inventory.objects.get(name)
        return known.process if known and known.process and known.kind not in _PASSIVE else name

    def _gather(self) -> None:
        inventory = self._inventory
        for usage in inventory.usages:
            if is_reporting(usage.name):
                continue
            for doer in self._doers(usage.process, usage.file):
                work = self._own[doer]
                if usage.use in ("read", "filter", "write"):
                    tables = work.writes if usage.use == "write" else work.reads
                    _add(tables, usage.name, whole=not usage.certain)
                elif usage.use == "call" and (isinstance(doer, str) or inventory.kind(doer) != "table"):
                    self.calls[doer].add(self.doer(usage.name))
                elif isinstance(doer, Name) and inventory.kind(doer) == "trigger":
                    self._triggers[usage.name].add(doer)
        for flow in inventory.flows:
            target, direct = flow.target.whole_table, flow.kind == "direct"
            passive = is_query_time(flow, inventory)
            for doer in [target] if passive else self._doers(flow.process, flow.evidence.file):
                work = self._own[doer]
                _add(work.reads, flow.source, whole=direct)
                if direct:
                    _add(work.copies, flow.source, whole=True)
                if direct and doer != target and flow.source.whole_table != target:
                    work.fills.add(target)
                # A view's flows end at the view, which stores nothing.
                if doer != target:
                    _add(work.writes, flow.target, whole=direct)
                    work.derives.add(target)
        for history, table in inventory.versioned.items():
            self._own[history].reads[table].add("")

    def _helpers(self) -> set[str | Name]:
        """Called procedures that write nothing, and shared ones that only write what they are given."""
        callers = reverse(self.calls)
        found: set[str | Name] = set()
        for process, others in callers.items():
            work = self._own.get(process, Work())
            writing = sum(bool(self._own[other].writes) for other in others if other != process)
            if not work.writes or (writing > 1 and work.reads.keys() <= work.writes.keys()):
                found.add(process)
        return found

    def _parts_of_each(self, helpers: set[str | Name]) -> dict[str | Name, list[str | Name]]:
        return {
            doer: [
                *(table for table in work.reads if table in self._own),
                *(callee for callee in self.calls.get(doer, ()) if callee in helpers),
                *(trigger for table in work.writes for trigger in self._triggers.get(table, ())),
            ]
            for doer, work in self._own.items()
        }

    def _whole(self, starts: Iterable[str | Name]) -> tuple[Work, list[str | Name]]:
        work, parts = Work(), list(reached(self._parts, starts))
        for part in parts:
            if part in self._own:
                work.include(self._own[part])
        for table in [table for table in work.writes if self._inventory.kind(table) == "synonym"]:
            del work.writes[table]
        return work, parts

    def behind(self, doers: Iterable[str | Name]) -> set[Name]:
        """The tables among these, and all that reading or running them reads."""
        starts = list(doers)
        return {*(each for each in starts if isinstance(each, Name)), *self._whole(starts)[0].reads}
