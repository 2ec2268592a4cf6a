"""Gives the rows of a Copy or Lookup activity's source: a table, a file, a query or a procedure."""

import re
from dataclasses import replace
from typing import NamedTuple

from mssql_lineage.readers.outer_step import client_rows
from mssql_lineage.readers.pipelines import datasets, sql
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.datasets import Dataset
from mssql_lineage.readers.pipelines.documents import Json, get, part, parts
from mssql_lineage.readers.pipelines.values import as_text
from mssql_lineage.tsql.state.values import OPAQUE, Relation
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable

_QUERIES = ("sqlReaderQuery", "oracleReaderQuery", "query", "sqlQuery")
_IS_SQL = re.compile(rf"\s*(?:\(|--|/\*|{HOLE}|(?:SELECT|WITH)\b)", re.I)
#: A source's partitions put their bounds in place of these.
_PARTITION = re.compile(r"\?(?:Adf|Df)(\w+)", re.I)
_FETCH_XML = re.compile(r"""<entity\s+name\s*=\s*["']([^"']+)""")


class Source(NamedTuple):
    dataset: Dataset
    rows: Relation
    #: The SQL that gives the rows, if it is T-SQL.
    query: str = ""


def dataset_of(step: ActivityStep, side: Json, reference: Json | None) -> Dataset:
    """Fabric has the dataset inside the activity."""
    if inline := part(side, "datasetSettings") or (not reference and part(step.settings, "datasetSettings")):
        return datasets.described(step, inline)
    return datasets.referred_to(step, reference or {})


def _partition(found: re.Match[str]) -> str:
    return "1 = 1" if found[1].lower().endswith("condition") else f"@{found[1]}"


def _of_query(step: ActivityStep, dataset: Dataset, query: str) -> Relation:
    make = dataset.service.make
    if not make or make.drivers or _IS_SQL.match(query):
        return datasets.read(step, dataset, _PARTITION.sub(_partition, query))
    # OData, FetchXML, KQL and the like pick from the dataset's own table.
    if entity := _FETCH_XML.search(query):
        dataset = dataset._replace(settings={"entityName": entity[1]})
    step.fault("its query is not SQL, and is not followed")
    return datasets.relation(step, dataset)


def _source(step: ActivityStep, settings: Json, dataset: Dataset) -> Source:
    if procedure := step.text(get(settings, "sqlReaderStoredProcedureName")):
        given = sql.arguments(step, part(settings, "storedProcedureParameters"))
        results = sql.call(step, dataset.service, datasets.context(step, dataset), procedure, given)
        return Source(dataset, client_rows(results, step.step, step.fault))
    texts = (as_text(step.value(get(settings, key))) for key in _QUERIES)
    if not dataset.is_file and (query := next(filter(str.strip, texts), "")):
        return Source(dataset, _of_query(step, dataset, query), "" if dataset.service.make else query)
    rows = datasets.relation(step, dataset, "read", step.value(part(settings, "storeSettings")))
    is_table = rows.base and not (dataset.is_file or dataset.service.make)
    return Source(
        dataset, rows, f"SELECT * FROM {sql.quoted(datasets.table_parts(dataset))}" * bool(is_table)
    )


def of(step: ActivityStep, reference: Json | None) -> Source:
    """With its additional columns. Rows that cannot be found are a fault, so that the sink is still seen."""
    settings = part(step.settings, "source")
    dataset = dataset_of(step, settings, reference)
    try:
        source = _source(step, settings, dataset)
    except Unreadable as cause:
        step.fault(str(cause))
        step.outcome.parse_failed = True
        source = Source(dataset, OPAQUE)
    added = []
    for each in parts({"all": step.value(get(settings, "additionalColumns"))}, "all"):
        value = get(each, "value")
        if as_text(value).startswith("$$COLUMN:"):
            copied = step.column(source.rows, value.removeprefix("$$COLUMN:"))
        else:
            copied = step.findings.holes.sources(value)
        added.append((as_text(get(each, "name")), copied))
    return source._replace(rows=replace(source.rows, columns=[*source.rows.columns, *added]))
