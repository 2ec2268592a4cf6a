"""What keeps what in use: the graph that `unused` marks from its roots."""

from collections import defaultdict
from typing import Literal, NamedTuple

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.external_names import DBT_TEST
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.questions.inventory import Inventory
from mssql_lineage.questions.models import is_reporting

#: `data` is read column by column, `code` is called, and a `name` is in use wherever it is written down.
Role = Literal["data", "code", "name"]
#: The kinds that can be unused. Any other is a root, as a trigger, policy, job, package or file is.
ROLES: dict[str, Role] = {
    "table": "data",
    "view": "data",
    "procedure": "code",
    "function": "code",
    "synonym": "name",
    "type": "name",
    "sequence": "name",
}
#: The kinds that stand in a column's place. They are listed for `data`.
PARTS = ("column", "measure")


class Fact(NamedTuple):
    """A node other than a name, which stands for "this is in use"."""

    #: Every column of a table is in use; a process runs; or it, or one it calls, writes what is in use.
    that: Literal["all of", "runs", "serves"]
    subject: Name | str


Node = Name | Fact


class Liveness:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self.keeps: dict[Node, list[Node]] = defaultdict(list)
        self.roots: list[Node] = []
        #: What each name directly feeds, and the processes that use it in other ways.
        self.users: dict[Name, set[Name | str]] = defaultdict(set)
        self._returned: set[tuple[str, Name]] = set()
        self._outflows: dict[tuple[str, Name], list[Flow]] = defaultdict(list)
        self._write_lines = {(each.file, each.line) for each in inventory.usages if each.use == "write"}
        self._last_writes: dict[tuple[str, Name], int] = defaultdict(int)
        self._objects()
        for flow in inventory.flows:
            self._flow(flow)
        self._usages()

    def _role(self, name: Name) -> Role | None:
        return ROLES.get(self._inventory.kind(name.whole_table))

    def _objects(self) -> None:
        inventory, keeps = self._inventory, self.keeps
        for name, each in inventory.objects.items():
            table = name.whole_table
            if name.column:
                keeps[Fact("all of", table)].append(name)
                keeps[name].append(table)
                if each.keys:
                    keeps[table].append(name)
                if inventory.kind(table) == "procedure":
                    process = fold(inventory.objects[table].process)
                    self._returned.update((process, source.name) for source in each.sources)
                continue
            keeps[Fact("all of", name)] += [
                name,
                *(Fact("all of", to) for to in inventory.synonyms.get(name, ())),
            ]
            if each.kind not in ROLES:
                self.roots.append(Fact("all of", name))
        for history, table in inventory.versioned.items():
            for column in (history, *inventory.columns[history]):
                keeps[column].append(table.with_column(column.column))
                keeps[table.with_column(column.column)].append(column)
                self.users[column].add(table.with_column(column.column))

    def _keep(self, user: Node, name: Name, shown: Name | str, *, whole: bool = False) -> None:
        table = name.whole_table
        self.keeps[user] += (Fact("all of", table), table) if whole else (name, table)
        for each in (name, table, *(self._inventory.columns.get(table, ()) if whole else ())):
            self.users[each].add(shown.whole_table if each == table and isinstance(shown, Name) else shown)

    def _flow(self, flow: Flow) -> None:
        source, target, process = flow.source, flow.target, fold(flow.process)
        self._keep(target, source, target, whole=flow.kind == "direct" and not source.column)
        for name in {source, source.whole_table}:
            self._outflows[process, name].append(flow)
        if target not in self._inventory.objects:
            self.keeps[target.whole_table].append(target)
        self._write(process, target.whole_table)

    def _write(self, process: str, table: Name) -> None:
        self.keeps[table].append(Fact("serves", process))
        if table not in self._inventory.objects:
            # Whatever reads a table that is not loaded is not loaded either.
            self.roots.append(table)

    def _process(self, process: str, file: str) -> None:
        runs = Fact("runs", fold(process))
        owners = self._inventory.owners(process, file)
        self.keeps[Fact("serves", fold(process))].append(runs)
        if not owners:
            self.roots.append(runs)
        for owner in owners:
            self.keeps[owner.name].append(runs)
            if ROLES.get(owner.kind) == "code":
                self.keeps[runs].append(owner.name)

    def _usages(self) -> None:
        inventory = self._inventory
        reads: dict[tuple[str, Name], list[Usage]] = defaultdict(list)
        for process, file in {(each.process, each.file) for each in inventory.usages}:
            self._process(process, file)
        for usage in inventory.every_usage():
            if usage.last_run:
                self.roots.append(Fact("runs", fold(usage.process)))
                if usage.use != "write":
                    self.roots += (usage.name, usage.name.whole_table)
        for usage in inventory.usages:
            name, process = usage.name, fold(usage.process)
            if usage.process.startswith(DBT_TEST):
                # A test is there for its table's sake.
                continue
            if usage.use == "write" and is_reporting(name):
                self._last_writes[process, name.whole_table] = usage.line
            elif usage.use == "write":
                self._write(process, name.whole_table)
                if not name.column:
                    self._last_writes[process, name] = max(self._last_writes[process, name], usage.line)
                if inventory.kind(name.whole_table) != "table":
                    self._keep(Fact("runs", process), name, usage.process)
            elif usage.use in ("read", "filter"):
                reads[process, name].append(usage)
            elif usage.use == "call":
                self._keep(Fact("runs", process), name, usage.process, whole=True)
                if inventory.kind(name) == "procedure":
                    self.keeps[Fact("serves", fold(inventory.objects[name].process))].append(
                        Fact("serves", process)
                    )
            elif self._needs_what_it_defines(usage):
                self._keep(Fact("runs", process), name, usage.process)
        for (process, name), usages in reads.items():
            self._read(process, name, usages)

    def _needs_what_it_defines(self, usage: Usage) -> bool:
        """A trigger or a synonym is no reason to keep its table, and a history table follows its own."""
        owners = self._inventory.owners(usage.process, usage.file)
        table = self._inventory.versioned.get(usage.name.whole_table)
        return not owners or not all(
            owner.name == table
            or (owner.kind in ("trigger", "synonym") and self._role(usage.name) in ("data", "code"))
            for owner in owners
        )

    def _read(self, process: str, name: Name, usages: list[Usage]) -> None:
        """A read is left to its flows only if they account for it. It may steer an IF, or be returned."""
        flows, first = self._outflows.get((process, name), []), usages[0]
        if flows and is_reporting(name):
            # Within models and reports, nothing is read but for a flow's target.
            return
        whole = not name.column and not all(each.certain for each in usages)
        kinds = {owner.kind for owner in self._inventory.owners(first.process, first.file)}
        steers = any(flow.kind == "indirect" for flow in flows)
        if (
            whole
            or not flows
            or self._role(name) != "data"
            or "function" in kinds
            or (process, name) in self._returned
            or not (steers or all(each.use == "read" for each in usages))
            or not (kinds == {"view"} or self._only_in_writes(process, usages, flows))
        ):
            self._keep(Fact("runs", process), name, first.process, whole=whole)

    def _only_in_writes(self, process: str, usages: list[Usage], flows: list[Flow]) -> bool:
        """A value that is written by a later statement was in a variable or #table, and may go anywhere."""
        tables = {flow.target.whole_table for flow in flows}
        last_write = max(self._last_writes.get((process, table), 0) for table in tables)
        if any(each.line < last_write or "@" in each.text or "#" in each.text for each in usages):
            return False
        places = {(each.file, each.line, each.use) for each in usages}
        if not usages[0].name.column:
            return len(places) <= len(tables)
        # Both branches of a MERGE name a column, for one flow.
        return len(places) <= len({flow.target for flow in flows}) or all(
            place[:2] in self._write_lines for place in places
        )
