"""Navigation and native queries: in SQL Server, and in other databases."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from mssql_lineage.model.external_names import is_file
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.bi.power_query.abstract import (
    Abstract,
    Navigator,
    NotFollowed,
    Record,
    Scalar,
    Table,
    Unlisted,
    is_null,
)
from mssql_lineage.readers.bi.power_query.calls import Call, Library, each_of
from mssql_lineage.readers.bi.power_query.tables import all_from, as_table, steered
from mssql_lineage.readers.dialects import Make, as_tsql, make_of
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.server.connection_string import values_of
from mssql_lineage.tsql.state.attribution import column_of
from mssql_lineage.tsql.state.values import NOTHING, Relation, joined
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.words import HOLE

_SERVER = ("data source", "server", "address", "addr", "network address", "host", "dsn", "dbq")
_DATABASE = ("initial catalog", "database")
_FOREIGN_KEY = re.compile(r"(.+?)(?:\(([^()]+)\))?(?: \d+)?", re.S)


class DataSource(Protocol):
    """One that a model defines outside M."""

    @property
    def server(self) -> str: ...
    @property
    def database(self) -> str: ...
    @property
    def other_kind(self) -> str: ...


def of_relation(step: OuterStep, relation: Relation) -> Table:
    def find(name: str) -> Abstract:
        home = None if relation.derived or relation.unknown_from is not None else relation.base
        related = _related(step, home, name, must_be_defined=True) if home else None
        return related or Scalar(column_of(step.step, relation, name))

    columns = {name: Scalar(value) for name, value in relation.columns if fold(name) not in relation.hidden}
    unlisted = Unlisted(find, relation.unlisted, expected=relation.unknown_from is not None)
    return Table(columns, relation.rows, relation.tables, unlisted)


def unknown_rows(step: OuterStep, cause: str) -> Table:
    step.fault(cause)
    return all_from(NOTHING)


@dataclass
class _Place:
    """A server, or a database or schema in it."""

    step: OuterStep
    server: str
    database: str = ""
    schema: str = ""
    #: None for SQL Server.
    make: Make | None = None

    @property
    def navigator(self) -> Navigator:
        return Navigator(self._child, self.query)

    @property
    def _context(self) -> Context:
        # Some drivers take user/password@host.
        return self.step.database(self.server.rpartition("@")[2], self.database)

    def _child(self, key: Mapping[str, str]) -> Abstract:
        if "workspaceId" in key:
            return self.navigator
        if item := key.get("warehouseId") or key.get("lakehouseId") or key.get("displayName"):
            return replace(self, database=item).navigator
        if "ItemKind" in key:
            return self._object(key.get("Schema", self.schema), key.get("Name") or key.get("Id", HOLE))
        name, kind = key.get("Item") or key.get("Name") or key.get("Schema", HOLE), key.get("Kind", "")
        if "Item" in key or kind in ("Table", "View", "Function"):
            inner = replace(self, database=key.get("Catalog") or self.database)
            return inner._object(key.get("Schema", self.schema), name)
        if kind == "Schema" or "Schema" in key:
            return replace(self, schema=name).navigator
        if kind == "Database" or not (self.database or self.schema):
            return replace(self, database=name).navigator
        schema, _, table = name.partition(".") if "." in name and not self.schema else (self.schema, "", name)
        return self._object(schema, table)

    def _object(self, schema: str, name: str) -> Abstract:
        if HOLE in self.server + self.database + schema + name:
            return unknown_rows(
                self.step, "the name of its server, database or table is known only at run time"
            )
        return of_relation(self.step, self.step.table(self._context, (schema, name) if schema else (name,)))

    def query(self, sql: str) -> Abstract:
        if HOLE in self.server + self.database or not sql.strip(HOLE):
            return unknown_rows(self.step, "its server, database or SQL is known only at run time")
        return of_relation(
            self.step, self.step.query(self._context, as_tsql(sql, self.make) if self.make else sql)
        )


def _opened(call: Call, place: _Place, sql: Abstract) -> Abstract:
    return place.navigator if is_null(sql) else _run(call, place.navigator, sql)


def _run(call: Call, source: Abstract, sql: Abstract) -> Abstract:
    if not (isinstance(source, Navigator) and source.query):
        raise NotFollowed
    rows = source.query(sql.text)
    given = joined([sql.lineage.labelled(call.name), call[2].lineage.labelled(call.name)])
    return steered(rows, given) if isinstance(rows, Table) else rows


def of_data_source(step: OuterStep, source: DataSource) -> Abstract:
    server = source.server or source.other_kind
    return _Place(step, server, source.database, make=make_of(source.other_kind)).navigator


def _address(call: Call, position: int, meant: str) -> str:
    given = call[position]
    if not (isinstance(given, Scalar) and (parameter := given.blank_parameter)):
        return given.text
    call.step.fault(f"the parameter {parameter} has no value, so the feed's own {meant} is assumed")
    return ""


def _database(call: Call) -> Abstract:
    """A connector that takes a server, and perhaps a database."""
    family = call.name.partition(".")[0]
    named = call.name.endswith(".Database") and family not in ("Oracle", "Teradata")
    place = _Place(
        call.step,
        _address(call, 0, "system"),
        _address(call, 1, "database") if named else "",
        make=make_of(family),
    )
    return _opened(call, place, call.option("Query"))


def _driver(call: Call) -> Abstract:
    """Of a connection string, only the address and the make are kept."""
    given = call[0]
    if isinstance(given, Record):
        settings = {name.lower(): given.get(name).text for name in given.fields}
    else:
        settings = values_of(given.text, quotes=True)
    server, database = (next(filter(None, map(settings.get, keys)), "") for keys in (_SERVER, _DATABASE))
    make = make_of(f"{settings.get('provider', '')} {settings.get('driver', '')}")
    place = _Place(call.step, server or HOLE, database, make=make)
    return _opened(call, place, call[1] if call.name.endswith(".Query") else call.option("Query"))


def _related(step: OuterStep, home: Name, column: str, *, must_be_defined: bool) -> Table | None:
    """The rows behind the column that Power Query adds for a foreign key, as `Sales.Orders(CustomerID)`."""
    if not (named := _FOREIGN_KEY.fullmatch(column)):
        return None
    parts = tuple(named[1].split(".", 1))
    context = step.step.frame.context._replace(system=home.system, database=home.database, schema=home.schema)
    if must_be_defined and step.step.catalog.written_name(parts, context).key not in step.step.catalog.tables:
        return None
    relation = step.table(context, parts)
    keys = _keys(step, home, relation.base or home, named[2] or "")
    for key in keys:
        step.note(key, "filter", column)
    return steered(of_relation(step, relation), dict.fromkeys(keys, f"[{column}]"))


def nested_rows(call: Call, table: Table, name: str) -> Table:
    """Those of a column that is expanded. If it is a database's own, it stands for a foreign key."""
    cell = table.cell(name)
    base = cell.value.base if isinstance(cell, Scalar) and not any(cell.value.direct.values()) else None
    in_database = base and base.schema and base.whole_table in table.tables and not is_file(base)
    related = (
        _related(call.step, base.whole_table, base.column, must_be_defined=False)
        if base and in_database
        else None
    )
    return related or as_table(call.column(table, name))


def _keys(step: OuterStep, one: Name, other: Name, stated: str) -> list[Name]:
    """The foreign key and the primary key. Unless the column's name states it, the two must share a name."""
    columns = {table: step.step.catalog.columns_of(table) or [] for table in (one, other)}
    for child, parent in ((one, other), (other, one)):
        primary = [column.name for column in columns[parent] if "primary key" in column.keys]
        wanted = set(map(fold, stated.split(",") if stated else primary))
        foreign = [c.name for c in columns[child] if fold(c.name) in wanted and "foreign key" in c.keys]
        if foreign:
            return [*map(child.with_column, foreign), *map(parent.with_column, primary)]
    return []


FUNCTIONS: Library = {
    **each_of("", "Fabric.Warehouse Lakehouse.Contents", lambda call: _Place(call.step, "Fabric").navigator),
    "Value.NativeQuery": lambda call: _run(call, call[0], call[1]),
    **each_of("", "Odbc.Query Odbc.DataSource OleDb.Query OleDb.DataSource", _driver),
    **each_of(
        "",
        "Sql.Database Sql.Databases Oracle.Database PostgreSQL.Database MySQL.Database DB2.Database "
        "Teradata.Database Snowflake.Databases AmazonRedshift.Database Sybase.Database Informix.Database",
        _database,
    ),
}
