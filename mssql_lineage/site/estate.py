"""All current flows, objects and usages, read once, and the page that each name and process has."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from mssql_lineage.config.settings import Config
from mssql_lineage.model.catalog import ORCHESTRATOR_KINDS, CatalogObject, Usage
from mssql_lineage.model.external_names import DBT
from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.questions import tagged
from mssql_lineage.questions.catalog import merged
from mssql_lineage.questions.models import is_reporting
from mssql_lineage.questions.process_graph import ProcessGraph
from mssql_lineage.site import kinds, links
from mssql_lineage.site.code import CodeLinks
from mssql_lineage.site.groups import members
from mssql_lineage.site.links import Link, process_link, table_link
from mssql_lineage.stores.base import Record, Store

WAYS: tuple[Direction, ...] = ("up", "down")


class Findable(NamedTuple):
    #: None for a group, and for a process that is no object.
    name: Name | None
    kind: str
    #: Its title, page and place. `fragment` is its anchor.
    link: Link
    description: str = ""
    tags: tuple[str, ...] = ()


def _by_key(names: Iterable[Name]) -> list[Name]:
    return sorted(names, key=lambda name: name.key)


class Estate:
    """`tables`, `databases`, `systems` and `processes` are those of flows, which can be drawn.

    `names`, `contents` and `process_pages` have all that has a page.
    """

    def __init__(
        self,
        records: Iterable[Record],
        usages: Iterable[Usage] = (),
        objects: Iterable[CatalogObject] = (),
        unread: Iterable[str] = (),
        groups: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """`unread` has the processes of code that was not understood."""
        self.code = CodeLinks()
        self.spread = tagged.Spread([], [])
        self._tags: dict[Name, list[str]] = defaultdict(list)
        self._add_flows(records)
        self._add_catalog(usages, objects)
        self._add_processes(unread)
        self._add_contents(groups or {})

    @classmethod
    def of_store(cls, store: Store, config: Config) -> "Estate":
        unread = (problem.process for feed in store.feeds() for problem in feed.problems)
        estate = cls(store.records(), store.usages(), store.objects(), unread, config.groups)
        estate.code = CodeLinks(config, store)
        if config.tags or any(each.tags for each in estate.objects.values()):
            estate.spread = tagged.survey(store, config.tags)
        for row in estate.spread.rows:
            if row.name == row.source:
                estate._tags[row.name].append(row.tag)
        return estate

    def _add_flows(self, records: Iterable[Record]) -> None:
        self.records = sorted(records, key=lambda record: (record.flow, record.feed))
        self._leaving: dict[Direction, dict[Name, dict[str, list[Record]]]] = {"up": {}, "down": {}}
        self.processes: dict[str, list[Record]] = defaultdict(list)
        for record in self.records:
            self.processes[record.flow.process].append(record)
            for way, near in zip(WAYS, (record.flow.target, record.flow.source), strict=True):
                self._leaving[way].setdefault(near.whole_table, {}).setdefault(near.column, []).append(record)
        self.tables = _by_key({*self._leaving["up"], *self._leaving["down"]})
        self.has_indirect = any(record.flow.kind == "indirect" for record in self.records)
        #: The tables of each database, and the databases of each system.
        self.databases: dict[Name, list[Name]] = {}
        self.systems: dict[Name, list[Name]] = {}
        for table in self.tables:
            self.databases.setdefault(Name(*table[:2]), []).append(table)
        for database in self.databases:
            self.systems.setdefault(Name(database.system), []).append(database)

    def _add_catalog(self, usages: Iterable[Usage], objects: Iterable[CatalogObject]) -> None:
        self.usages = sorted(usages)
        self._usages: dict[Name, dict[str, list[Usage]]] = {}
        self._usages_by: dict[str, list[Usage]] = defaultdict(list)
        for usage in self.usages:
            self._usages.setdefault(usage.name.whole_table, {}).setdefault(usage.name.column, []).append(
                usage
            )
            self._usages_by[fold(usage.process)].append(usage)
        stated = list(objects)
        self.objects = {each.name: each for each in merged(stated)}
        self._defined: dict[Name, dict[str, None]] = defaultdict(dict)
        homes = {name: each.file for name, each in self.objects.items() if not name.column}
        # Columns that another file adds come last. Those of one line stay as their feed states them.
        for each in sorted(
            (each for each in stated if each.name.column),
            key=lambda each: (each.file != homes.get(each.name.whole_table), each.file, each.line),
        ):
            self._defined[each.name.whole_table][each.name.column] = None
        self.graph = ProcessGraph(self.objects.values(), self.usages)
        wholes = (name.whole_table for name in self.objects)
        #: Each table, and all else that stands in a table's place.
        self.names = _by_key(name for name in {*self.tables, *self._usages, *wholes} if name.table)

    def _add_processes(self, unread: Iterable[str]) -> None:
        #: The objects that each process is. A job is often called what its package is.
        self._definitions: dict[str, list[CatalogObject]] = defaultdict(list)
        namesakes: dict[str, list[Name]] = defaultdict(list)
        for each in self.objects.values():
            if each.process and not each.name.column:
                self._definitions[fold(each.process)].append(each)
            elif not each.name.column:
                namesakes[fold(".".join(each.name[2:4]))].append(each.name)
        named = [each.process for each in self.objects.values()] + [each.process for each in self.usages]
        spelled = {fold(each): each for each in (*unread, *self.graph.owner, *named) if each}
        spelled |= {fold(each): each for each in self.processes}
        self._links: dict[str, Link] = {}
        #: Those that have a page of their own.
        self.process_pages: list[str] = []
        #: The processes that only define a table, view or measure, and are shown on its page.
        self.own_processes: dict[Name, list[str]] = defaultdict(list)
        for key, process in sorted(spelled.items()):
            if subject := self._subject(process, namesakes.get(key, [])):
                self._links[key] = Link(process, table_link(subject).page, column=subject.column)
                self.own_processes[subject.whole_table].append(process)
            elif process in self.graph.owner and not (process in self.processes or key in self._definitions):
                owner = process_link(self.graph.owner[process].process)
                self._links[key] = Link(process, owner.page, anchor=links.step_anchor(process))
            else:
                self._links[key] = process_link(process)
                self.process_pages.append(process)

    def _subject(self, process: str, namesakes: list[Name]) -> Name | None:
        """What a process is the definition of, if that has a table's page."""
        flows = [record.flow for record in self.processes.get(process, ())]
        if defined := self.definitions(process):
            namesakes = (
                [defined[0].name] if len(defined) == 1 and self.has_table_page(defined[0].name) else []
            )
        elif process in self.graph.owner:
            return None
        elif len(targets := {flow.target.whole_table for flow in flows}) == 1:
            target = flows[0].target
            if is_reporting(target) and all(flow.evidence.seen for flow in flows):
                return target if process.endswith(f"[{target.column}]") else targets.pop()
            if kinds.is_dbt_model(process) and flows[0].evidence.seen:
                return targets.pop()
        if len(namesakes) == 1 and all(namesakes[0][:4] in (flow[0][:4], flow[1][:4]) for flow in flows):
            return namesakes[0]
        return None

    def _add_contents(self, groups: Mapping[str, Sequence[str]]) -> None:
        #: The names in each schema, the schemas of each database, and the databases of each system.
        #: A name with no schema is in the schema "", which has no page.
        self.contents: dict[Name, dict[Name, dict[str, list[Name]]]] = {}
        for name in self.names:
            databases = self.contents.setdefault(Name(name.system), {})
            databases.setdefault(Name(*name[:2]), {}).setdefault(name.schema, []).append(name)
        self.groups = members(groups, self.names)
        self.group_of = {name: group for group, names in self.groups.items() for name in names}

    def by_column(self, table: Name, way: Direction) -> dict[str, list[Record]]:
        """The flows into (up) or out of (down) each column. Those of the whole table are under ""."""
        return self._leaving[way].get(table, {})

    def leaving(self, name: Name, way: Direction) -> Iterator[Record]:
        """A column leads on by its own flows and its table's; a whole table by those of each column."""
        columns = self.by_column(name.whole_table, way)
        for column in (name.column, "") if name.column else columns:
            yield from columns.get(column, ())

    def usages_of(self, name: Name) -> list[Usage]:
        """A column also has those that may be of any column; a whole table has those of each column."""
        columns = self._usages.get(name.whole_table, {})
        if name.column:
            return [
                *columns.get(name.column, ()),
                *(each for each in columns.get("", ()) if not each.certain),
            ]
        return [each for found in columns.values() for each in found]

    def usages_by(self, process: str) -> list[Usage]:
        return self._usages_by.get(fold(process), [])

    def definitions(self, process: str) -> list[CatalogObject]:
        return self._definitions.get(fold(process), [])

    def columns(self, table: Name) -> list[str]:
        """Those of flows."""
        return sorted({*self.by_column(table, "up"), *self.by_column(table, "down")} - {""})

    def all_columns(self, table: Name) -> list[str]:
        """Those that are defined, in their order; then any other that a flow or code names."""
        defined = self._defined.get(table, {})
        others = {*self.columns(table), *self._usages.get(table, ())}.difference(defined, [""])
        return [*defined, *sorted(others, key=lambda column: (fold(column), column))]

    def around(self, tables: Iterable[Name]) -> list[Flow]:
        return [record.flow for table in tables for way in WAYS for record in self.leaving(table, way)]

    def places(self) -> list[Name]:
        """What colours follow: the systems, or the databases of the only one."""
        return list(self.systems if len(self.systems) > 1 else self.databases)

    def has_flows(self, table: Name) -> bool:
        return table in self._leaving["up"] or table in self._leaving["down"]

    def has_table_page(self, table: Name) -> bool:
        """A procedure, job or the like has its process's page."""
        known = self.objects.get(table)
        return not (known and known.process) or known.kind == "view" or self.has_flows(table)

    def link(self, name: Name) -> Link:
        """To the page, and row, of a name that the estate has, at any depth."""
        if not name.table:
            return links.schema_link(name) if name.database else links.system_link(name)
        link, table = table_link(name), name.whole_table
        if self.has_table_page(table):
            return link
        known = self.objects[table]
        title = known.process if known.kind in ORCHESTRATOR_KINDS else link.text
        return link._replace(text=title, page=process_link(known.process).page)

    def link_of_process(self, process: str) -> Link:
        """With no page, for one that is not known. `process_link` works too, for any that has flows."""
        return self._links.get(fold(process)) or Link(process, "")

    def kind(self, name: Name) -> str:
        """In the reader's words."""
        if not name.table:
            if name.schema or not name.database:
                return "schema" if name.schema else "system"
            schemas = self.contents[Name(name.system)][name].values()
            return kinds.of_database(name, {self.kind(each) for names in schemas for each in names})
        if not name.column and any(map(kinds.is_dbt_model, self.own_processes.get(name, ()))):
            return "exposure" if name.system == DBT else "dbt model"
        if name in self.objects:
            return kinds.of_object(self.objects[name])
        if name.column:
            return "column"
        return kinds.of_undefined(name, self.has_flows(name) or name in self._defined)

    def kind_of_process(self, process: str) -> str:
        defined = " and ".join(dict.fromkeys(each.kind for each in self.definitions(process)))
        return defined or kinds.of_process(process, process in self.graph.owner)

    def tags(self, name: Name) -> tuple[str, ...]:
        """Those of its definition and of `[tags]`, not those that reach it by flows."""
        own = self.objects[name].tags if name in self.objects else ()
        return tuple({fold(tag): tag for tag in (*self._tags.get(name, ()), *own)}.values())

    def _findable(self, name: Name) -> Findable:
        description = self.objects[name].description if name in self.objects else ""
        return Findable(name, self.kind(name), self.link(name), description, self.tags(name))

    def findable(self, *, columns: bool = True) -> Iterator[Findable]:
        """All that has a page or a row, each after what holds it; then groups, and other processes."""
        for system, databases in self.contents.items():
            yield self._findable(system)
            for database, schemas in databases.items():
                yield self._findable(database)
                for schema, names in schemas.items():
                    if schema:
                        yield self._findable(database._replace(schema=schema))
                    for name in names:
                        yield self._findable(name)
                        for column in self.all_columns(name) if columns else ():
                            yield self._findable(name.with_column(column))
        for group in self.groups:
            yield Findable(None, "group", links.group_link(group))
        for key, link in self._links.items():
            if key not in self._definitions and link.page.startswith("process"):
                yield Findable(None, self.kind_of_process(link.text), link)


def digest(*parts: object) -> str:
    """Of plain data. JSON is several times quicker than `repr` on named tuples."""
    return hashlib.sha256(json.dumps(parts, default=datetime.isoformat).encode()).hexdigest()[:32]
