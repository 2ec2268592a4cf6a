"""What a trace needs of one table: its flows of one step each way, and its columns' definitions and users.

assets/flows.js reads this. Texts, tables and processes are listed once, and rows have their numbers.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache
from typing import TypeVar

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.external_names import REPORTING_SYSTEMS
from mssql_lineage.model.flows import Direction
from mssql_lineage.model.names import Name, fold
from mssql_lineage.questions.models import is_visual
from mssql_lineage.site.code import Place
from mssql_lineage.site.estate import WAYS, Estate
from mssql_lineage.site.health import Health
from mssql_lineage.site.links import Link
from mssql_lineage.site.users import users_of
from mssql_lineage.stores.base import NEVER, Record

_Item = TypeVar("_Item", bound=Hashable)
_Row = list[object]
#: Where the address of a file ends, and that of a line in it begins.
_LINE_PART = re.compile(r"(?=#|&line=)")


def address(link: Link) -> str:
    """A page's id, and perhaps a place on it."""
    return f"{link.page}#{link.fragment}" if link.fragment else link.page


def _number(listed: dict[_Item, int], item: _Item) -> int:
    return listed.setdefault(item, len(listed))


def _trimmed(*row: object) -> _Row:
    """What a row lacks at its end is 0."""
    cells = list(row)
    while cells and not cells[-1]:
        cells.pop()
    return cells


class TraceData:
    def __init__(self, estate: Estate, health: Health) -> None:
        self._estate, self._health = estate, health
        self._runners = cache(lambda process: [each.process for each in estate.graph.started_by(process)])
        self._texts: dict[str, int] = {}
        self._tables: dict[Name, int] = {}
        self._processes: dict[str, int] = {}

    def _text(self, text: str) -> int:
        return _number(self._texts, text)

    def _process(self, process: str) -> int:
        return _number(self._processes, process)

    def _place(self, place: Place) -> _Row:
        """The lines of one file share the start of their text and address."""
        file = place.text.rstrip("0123456789")
        line = place.text[len(file) :]
        if line.startswith("0") or not file.endswith((":", " ")):
            file, line = place.text, ""
        return _trimmed(self._text(file), int(line or 0), *map(self._text, _LINE_PART.split(place.url, 1)))

    def _flow(self, record: Record, way: Direction) -> _Row:
        flow, evidence, code = record.flow, record.flow.evidence, self._estate.code
        near, far = flow.ends(way)
        row = [
            self._text(near.column),
            _number(self._tables, far.whole_table),
            self._text(far.column),
            self._process(flow.process),
            (flow.kind == "indirect") + 2 * evidence.uncertain,
            *map(self._text, (evidence.seen, flow.transformation, flow.notes)),
        ]
        # Only `explain`, which goes up, says where the code is.
        if way == "down":
            return _trimmed(*row)
        via = evidence.via_process and self._place(code.at(record.feed, evidence.via_file, evidence.via_line))
        return _trimmed(*row, self._place(code.of_record(record)), self._process(evidence.via_process), via)

    def _results(self, table: Name, columns: list[str]) -> Iterator[Record]:
        """Nothing stores the result set of a procedure, so no flow leads into it."""
        objects = self._estate.objects
        for column in columns if table in objects else ():
            if known := objects.get(table.with_column(column)):
                for source in known.sources:
                    flow = source.flow(known.name, objects[table].process, known.file, known.line)
                    yield Record(flow, self._estate.code.feed_of(known), NEVER, None)

    def _definitions(self, table: Name, columns: list[str]) -> Iterator[_Row]:
        for column in columns:
            name = table.with_column(column)
            known = self._estate.objects.get(name)
            texts = (known.data_type, known.description) if known else ("", "")
            if any(row := [*map(self._text, (*texts, *self._estate.tags(name)))]):
                yield _trimmed(self._text(column), *row)

    def _usages(self, table: Name, columns: list[str]) -> Iterator[_Row]:
        """For each column and process: how it uses the column, and where."""
        for column in columns:
            by_process: dict[str, list[Usage]] = defaultdict(list)
            for usage in self._estate.usages_of(table.with_column(column)):
                by_process[usage.process].append(usage)
            for process in sorted(by_process, key=fold):
                usages = sorted(by_process[process], key=lambda each: (each.file, each.line))
                uses = ", ".join(sorted({each.use for each in usages}))
                doubt = "" if any(each.certain for each in usages) else " (perhaps)"
                places = dict.fromkeys(map(self._estate.code.of, usages))
                head = self._text(column), self._process(process), self._text(uses + doubt)
                yield [*head, *(self._place(each) for each in places if each.text)]

    def _unshown(self, table: Name, columns: list[str], way: Direction) -> Iterator[_Row]:
        """The processes that use a column or the table, and that no flow shows."""
        for column in ("", *columns):
            if users := users_of(self._estate, table.with_column(column), way):
                yield [self._text(column), *(self._process(each.process) for each in users)]

    def _process_rows(self) -> Iterator[_Row]:
        """A step's name starts with its package's, which `explain` names too."""
        for process in list(self._processes):
            for other in (*self._runners(process), process.partition(" / ")[0]):
                self._process(other)
        for process in self._processes:
            runners = [self._processes[each] for each in self._runners(process) if each in self._processes]
            yield [process, address(self._estate.link_of_process(process)), *runners]

    def _table_row(self, table: Name) -> _Row:
        flags = (table.system in REPORTING_SYSTEMS) + 2 * is_visual(table)
        flags += 4 * (not self._estate.has_flows(table))
        return _trimmed(*map(self._text, table[:4]), self._estate.link(table).page, flags)

    def of(self, table: Name) -> dict[str, object]:
        estate, columns = self._estate, self._estate.all_columns(table)
        self._texts, self._tables, self._processes = {"": 0}, {table: 0}, {"": 0}
        data: dict[str, object] = {
            way: [self._flow(record, way) for record in estate.leaving(table, way)] for way in WAYS
        }
        data["results"] = [self._flow(record, "up") for record in self._results(table, columns)]
        data["definitions"] = list(self._definitions(table, columns))
        if estate.usages_of(table):
            data["usages"] = list(self._usages(table, columns))
            data["writers"] = list(self._unshown(table, columns, "up"))
            data["users"] = list(self._unshown(table, columns, "down"))
        data["processes"] = list(self._process_rows())
        data["tables"] = [self._table_row(each) for each in self._tables]
        data["texts"] = list(self._texts)
        data["unread"] = len(self._health.mentioning(table))
        data["mayBeAny"] = len(self._health.mentioning(table, or_any=True))
        return {key: value for key, value in data.items() if value}
