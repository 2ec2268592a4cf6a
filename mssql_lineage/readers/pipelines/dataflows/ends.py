"""Sources and sinks: where a data flow meets tables and files."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Protocol

from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines.dataflows import mappings
from mssql_lineage.readers.pipelines.dataflows.constants import as_text, is_known
from mssql_lineage.readers.pipelines.dataflows.expressions import shaped
from mssql_lineage.readers.pipelines.dataflows.scope import Scope
from mssql_lineage.readers.pipelines.dataflows.script import Transformation
from mssql_lineage.readers.pipelines.dataflows.streams import NO_DRIFT, Cell, Column, Drift, Stream, united
from mssql_lineage.tsql.state.values import NOTHING, Relation, Value, joined, mixed, table_level

#: The constants of a transformation's `name: value` arguments.
Settings = Mapping[str, object]


class Stores(Protocol):
    """Finds what is behind a source or a sink, given its name and settings."""

    def source(self, name: str, settings: Settings) -> list[Relation]:
        """Several, if it has several paths."""

    def sink(self, name: str, settings: Settings) -> Relation: ...

    def write(self, target: Relation, values: Iterable[tuple[str, Value]], rows: Relation) -> None:
        """A value with no name goes into the whole table."""

    def run_sql(self, name: str, settings: Settings, text: str) -> None: ...


def source(step: Transformation, scope: Scope, stores: Stores) -> Stream:
    settings = mappings.settings_of(step, scope)
    found = [_projected(step, scope, rows, settings) for rows in stores.source(step.name, settings)]
    return found[0] if len(found) == 1 else united(found, by_name=True)


def has_saved_schema(rows: Relation) -> bool:
    """A dataset's saved schema is as good as a projection."""
    return bool(rows.columns) and not rows.derived


def _projected(step: Transformation, scope: Scope, rows: Relation, settings: Settings) -> Stream:
    """Without a projection, or with schema drift, it also has the other columns of its table."""
    outer, columns = scope.environment.step, []

    def read(name: str) -> Column:
        return Column(name, Cell(outer.column(rows, name)), step.name)

    for each in step.clause("output"):
        if each.text == settings.get("rowUrlColumn"):
            continue
        value = outer.column(rows, each.text)
        cell = shaped(Cell(value), each.arguments[0])._replace(lineage=value)
        columns.append(Column(each.text, cell, step.name))
    drift, names = NO_DRIFT, {fold(each.name) for each in columns}
    if not columns or settings.get("allowSchemaDrift") is True:
        if rows.unknown_from is not None:
            is_listed = columns or has_saved_schema(rows)
            drift = Drift(cache(read), NOTHING if is_listed else rows.unlisted)
        # A saved schema that differs from the projection is the older of the two.
        is_stale = columns and rows.unknown_from is not None and not rows.derived
        others = (name for name in ([] if is_stale else rows.names) if fold(name) not in names)
        columns += [Column(name, Cell(rows.at(rows.positions[fold(name)])), step.name) for name in others]
    if isinstance(path := settings.get("rowUrlColumn"), str) and path:
        tables = Value(steering=dict.fromkeys(sorted(rows.tables), "the file's name"))
        columns.append(Column(path, Cell(tables, type="string"), step.name))
    return Stream(columns, rows.rows, rows.tables, drift)


def texts_of(settings: Settings, key: str) -> list[str]:
    found = settings.get(key, [])
    return [as_text(each) for each in (found if isinstance(found, list) else [found])]


def _paths(settings: Settings) -> list[str]:
    """The columns that name the file or folder of each row."""
    return [name for key in ("rowUrlColumn", "rowFolderUrlColumn") for name in texts_of(settings, key)]


def _auto_mapped(step: Transformation, stream: Stream, target: Relation, settings: Settings) -> Stream:
    """Without schema drift, a sink that lists its columns takes no others."""
    listed = [each.text for each in step.clause("input")]
    is_closed = bool(listed) and settings.get("allowSchemaDrift") is not True
    # A file takes whatever arrives, so the columns that it once had tell nothing.
    is_table = settings.get("format") == "table" or target.unknown_from is None
    columns, wanted = list(stream.columns), (listed or target.names) if is_closed or is_table else []
    names = set(map(fold, listed))
    if is_closed:
        columns = [each for each in columns if fold(each.name) in names]
    elif listed and settings.get("format") == "table" and settings.get("recreate") is not True:
        # The table lacked the others when the sink was saved.
        names |= target.positions.keys()
        columns = [each if fold(each.name) in names else each.as_uncertain() for each in columns]
    if stream.is_open:
        found = (stream.drift.find(name) for name in wanted if not stream.named(name))
        columns += [each.as_uncertain() for each in found if each]
    is_settled = is_closed or target.unknown_from is None
    return replace(stream, columns=columns, drift=NO_DRIFT if is_settled else stream.drift)


def sink(step: Transformation, scope: Scope, stores: Stores) -> None:
    settings, stream = mappings.settings_of(step, scope), mappings.mapped(step, scope)
    if settings.get("store") == "cache":
        scope.environment.caches[fold(step.name)] = stream, texts_of(settings, "keys")
        return
    for sql in texts_of(settings, "preSQLs"):
        stores.run_sql(step.name, settings, sql)
    target = stores.sink(step.name, settings)
    if stream.is_open or not step.clause("mapColumn"):
        stream = _auto_mapped(step, stream, target, settings)
    # The column that names a row's file need not be mapped.
    named = (scope.find(name) or Cell() for name in _paths(settings))
    stream = stream.steered(*(cell.lineage.labelled(f"{step.name}: the file's name") for cell in named))
    _write(replace(scope, stream=stream), stores, target, settings)
    for sql in texts_of(settings, "postSQLs"):
        stores.run_sql(step.name, settings, sql)


def _values(scope: Scope, unwritten: list[str]) -> list[tuple[str, Value]]:
    stream, passed_over = scope.stream, set(map(fold, unwritten))
    values = [
        (each.name, scope.used(each).lineage) for each in stream.columns if fold(each.name) not in passed_over
    ]
    if stream.is_open:
        scope.fault("it maps columns that no projection or definition lists")
        values.append(("", table_level(stream.drift.lineage)))
    return values


def _write(scope: Scope, stores: Stores, target: Relation, settings: Settings) -> None:
    """Keys choose the rows that are updated or deleted."""
    adds_rows = settings.get("insertable") is not False or settings.get("upsertable", False) is not False
    updates = settings.get("updateable", False) is not False
    keys = [key for key in texts_of(settings, "keys") if is_known(key)]
    if len(keys) < len(texts_of(settings, "keys")):
        scope.fault("its keys are known only at run time")
    steering = [scope.stream.rows]
    for key in keys:
        cell = replace(scope, use="filter").find(key) or Cell()
        own = scope.environment.step.column(target, key, "filter")
        steering.append(mixed([cell.lineage, own]).labelled(f"{scope.name}: key {key}"))
    unwritten = [*_paths(settings), *(keys if settings.get("skipKeyWrites") or not adds_rows else ())]
    values = _values(scope, unwritten) if adds_rows or updates else []
    stores.write(target, values, Relation(rows=joined(steering), tables=scope.stream.tables))
