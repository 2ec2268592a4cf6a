"""Resolves a dataset to a table or a file, and reads or writes its rows."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from mssql_lineage.base.limits import MAX_NAME
from mssql_lineage.model.catalog import CatalogObject, Use
from mssql_lineage.model.external_names import from_path
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import exactly
from mssql_lineage.readers.outer_step import client_rows
from mssql_lineage.readers.pipelines import parameters, sql
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.documents import Json, get, line_of, part, parts, word
from mssql_lineage.readers.pipelines.linked_services import Service, context_of, service_of, without_secrets
from mssql_lineage.readers.pipelines.resources import DATASET, Resource
from mssql_lineage.readers.pipelines.values import as_text, plain
from mssql_lineage.tsql.state.values import OPAQUE, Relation, Value, column_value, unknown_table
from mssql_lineage.tsql.statements import targets
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.words import HOLE, Parts, Unreadable

_FILE_KINDS = re.compile(
    r"DelimitedText|Parquet|Json|Avro|Orc|Xml|Excel|Binary|Iceberg|AzureBlob(FSFile)?|AzureDataLakeStoreFile"
    r"|FileShare|AmazonS3Object|HttpFile|RestResource",
    re.I,
)
_CONTAINER = ("fileSystem", "container", "bucketName")
_TABLE = ("table", "tableName", "objectApiName", "entityName", "collectionName", "collection", "listName")
_OTHER_TABLE = ("path", "objectName", "openHubDestinationName", "index", "indexName")


class Dataset(NamedTuple):
    name: str
    #: Its type, such as AzureSqlTable or DelimitedText.
    kind: str
    service: Service
    #: Its typeProperties, worked out.
    settings: Json
    #: The name and type of each column of its saved schema.
    schema: tuple[tuple[str, str], ...] = ()
    file: str = ""
    line: int = 0

    @property
    def is_file(self) -> bool:
        return bool(_FILE_KINDS.fullmatch(self.kind) or part(self.settings, "location"))

    def text(self, *keys: str) -> str:
        """The first of these settings that it has, at the top or in its location."""
        found = (get(each, key) for key in keys for each in (part(self.settings, "location"), self.settings))
        return plain(next(filter(None, map(as_text, found)), "")).strip()


def _schema(properties: Json) -> tuple[tuple[str, str], ...]:
    listed = parts(properties, "schema") or parts(properties, "structure")
    if fields := part(properties, "schema", "properties"):
        return tuple((name, word(each, "type")) for name, each in fields.items())
    # Data Factory's own name for a column of a file with no header.
    return tuple((word(each, "name") or f"Prop_{at}", word(each, "type")) for at, each in enumerate(listed))


def described(
    step: ActivityStep, properties: Json, name: str = "", file: str = "", passed: Any = None
) -> Dataset:
    """A dataset from its `properties`: type, typeProperties, schema and linked service. It may be inline."""
    own = parameters.bound(part(properties, "parameters"), passed or {})
    kind = word(properties, "type")
    service = service_of(step, properties, kind, {"dataset": own})
    settings = step.evaluator.with_given(dataset=own).value(part(properties, "typeProperties"))
    file = file or step.outcome.place.file
    return Dataset(name or kind, kind, service, settings, _schema(properties), file, line_of(properties))


def _is_generic(step: ActivityStep, saved: Resource, dataset: Dataset) -> bool:
    """Whether it stands for several tables or files. Its saved schema is then that of only one."""
    keys, settings = ("fileName", *_TABLE), part(saved.properties, "typeProperties")
    written = str([get(each, key) for each in (settings, part(settings, "location")) for key in keys])
    # Files that are listed at run time are taken to be alike.
    if not dataset.schema or "dataset()" not in written or (dataset.is_file and HOLE in dataset.text(*keys)):
        return False
    passed = step.factory.passed_to_datasets.get(fold(saved.name), set())
    return len(passed) > 1 or any("@" in each for each in passed)


def referred_to(step: ActivityStep, reference: Json, passed: Json | None = None) -> Dataset:
    """The dataset of a DatasetReference. `passed` has more of its parameters, as they are written."""
    found = step.resource(DATASET, reference)
    values = step.value(part(reference, "parameters") | (passed or {}))
    properties = found.properties | {key: reference[key] for key in ("sqlPool",) if key in reference}
    dataset = described(step, properties, found.name, found.file, values)._replace(line=found.line)
    return dataset._replace(schema=()) if _is_generic(step, found, dataset) else dataset


def context(step: ActivityStep, dataset: Dataset) -> Context:
    return context_of(step, dataset.service, dataset.text("database"))


def table_parts(dataset: Dataset) -> Parts:
    """Empty if it names no table."""
    schema, table = dataset.text("schema", "dataset", "keyspace"), dataset.text(*_TABLE, *_OTHER_TABLE)
    if not table:
        return ()
    if schema or (dataset.text("table") and table[0] not in '["'):
        found = [each if each[:1] not in '["' else sql.parts_of(each)[-1] for each in (schema, table) if each]
        return tuple(found) if schema or "." not in table else sql.parts_of(table)
    return sql.parts_of(table) if dataset.text("tableName", "table") else (without_secrets(table),)


def file_name(dataset: Dataset, store: Json | None = None) -> Name:
    """With holes. `store` has a source's wildcards, worked out."""

    def wildcard(key: str) -> str:
        return plain(as_text(get(store, key))).strip().replace("?", "*")

    root = dataset.service.root or f"//{dataset.service.name}"
    if word(dataset.settings, "location", "type").startswith(("AmazonS3", "GoogleCloud")) or dataset.text(
        "key"
    ):
        root = "gs:/" if "Google" in word(dataset.settings, "location", "type") else "s3:/"
    folder = wildcard("wildcardFolderPath") or dataset.text("folderPath")
    file = wildcard("wildcardFileName") or dataset.text("fileName", "key")
    if prefix := wildcard("prefix"):
        folder, file = "", f"{prefix}*"
    relative = dataset.text("relativeUrl")
    if "://" in relative:
        root = ""
    container = dataset.text(*_CONTAINER)
    pieces = [root, "" if root.endswith(f"/{container}") else container, folder, file, relative]
    path = "/".join(
        without_secrets(each) if each is relative else each.partition("?")[0] for each in pieces if each
    )
    name = from_path(re.sub(r"\Aadl:", "https:", path))
    if sheet := dataset.text("sheetName"):
        name = name._replace(schema="/".join(filter(None, name[2:4])), table=sheet)
    return name


def _file(step: ActivityStep, dataset: Dataset, use: Use, store: Json | None) -> Relation:
    written = file_name(dataset, store)
    name = Name(*(re.sub(f"[{HOLE}*]+", "*", each) for each in written))
    if max(map(len, name)) > MAX_NAME:
        raise Unreadable(f"the path of its file is over the limit of {MAX_NAME:,} characters")
    if HOLE in "".join(written):
        step.fault("part of a file's path is known only at run time, and stands as *")
        step.outcome.tables.add(Name(*(exactly(each).replace("[*]", "*") for each in name[:4])))
    objects = step.findings.objects
    name = objects.setdefault(
        name.key, CatalogObject(name, "file", file=dataset.file, line=dataset.line)
    ).name
    for column, kind in dataset.schema:
        own = name.with_column(column)
        objects.setdefault(own.key, CatalogObject(own, "column", kind, file=dataset.file, line=dataset.line))
    step.note(name, use)
    return unknown_table(name)


def relation(step: ActivityStep, dataset: Dataset, use: Use = "read", store: Json | None = None) -> Relation:
    """Its table or file. A saved schema may be stale, so it lists columns without ruling out others."""
    if dataset.is_file:
        rows = _file(step, dataset, use, store)
    elif not (named := table_parts(dataset)):
        step.outcome.tables |= sql.patterns(step, context(step, dataset), (HOLE,))
        step.fault(f"its dataset {dataset.name} names no table")
        return OPAQUE
    elif HOLE in "".join(named):
        step.outcome.tables |= sql.patterns(step, context(step, dataset), named)
        sql.may_use(step, step.findings.holes.sources(dataset.settings))
        step.fault(f"the table that it {use}s is known only at run time")
        return OPAQUE
    elif max(map(len, named)) > MAX_NAME:
        raise Unreadable(f"the name of its table is over the limit of {MAX_NAME:,} characters")
    else:
        rows = step.table(context(step, dataset), named, use)
    if rows.columns or not rows.base:
        return rows
    names = [name for name, _ in dataset.schema]
    if not names and use == "read":
        step.step.run.depend_on((rows.base.key, ""))
        names = list(step.findings.written.get(rows.base.key, {}).values())
    columns = [(name, column_value(rows.base.with_column(name))) for name in names]
    return replace(rows, columns=columns, unknown_from=len(columns))


def stand_in(step: ActivityStep, dataset: Dataset) -> Relation:
    """For a table whose name is known only at run time: one with `*` for those parts."""
    named = tuple(re.sub(f"{HOLE}+", "*", each) for each in table_parts(dataset))
    if not named or max(map(len, named)) > MAX_NAME:
        return OPAQUE
    return step.table(context(step, dataset), named, "write")


def read(step: ActivityStep, dataset: Dataset, query: str = "", store: Json | None = None) -> Relation:
    """Its rows, or those of a query on its database. Take a column with `step.column(rows, name)`."""
    if not query.strip():
        return relation(step, dataset, "read", store)
    results = sql.run(step, dataset.service, context(step, dataset), query)
    return client_rows(results, step.step, step.fault)


def write(step: ActivityStep, target: Relation, values: Iterable[tuple[str, Value]], rows: Relation) -> None:
    """Put values into the named columns of `relation(step, dataset, "write")`; with no name, into the table.

    `rows` is what decides which rows are written.
    """
    if not (table := target.base):
        for _, value in values:
            sql.may_use(step, value)
        return
    assignments = []
    for name, value in values:
        column = targets.base_column(step.step, target, name) if name else table
        assignments.append((column, value))
        if column:
            step.note(column, "write", certain=bool(column.column))
        if name and target.unknown_from is not None:
            step.step.catalog.infer_column(table, name)
            step.findings.written.setdefault(table.key, {}).setdefault(fold(name), name)
    targets.write(step.step, target, assignments, rows)
