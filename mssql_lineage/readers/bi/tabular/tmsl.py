"""Makes the model of its elements."""

import re
from collections.abc import Mapping

from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.tabular.elements import Element
from mssql_lineage.readers.bi.tabular.model import (
    Column,
    DataSource,
    Measure,
    Model,
    Partition,
    Query,
    Relationship,
    RoleFilter,
    Table,
)
from mssql_lineage.server.connection_string import values_of

_AUTO_DATES = re.compile(r"(LocalDateTable|DateTableTemplate)_[0-9a-f-]{36}", re.I)
_WHOLE_QUERY = re.compile(r"SELECT \* FROM \[((?:[^\]]|\]\])*)\]")
_SQL_SERVER = re.compile("sqlncli|sqloledb|msoledbsql|sqlclient|sql server|sql native", re.I)
_DEFINITIONS = ("formatStringDefinition", "detailRowsDefinition")
_OF_KPI = ("targetExpression", "statusExpression", "trendExpression")
#: Partitions with no text of their own.
_WITHOUT_TEXT = ("calculationgroup", "policyrange", "none", "inferred")


def _column(each: Element) -> Column:
    expression = each.text("expression")
    source = "" if expression else each.text("sourceColumn") or each.name
    data_type, description, sort_by = map(each.text, ("dataType", "description", "sortByColumn"))
    return Column(each.name, source, expression, data_type, description, sort_by, each.place)


def _measure(each: Element) -> Measure:
    others = [each.child(key).text("expression") for key in _DEFINITIONS]
    others += map(each.child("kpi").text, _OF_KPI)
    description = each.text("description")
    return Measure(each.name, each.text("expression"), list(filter(None, others)), description, each.place)


def _partition(each: Element) -> Partition | None:
    source, name, place = each.child("source"), each.name, each.place
    kind = fold(source.text("type") or each.text("sourceType") or "query")
    if kind in _WITHOUT_TEXT:
        return None
    if kind == "m":
        return Partition(name, "m", source.text("expression"), place=place)
    if kind == "calculated":
        return Partition(name, "calculated", source.text("expression"), place=place)
    if kind == "entity":
        shared = source.text("expressionSource") or source.text("dataSource")
        return Partition(name, "entity", source.text("entityName"), shared, source.text("schemaName"), place)
    return Partition(name, "query", source.text("query"), source.text("dataSource"), place=place)


def _add_to(table: Table, each: Element) -> None:
    table.description = table.description or each.text("description")
    table.columns += [_column(c) for c in each.children("columns") if fold(c.text("type")) != "rownumber"]
    table.measures += map(_measure, each.children("measures"))
    table.partitions += filter(None, map(_partition, each.children("partitions")))
    table.calculation_items += map(_measure, each.child("calculationGroup").children("calculationItems"))
    # The service makes the partitions of an incremental refresh from this.
    policy = each.child("refreshPolicy")
    if (text := policy.text("sourceExpression")) and all(text != other.text for other in table.partitions):
        table.partitions.append(Partition(table.name, "m", text, place=policy.place))
    for hierarchy in each.children("hierarchies"):
        levels = hierarchy.children("levels")
        table.hierarchies[hierarchy.name] = {level.name: level.text("column") for level in levels}


def _tables(root: Element) -> list[Table]:
    """TMDL may spread one table over several files."""
    tables: dict[str, Table] = {}
    for each in root.children("tables"):
        _add_to(tables.setdefault(fold(each.name), Table(each.name, place=each.place)), each)
    return list(tables.values())


def _relationship(each: Element) -> Relationship:
    from_table, from_column, to_table, to_column = map(
        each.text, ("fromTable", "fromColumn", "toTable", "toColumn")
    )
    both_ways = fold(each.text("crossFilteringBehavior")) == "bothdirections"
    active = each.flag("isActive", default=True)
    return Relationship(from_table, from_column, to_table, to_column, both_ways, active, each.place)


def _data_source(each: Element) -> DataSource:
    if details := each.child("connectionDetails"):
        address, protocol = details.child("address"), details.text("protocol")
        return DataSource(address.text("server"), address.text("database"), protocol * (protocol != "tds"))
    settings = values_of(each.text("connectionString"), quotes=True)

    def setting(*keys: str) -> str:
        return next(filter(None, map(settings.get, keys)), "")

    provider = setting("driver", "provider") or each.text("provider")
    # Some drivers take user/password@host, and a URL's query may hold a key.
    server = setting("data source", "server", "address", "dsn").rpartition("@")[2].partition("?")[0]
    other = "" if _SQL_SERVER.search(provider) else provider
    return DataSource(server, setting("initial catalog", "database"), other)


def _take_section(model: Model, section: Mapping[str, str]) -> None:
    """In older files, a partition only stands for the query of that name."""
    unloaded = dict(section)
    for table in model.tables:
        for partition in table.partitions:
            whole = _WHOLE_QUERY.fullmatch(partition.text)
            name = whole[1].replace("]]", "]") if whole else table.name
            if partition.kind == "query" and name in section:
                partition.kind, partition.text, partition.source = "m", section[name], ""
            if partition.kind == "m" and name == table.name:
                unloaded.pop(table.name, None)
    model.queries = {name: Query(text, model.place) for name, text in unloaded.items()} | model.queries


def _mark_auto_dates(model: Model) -> None:
    """The template is dropped, and so is a date table whose column is gone."""
    owners = {each.to_table: (each.from_table, each.from_column) for each in model.relationships}
    for table in model.tables:
        if _AUTO_DATES.fullmatch(table.name):
            table.dates_of = owners.get(table.name)
    model.tables = [each for each in model.tables if each.dates_of or not _AUTO_DATES.fullmatch(each.name)]


def model_of(root: Element, system: str, name: str, section: Mapping[str, str]) -> Model:
    model = Model(system, name, _tables(root), place=root.place)
    model.relationships = list(map(_relationship, root.children("relationships")))
    model.role_filters = [
        RoleFilter(role.name, each.name, each.text("filterExpression"), each.place)
        for role in root.children("roles")
        for each in role.children("tablePermissions")
        if each.text("filterExpression")
    ]
    model.functions, model.queries = (
        {each.name: Query(each.text("expression"), each.place) for each in root.children(key)}
        for key in ("functions", "expressions")
    )
    model.data_sources = {each.name: _data_source(each) for each in root.children("dataSources")}
    _take_section(model, section)
    _mark_auto_dates(model)
    return model
