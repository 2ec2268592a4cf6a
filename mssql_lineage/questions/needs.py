"""Which process needs which, and through what tables."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from mssql_lineage.model.names import Name
from mssql_lineage.questions.graphs import components
from mssql_lineage.questions.inventory import Inventory
from mssql_lineage.questions.work import Work

#: For each process, those that it needs, with the tables between them.
Needs = dict[str, dict[str, set[Name]]]
#: An audit table takes no more columns than this from other tables, as a watermark does.
MOST_COPIED = 2


class _Writers:
    """Those of one table."""

    def __init__(self) -> None:
        self.filling: list[str] = []
        self.not_reading: list[str] = []
        self.emptying: list[str] = []
        self.by_column: dict[str, list[str]] = defaultdict(list)

    def before(self, work: Work, table: Name) -> Iterable[str]:
        """Those that a reader needs. Two that merge into one table do not need each other."""
        if not (written := work.writes.get(table)):
            return self.filling or self.emptying
        return [*self.not_reading, *self.supplying(work.reads[table], written)]

    def supplying(self, read: set[str], written: set[str]) -> list[str]:
        """Those that write a column which a process reads, and does not write itself."""
        columns = () if "" in written else (*(self.by_column if "" in read else read), "")
        return [
            each for column in columns if column not in written for each in self.by_column.get(column, ())
        ]


def _writers(steps: Mapping[str, Work]) -> dict[Name, _Writers]:
    found: dict[Name, _Writers] = defaultdict(_Writers)
    for process, work in steps.items():
        only_empties = not work.derives and not any(work.writes.values())
        for table, columns in work.writes.items():
            writers = found[table]
            if only_empties:
                writers.emptying.append(process)
            elif columns or table in work.derives:
                writers.filling.append(process)
                writers.not_reading += [] if table in work.reads else [process]
                for column in columns:
                    writers.by_column[column].append(process)
    return found


def audit_tables(steps: Mapping[str, Work], inventory: Inventory) -> dict[Name, set[str]]:
    """Tables that no data passes through, each with the processes that write it beside other tables."""
    writers = _writers(steps)
    copied: dict[Name, set[str]] = defaultdict(set)
    onward: dict[Name, set[Name]] = defaultdict(set)
    for flow in inventory.flows:
        source, target = flow.source.whole_table, flow.target.whole_table
        if flow.kind == "direct" and source != target:
            copied[target].add(flow.target.column)
            onward[source].add(target)
    shared = {
        table: beside
        for table, each in writers.items()
        if len(beside := {process for process in each.filling if len(steps[process].writes) > 1}) > 1
        and len(copied[table]) <= MOST_COPIED
        and "" not in copied[table]
        and table not in inventory.versioned
    }
    return {
        table: beside
        for table, beside in shared.items()
        if not copied[table] or all(other in shared or other not in writers for other in onward[table])
    }


class Dependencies:
    def __init__(self, steps: Mapping[str, Work], audit: Mapping[Name, set[str]]) -> None:
        self.needs: Needs = {process: defaultdict(set) for process in steps}
        #: The audit tables that would have made a cycle.
        self.set_aside: set[Name] = set()
        self._writers = _writers(steps)
        # Thousands may write an audit table beside their own, so those wait for `_untangle`.
        alone = _writers({process: work for process, work in steps.items() if len(work.writes) == 1})
        for process, work in steps.items():
            for table in work.reads.keys() & self._writers.keys():
                if table not in audit:
                    self._add(process, self._writers[table].before(work, table), table)
                else:
                    written = work.writes.get(table, set())
                    self._add(process, alone[table].supplying(work.reads[table] or {""}, written), table)
            for table, columns in work.writes.items():
                if columns and table not in audit:
                    self._add(process, self._writers[table].emptying, table)
        self._untangle(steps, audit)

    def _add(self, process: str, others: Iterable[str], table: Name) -> None:
        for other in others:
            if other != process:
                self.needs[process][other].add(table)

    def _untangle(self, steps: Mapping[str, Work], audit: Mapping[Name, set[str]]) -> None:
        """An audit table orders processes only where that makes no cycle."""
        graph: dict[str | Name, Iterable[str | Name]] = {}
        graph.update(audit.items())
        for process, work in steps.items():
            graph[process] = [*self.needs[process], *(table for table in work.reads if table in audit)]
        number = components(graph)
        for process, work in steps.items():
            for table in work.reads.keys() & audit.keys():
                if number[process] == number[table]:
                    self.set_aside.add(table)
                else:
                    self._add(process, audit[table], table)
        cycle = components(self.needs)
        for process, others in self.needs.items():
            for other in [other for other in others if cycle[other] == cycle[process]]:
                aside = {table for table in others[other] if table in audit}
                self.set_aside |= aside
                others[other] -= aside
                if not others[other]:
                    del others[other]

    def writing(self, tables: Collection[Name]) -> list[str]:
        found = (self._writers[table] for table in tables if table in self._writers)
        return [process for each in found for process in each.filling or each.emptying]
