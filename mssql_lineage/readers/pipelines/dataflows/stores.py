"""Finds the tables and files behind a data flow's sources and sinks: in datasets, or described inline."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mssql_lineage.model.names import fold
from mssql_lineage.readers.outer_step import client_rows
from mssql_lineage.readers.pipelines import datasets, sql
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.dataflows.constants import as_text
from mssql_lineage.readers.pipelines.dataflows.ends import Settings, texts_of
from mssql_lineage.readers.pipelines.datasets import Dataset
from mssql_lineage.readers.pipelines.documents import Json, get, part, word
from mssql_lineage.tsql.state.texts import Text
from mssql_lineage.tsql.state.values import Relation, Value
from mssql_lineage.tsql.syntax.words import Unreadable

_FILE_FORMATS = frozenset("delimited parquet json avro orc xml excel delta cdm iceberg rest".split())
#: A dataset's names for the settings of an inline one.
_OF_TABLES = {
    "schemaName": "schema",
    "tableName": "table",
    "database": "database",
    **dict.fromkeys(("entity", "objectName", "resourceName", "container"), "entityName"),
}
_OF_FILES = ("fileSystem", "container", "folderPath", "fileName", "sheetName")
#: The kinds of service that a store stands for, where its name does not tell.
_STORES = {"synapseanalytics": "AzureSqlDW", "synapse": "Spark"}


def _inline_settings(settings: Settings) -> Json:
    if settings.get("format") not in _FILE_FORMATS:
        return {_OF_TABLES[key]: as_text(value) for key, value in settings.items() if key in _OF_TABLES}
    location = {key: as_text(settings[key]) for key in _OF_FILES if key in settings}
    if entity := "".join(texts_of(settings, "entity")):
        # An entity of the Common Data Model is a folder, which is named by the end of its reference.
        is_rest = settings["format"] == "rest"
        location |= {"relativeUrl": entity} if is_rest else {"fileName": posixpath.basename(entity)}
    return {"location": {"type": "", **location}}


def _at(dataset: Dataset, **changed: str) -> Dataset:
    """The dataset, at another path in its container."""
    settings = {key: value for key, value in dataset.settings.items() if key not in changed}
    return dataset._replace(settings=settings | {"location": part(settings, "location") | changed})


class FactoryStores:
    def __init__(self, step: ActivityStep, ends: Sequence[Json], reference: Json) -> None:
        """`ends` describes each source and sink, and `reference` has what the caller passes to them."""
        self.step, self.reference = step, reference
        self.ends = {fold(word(each, "name")): each for each in ends}

    def _dataset(self, name: str, settings: Settings) -> Dataset:
        end = self.ends.get(fold(name), {})
        if named := part(end, "dataset"):
            return datasets.referred_to(self.step, named, part(self.reference, "datasetParameters", name))
        service, store = part(end, "linkedService"), "".join(texts_of(settings, "store"))
        if not (service or store):
            self.step.may_use_anything()
            raise Unreadable("it names no dataset and no linked service")
        passed = part(service, "parameters") | part(
            self.reference, "linkedServiceParameters", name, "linkedService"
        )
        properties = {
            "type": _STORES.get(store, store) or "File",
            "linkedServiceName": {"referenceName": get(service, "referenceName"), "parameters": passed},
        }
        return datasets.described(self.step, properties, name)._replace(settings=_inline_settings(settings))

    def source(self, name: str, settings: Settings) -> list[Relation]:
        step, dataset = self.step, self._dataset(name, settings)
        if settings.get("format") == "procedure":
            return [self._result(dataset, settings)]
        if "query" in settings and settings.get("format", "query") == "query":
            return [datasets.read(step, dataset, as_text(settings["query"]))]
        paths = map(posixpath.split, texts_of(settings, "wildcardPaths") if dataset.is_file else [])
        found = [_at(dataset, folderPath=folder, fileName=file.replace("?", "*")) for folder, file in paths]
        if settings.get("fileList") is True:
            step.fault(f"{name}: the files that it reads are listed in another")
        return [self._rows(each) for each in found or [dataset]]

    def _rows(self, dataset: Dataset) -> Relation:
        """Columns that are known only from what other activities write are left unlisted.

        A pattern that adds a column for each one, and writes them back, would add more without end.
        """
        rows = datasets.relation(self.step, dataset)
        is_listed = dataset.schema or rows.unknown_from is None
        return rows if is_listed else replace(rows, columns=(), unknown_from=0)

    def _result(self, dataset: Dataset, settings: Settings) -> Relation:
        inputs = settings.get("inputs")
        pairs = (each for each in inputs if isinstance(each, dict)) if isinstance(inputs, list) else ()
        given = {
            "@" + re.sub(r"\W", "", name): Value(texts=(Text(as_text(value)),))
            for each in pairs
            for name, value in each.items()
        }
        procedure = sql.quoted((*texts_of(settings, "schemaName"), *texts_of(settings, "procedureName")))
        context = datasets.context(self.step, dataset)
        results = sql.call(self.step, dataset.service, context, procedure, given)
        return client_rows(results, self.step.step, self.step.fault)

    def sink(self, name: str, settings: Settings) -> Relation:
        dataset, files = self._dataset(name, settings), texts_of(settings, "partitionFileNames")
        if dataset.is_file and len(files) == 1 and files[0]:
            dataset = _at(dataset, fileName=files[0])
        return datasets.relation(self.step, dataset, "write")

    def write(self, target: Relation, values: Iterable[tuple[str, Value]], rows: Relation) -> None:
        datasets.write(self.step, target, values, rows)

    def run_sql(self, name: str, settings: Settings, text: str) -> None:
        """SQL that is not understood does not cost the sink its flows."""
        dataset = self._dataset(name, settings)
        try:
            sql.run(self.step, dataset.service, datasets.context(self.step, dataset), text, has_results=False)
        except Unreadable as cause:
            self.step.fault(f"{name}: {cause}")
