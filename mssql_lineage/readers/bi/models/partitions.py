"""Joins the rows of a table's partitions to its columns."""

import re
from collections.abc import Mapping
from functools import partial

from mssql_lineage.model.external_names import ANALYSIS_SERVICES, POWER_BI
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.bi.power_query.evaluate import rows_of
from mssql_lineage.readers.bi.tabular.model import Model, Partition, Table
from mssql_lineage.readers.dialects import Make, as_tsql, in_its_schema, make_of
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.state.values import Relation, Value, unknown_table
from mssql_lineage.tsql.syntax.words import Unreadable

_OTHER_MODEL = re.compile(r'AnalysisServices\.Database\s*\(\s*"([^"]*)"\s*,\s*"([^"]*)"')


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""').replace("#(", "#(#)(") + '"'


def queries_of(model: Model) -> dict[str, str]:
    """All that M can name: the shared expressions, and each table's first partition."""
    loaded = {t.name: p.text for t in model.tables for p in reversed(t.partitions) if p.kind == "m"}
    return loaded | {name: query.text for name, query in model.queries.items()}


def _without_partition() -> None:
    raise Unreadable("it has no partition that names its source")


class Partitions:
    def __init__(self, model: Model, options: ReadOptions) -> None:
        self._model, self._options = model, options
        self._queries: Mapping[str, str] = queries_of(model)
        self._makes: dict[tuple[str, str], Make] = {}

    def _of_sql(self, partition: Partition, step: OuterStep) -> Relation:
        source = self._model.data_sources.get(partition.source)
        if not partition.text:
            raise Unreadable("its partition has no query")
        if source is None:
            raise Unreadable(f"its data source, {partition.source}, is not in the model")
        if "powerbi" in source.other_kind.lower() or "mashup" in source.other_kind.lower():
            raise Unreadable("its query is kept in the Power BI file that the model came from. Load that")
        if not (source.server or source.database):
            step.fault(f"the server and database of its data source, {partition.source}, are not known")
        context, sql = step.database(source.server, source.database), partition.text
        if make := make_of(source.other_kind):
            self._makes[fold(context.system), fold(context.database)] = make
            sql = as_tsql(sql, make)
        return step.query(context, sql)

    def placed(self, name: Name) -> Name:
        """Other makes of database have no schema dbo."""
        make = self._makes.get((fold(name.system), fold(name.database)))
        return in_its_schema(name, make) if make else name

    def _of_model(self, server: str, database: str, entity: str) -> Relation:
        """A composite model's table is one of another model."""
        loaded = self._options.shared.models.named(database)
        table = loaded[0].find(entity) if len(loaded) == 1 else None
        system = POWER_BI if server.lower().startswith(("powerbi:", "pbiazure:")) else ANALYSIS_SERVICES
        return unknown_table(table or Name(system, database, "", entity))

    def _rows(self, partition: Partition, wanted: list[str], step: OuterStep) -> Relation:
        if partition.kind == "query":
            return self._of_sql(partition, step)
        text = partition.text
        if partition.kind == "entity":
            if other := _OTHER_MODEL.search(self._queries.get(partition.source, "")):
                return self._of_model(other[1], other[2], text)
            key = f"[Schema={_quoted(partition.schema or 'dbo')}, Item={_quoted(text)}]"
            text = f"#{_quoted(partition.source)}{{{key}}}[Data]"
        return rows_of(text, self._queries, self._model.data_sources, step, wanted)

    def _put(self, table: Table, partition: Partition, step: OuterStep) -> None:
        columns = [column for column in table.columns if column.source_column]
        rows = self._rows(partition, [column.source_column for column in columns], step)
        values = [step.column(rows, column.source_column) for column in columns]
        for column, value in zip(columns, values, strict=True):
            step.put(value, self._model.full_name(table.name, column.name))
        step.put(Value(rows=rows.all_rows(values)), self._model.full_name(table.name))

    def follow(self, table: Table, run: Run) -> None:
        process = f"{self._model.name} / {table.name}"
        if not (table.partitions or table.calculation_items) and any(c.source_column for c in table.columns):
            OuterStep(run, self._options, process, *table.place, "QUERY").attempt(_without_partition)
        for partition in table.partitions:
            if partition.kind != "calculated":
                step = OuterStep(run, self._options, process, *partition.place, "QUERY")
                step.attempt(partial(self._put, table, partition, step))
