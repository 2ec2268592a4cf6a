"""All current flows and usages, read once and arranged by table, database, system and process."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.stores.base import Record

WAYS: tuple[Direction, ...] = ("up", "down")


class Estate:
    def __init__(self, records: Iterable[Record], usages: Iterable[Usage] = ()) -> None:
        self.records = sorted(records, key=lambda record: (record.flow, record.feed))
        self._leaving: dict[Direction, dict[Name, dict[str, list[Record]]]] = {"up": {}, "down": {}}
        self.processes: dict[str, list[Record]] = defaultdict(list)
        for record in self.records:
            self.processes[record.flow.process].append(record)
            for way, near in zip(WAYS, (record.flow.target, record.flow.source), strict=True):
                self._leaving[way].setdefault(near.whole_table, {}).setdefault(near.column, []).append(record)
        self.tables = sorted({*self._leaving["up"], *self._leaving["down"]}, key=lambda table: table.key)
        self.has_indirect = any(record.flow.kind == "indirect" for record in self.records)
        #: The tables of each database, and the databases of each system.
        self.databases: dict[Name, list[Name]] = {}
        self.systems: dict[Name, list[Name]] = {}
        for table in self.tables:
            self.databases.setdefault(Name(*table[:2]), []).append(table)
        for database in self.databases:
            self.systems.setdefault(Name(database.system), []).append(database)
        #: Of the tables that are in a flow. No other has a page.
        self.usages = sorted(
            each for each in usages if any(each.name.whole_table in self._leaving[way] for way in WAYS)
        )
        self._usages: dict[Name, dict[str, list[Usage]]] = {}
        for usage in self.usages:
            self._usages.setdefault(usage.name.whole_table, {}).setdefault(usage.name.column, []).append(
                usage
            )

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

    def columns(self, table: Name) -> list[str]:
        return sorted({*self.by_column(table, "up"), *self.by_column(table, "down")} - {""})

    def around(self, tables: Iterable[Name]) -> list[Flow]:
        return [record.flow for table in tables for way in WAYS for record in self.leaving(table, way)]

    def places(self) -> list[Name]:
        """What colours follow: the systems, or the databases of the only one."""
        return list(self.systems if len(self.systems) > 1 else self.databases)


def digest(*parts: object) -> str:
    """Of plain data. JSON is several times quicker than `repr` on named tuples."""
    return hashlib.sha256(json.dumps(parts, default=datetime.isoformat).encode()).hexdigest()[:32]
