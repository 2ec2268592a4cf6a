"""Follows a Power Query ("wrangling") data flow. Its queries are M, and its activity has the sinks."""

import re
from collections.abc import Iterator

from mssql_lineage.readers.bi.power_query.abstract import NotFollowed, Table
from mssql_lineage.readers.bi.power_query.calls import read_column
from mssql_lineage.readers.bi.power_query.databases import of_relation
from mssql_lineage.readers.bi.power_query.interpreter import Interpreter
from mssql_lineage.readers.bi.power_query.parser import section_members
from mssql_lineage.readers.bi.power_query.tables import appended, as_table
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.dataflows import ends, mappings
from mssql_lineage.readers.pipelines.dataflows.scope import Environment, Scope
from mssql_lineage.readers.pipelines.dataflows.script import Transformation, parse_script, script_of
from mssql_lineage.readers.pipelines.dataflows.stores import FactoryStores
from mssql_lineage.readers.pipelines.dataflows.streams import Cell, Column, Drift, Stream
from mssql_lineage.readers.pipelines.documents import Json, part, parts, word
from mssql_lineage.readers.pipelines.resources import Resource
from mssql_lineage.tsql.state.values import NOTHING, Relation
from mssql_lineage.tsql.syntax.words import Unreadable

_OWN_STEP = re.compile(r"\bTable\.(?!PromoteHeaders)")


def _transformation(end: Json) -> Transformation:
    name, found = word(end, "name"), parse_script(script_of(end)).transformations
    if found and found[0].fault:
        raise Unreadable(f"the settings of {name} cannot be parsed: {found[0].fault}")
    return Transformation(name, "", [], [], found[0].arguments if found else ())


def _sinks(settings: Json) -> Iterator[tuple[str, Json]]:
    """Each with its query's name. Older activities have one for each query."""
    for query in parts(settings, "queries"):
        yield from ((word(query, "queryName"), each) for each in parts(query, "dataflowSinks"))
    if not parts(settings, "queries"):
        yield from ((name, part(settings, "sinks", name)) for name in part(settings, "sinks"))


def _table(step: ActivityStep, rows: Relation) -> Table:
    table = of_relation(step, rows)
    if table.unlisted and ends.has_saved_schema(rows):
        table.unlisted.expected = False
    return table


def _stream(step: ActivityStep, table: Table) -> Stream:
    def find(name: str) -> Column | None:
        return Column(name, Cell(read_column(step, table, name).lineage)) if table.may_have(name) else None

    columns = [Column(name, Cell(cell.lineage)) for name, cell in table.columns.items()]
    unlisted = table.unlisted.whole if table.unlisted and table.is_open else NOTHING
    return Stream(columns, table.rows, table.tables, Drift(find, unlisted))


def follow(step: ActivityStep, flow: Resource, reference: Json) -> None:
    """A source's query only previews its dataset, so the dataset stands in for it."""
    own, sinks = part(flow.properties, "typeProperties"), list(_sinks(step.settings))
    stores = FactoryStores(step, [*parts(own, "sources"), *(end for _, end in sinks)], reference)
    environment, queries, tables = Environment(step), section_members(script_of(own)), {}
    for source in map(_transformation, parts(own, "sources")):
        if _OWN_STEP.search(queries.pop(source.name, "")):
            step.fault(f"the steps that were added to its source {source.name} are not followed")
        found = stores.source(source.name, mappings.settings_of(source, Scope(environment)))
        read = [_table(step, each) for each in found]
        tables[source.name] = read[0] if len(read) == 1 else appended(read)
    if not sinks:
        step.fault("no activity gives its Power Query a sink")
    interpreter = Interpreter(queries, {}, step, tables)
    for query, end in sinks:
        try:
            table = as_table(interpreter.result('#"{}"'.format(query.replace('"', '""'))))
        except NotFollowed:
            raise Unreadable(f"its query {query} gives no table") from None
        sink = _transformation(end)
        ends.sink(sink, Scope(environment, sink.name, _stream(step, table)), stores)
