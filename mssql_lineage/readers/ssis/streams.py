"""The rows on a path of a data flow, and a component as it works on them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from xml.etree.ElementTree import Element

from mssql_lineage.model.names import Name
from mssql_lineage.readers.ssis import formulas
from mssql_lineage.readers.ssis.connections import Connection
from mssql_lineage.readers.ssis.documents import properties
from mssql_lineage.readers.ssis.tasks import Task
from mssql_lineage.readers.ssis.variables import CONSTANT
from mssql_lineage.tsql.state.values import NOTHING, Relation, Sources, Value, joined, mixed
from mssql_lineage.tsql.syntax.passwords import without_settings
from mssql_lineage.tsql.syntax.words import Unreadable


@dataclass(frozen=True)
class Stream:
    #: By lineage id.
    columns: dict[str, Value] = field(default_factory=dict)
    rows: Sources = field(default_factory=dict)
    tables: frozenset[Name] = frozenset()

    def steered(self, *rows: Sources, tables: Iterable[Name] = ()) -> "Stream":
        return replace(self, rows=joined([self.rows, *rows]), tables=self.tables.union(tables))

    @property
    def relation(self) -> Relation:
        return Relation(rows=self.rows, tables=self.tables)


def together(streams: Sequence[Stream]) -> Stream:
    """The rows of all. One column may come by several paths, and be changed on some."""
    if len(streams) == 1:
        return streams[0]
    columns: dict[str, Value] = {}
    for stream in streams:
        for key, value in stream.columns.items():
            columns[key] = mixed([columns[key], value]) if columns.get(key, value) is not value else value
    return Stream(
        columns, joined(each.rows for each in streams), frozenset().union(*(s.tables for s in streams))
    )


def lineage_id(column: Element) -> str:
    return column.get("lineageId") or column.get("refId", "")


def columns_of(end: Element) -> list[Element]:
    """Those of an input or an output."""
    return end.findall(f"{end.tag}Columns/{end.tag}Column")


def name_of(column: Element) -> str:
    return (
        column.get("cachedName") or column.get("name") or lineage_id(column).rpartition(".Columns[")[2][:-1]
    )


def externals(end: Element) -> dict[str, str]:
    """The columns of the table, query or file: each one's name, by its id."""
    return {each.get("refId", ""): each.get("name", "") for each in end.iterfind("externalMetadataColumns/*")}


@dataclass
class Component:
    task: Task
    element: Element
    #: The stream of each connected input, by its id.
    inputs: dict[str, Stream]
    #: The expressions that its data flow has for it, by property.
    expressions: dict[str, str]

    @property
    def name(self) -> str:
        return self.element.get("name", "")

    @cached_property
    def settings(self) -> dict[str, str]:
        return properties(self.element)

    def setting(self, key: str, *, is_sql: bool) -> str:
        saved = self.settings.get(key, "")
        return (
            self.task.worked_out(self.expressions[key], saved, is_sql=is_sql)
            if key in self.expressions
            else saved
        )

    @cached_property
    def connection(self) -> Connection:
        used = self.element.find("connections/connection")
        if used is None:
            raise Unreadable("it has no connection")
        kind = "file" if used.get("name") == "FlatFileConnection" else "database"
        return self.task.connection(
            used.get("connectionManagerRefId", ""), used.get("connectionManagerID", ""), kind=kind
        )

    @cached_property
    def outputs(self) -> list[Element]:
        return self.element.findall("outputs/output")

    @cached_property
    def outside(self) -> dict[str, str]:
        """The `externals` of all its inputs."""
        ends = self.element.iterfind("inputs/input")
        return {key: name for end in ends for key, name in externals(end).items()}

    @cached_property
    def arriving(self) -> Stream:
        return together(list(self.inputs.values()))

    def used(self) -> Iterator[tuple[Element, Value]]:
        """Each input column, with the value that arrives in it."""
        for end in self.element.iterfind("inputs/input"):
            stream = self.inputs.get(end.get("refId", ""), Stream())
            for column in columns_of(end):
                if lineage_id(column) not in stream.columns:
                    self.task.fault(f"its input column {name_of(column)} comes from no component before it")
                yield column, stream.columns.get(lineage_id(column), NOTHING)

    def formula(self, found: dict[str, str]) -> Value:
        """The value of the expression among these properties."""
        expression, values = found.get("expression", ""), []
        for kind, key, steers in formulas.references(expression):
            value = self.arriving.columns.get(key) if kind == "column" else self.task.variables.value(key)
            if value is None:
                self.task.fault("an expression uses a column that comes from no component before it")
            values.append((value or NOTHING).as_steering() if steers else value or NOTHING)
        if re.search(r"#\d", re.sub(r'"(?:[^"\\]|\\.)*+"', "", formulas.COLUMN.sub("", expression))):
            self.task.fault("an expression names a column by a number, as packages before 2012 do")
        if formulas.COLUMN.fullmatch(expression.strip()) and len(values) == 1:
            return values[0]
        value = mixed(values) if values else Value({CONSTANT: ""})
        return value.through(wording(found))


def wording(found: dict[str, str]) -> str:
    return without_settings(
        " ".join((found.get("friendlyexpression") or found.get("expression", "")).split())
    )[:400]
