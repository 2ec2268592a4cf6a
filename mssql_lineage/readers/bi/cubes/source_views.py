"""Follows the columns of a data source view to the database: tables, named queries and named calculations."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar
from xml.etree.ElementTree import Element

from mssql_lineage.model.catalog import Use
from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.cubes.connections import Connections, connection_of
from mssql_lineage.readers.bi.cubes.databases import Database
from mssql_lineage.readers.bi.cubes.documents import text_of
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import NOTHING, Relation, Value
from mssql_lineage.tsql.syntax.words import Unreadable

_Part = TypeVar("_Part")


def _decoded(name: str) -> str:
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), name)


def key_of(identifier: str) -> str:
    return fold(_decoded(identifier))


def bracketed(name: str) -> str:
    return f"[{name.replace(']', ']]')}]"


def one_of(parts: Mapping[str, _Part], identifier: str, what: str, step: OuterStep) -> _Part:
    """A project that was copied and renamed may refer to its only such part by an earlier ID."""
    if fold(identifier) in parts:
        return parts[fold(identifier)]
    cause = " ".join(f"its {what} {identifier} is missing".split())
    if len(parts) != 1:
        raise Unreadable(cause)
    step.fault(f"{cause}, so the only one is taken")
    return next(iter(parts.values()))


class Origin(NamedTuple):
    """Where rows come from: a table, or else a query."""

    data_source: str
    parts: tuple[str, ...]
    query: str = ""
    #: A partition's query has the named calculations among its columns.
    has_calculations: bool = False


class Table(NamedTuple):
    origin: Origin
    columns: dict[str, Element]


#: A table's key and some of its columns.
Key = tuple[str, list[str]]


class SourceView:
    def __init__(self, root: Element) -> None:
        self.tables: dict[str, Table] = {}
        for each in root.iterfind("Schema/schema/element/complexType/choice/element"):
            name = each.get("name", "")
            parts = (each.get("DbSchemaName", ""), each.get("DbTableName") or _decoded(name))
            source = each.get("DataSourceID") or text_of(root, "DataSourceID")
            columns = {key_of(c.get("name", "")): c for c in each.iterfind("complexType/sequence/element")}
            origin = Origin(source, tuple(filter(None, parts)), each.get("QueryDefinition", ""))
            self.tables[key_of(name)] = Table(origin, columns)
        self.relationships = list(self._relationships(root))

    @staticmethod
    def _relationships(root: Element) -> Iterator[tuple[Key, Key]]:
        def key(element: Element) -> Key:
            table = "".join(each.get("xpath", "") for each in element.iterfind("selector"))
            return key_of(table.rpartition("/")[2]), [f.get("xpath", "") for f in element.iterfind("field")]

        def end(element: Element, side: str) -> Key:
            return key_of(element.get(side, "")), element.get(f"{side}key", "").split()

        unique = {each.get("name"): each for tag in ("unique", "key") for each in root.iter(tag)}
        for each in root.iter("keyref"):
            if each.get("refer") in unique:
                yield key(each), key(unique[each.get("refer")])
        for each in root.iter("Relationship"):
            yield end(each, "child"), end(each, "parent")


class Rows:
    """The tables of one view, as one step reads them."""

    def __init__(
        self, step: OuterStep, database: Database, view: SourceView, connections: Connections
    ) -> None:
        self._step, self._database, self._view, self._connections = step, database, view, connections
        self._relations: dict[Origin, Relation] = {}
        #: What a partition reads in place of a table of the view.
        self.substitutes: dict[str, Origin] = {}

    def _origin(self, table: str) -> Origin:
        if key_of(table) not in self._view.tables:
            raise Unreadable(f"its data source view has no table {_decoded(table)}")
        return self.substitutes.get(key_of(table)) or self._view.tables[key_of(table)].origin

    def _read(self, origin: Origin) -> Relation:
        if origin not in self._relations:
            source = one_of(self._database.parts[".ds"], origin.data_source, "data source", self._step)
            strings = (text_of(source.element, tag) for tag in ("ConnectionString", "ManagedProvider"))
            connection = connection_of(source.name, *strings)
            context = self._connections.context(self._step, connection)
            self._relations[origin] = (
                self._step.query(context, connection.as_tsql(origin.query))
                if origin.query
                else self._step.table(context, origin.parts)
            )
        return self._relations[origin]

    def of_table(self, table: str) -> Relation:
        return self._read(self._origin(table))

    def column(self, table: str, column: str, use: Use = "read") -> Value:
        origin = self._origin(table)
        element = self._view.tables[key_of(table)].columns.get(key_of(column))
        if element is None:
            self._step.fault(f"its data source view has no column {_decoded(column)} in {_decoded(table)}")
            return NOTHING
        expression = element.get("ComputedColumnExpression")
        if not expression or origin.has_calculations:
            return self._step.column(self._read(origin), element.get("DbColumnName") or _decoded(column), use)
        source = ".".join(map(bracketed, origin.parts))
        if origin.query:
            source = f"({origin.query}\n) AS {bracketed(origin.parts[-1])}"
        return self._read(origin._replace(query=f"SELECT {expression}\nAS value FROM {source}")).at(0)

    def bound(self, binding: Element, use: Use = "read") -> Value:
        return self.column(text_of(binding, "TableID"), text_of(binding, "ColumnID"), use)

    def joining(self, tables: set[str]) -> Iterator[Value]:
        """The columns on which these tables are joined, as in a snowflake."""
        keys = set(map(key_of, tables))
        for child, parent in self._view.relationships:
            if child[0] != parent[0] and {child[0], parent[0]} <= keys:
                for table, columns in (child, parent):
                    yield from (self.column(table, each, "filter") for each in columns)
