"""Gives the rows of change tracking and change data capture. Their values are the watched table's own."""

import re
from collections.abc import Iterable
from dataclasses import replace

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.queries import expressions, sources
from mssql_lineage.tsql.state import usages
from mssql_lineage.tsql.state.attribution import column_of
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import Relation, Value, mixed
from mssql_lineage.tsql.syntax.tokens import Span

_TRACKING = {
    "CHANGES": ("VERSION", "CREATION_VERSION", "OPERATION", "COLUMNS", "CONTEXT"),
    "VERSION": ("VERSION", "CONTEXT"),
}
#: The columns before the captured ones: of each function, and of the change table.
_CAPTURE = {
    "all": ("start_lsn", "seqval", "operation", "update_mask"),
    "net": ("start_lsn", "operation", "update_mask"),
    None: ("start_lsn", "end_lsn", "seqval", "operation", "update_mask"),
}
_CAPTURE_OBJECT = re.compile(r"fn_cdc_get_(all|net)_changes_(.+)|(.+)_ct", re.IGNORECASE)


def capture_instance(database: Name, instance: str) -> Name:
    """The catalog keeps an instance under this name: its table as a synonym, and its columns as a type."""
    return Name(database.system, database.database, "cdc", f"capture instance {instance}")


def _after_metadata(
    metadata: Iterable[str], table: Relation, names: list[str] | None, step: Step
) -> Relation:
    """What says how a row changed holds no column's value. `names` is None if they are not known."""
    how = Value(steering=dict.fromkeys(table.tables, ""))
    own = [(name, how) for name in metadata]
    columns = own + [(name, column_of(step, table, name)) for name in names or ()]
    if names is None and table.base:
        return Relation(columns, {}, table.tables, len(own), (table.base,))
    return Relation(columns, tables=table.tables, unknown_from=len(own) if names is None else None)


def tracked(arguments: Span, scope: Scope) -> Relation:
    """CHANGETABLE gives the primary key of each row that changed."""
    step, word = scope.step, arguments.skip()
    source = sources.named(arguments.name(), scope, at := arguments.at - 1)
    table = step.catalog.tables.get(source.table.key) if source.table else None
    keys = [each.name for each in table.columns if "primary key" in each.keys] if table else []
    for key in keys:
        scope.column_of(source, key, at)
    if source.table and not keys:
        usages.note(step, source.table, scope.code, at, certain=False)
    arguments.take(",")
    given = list(arguments.items())
    # A version to start from, or the names of the key and then its values.
    tests = (
        given[:1] if word == "CHANGES" else [each for group in given[1:2] for each in group.group().items()]
    )
    with step.using("filter"):
        steering = mixed(expressions.of_span(each, scope) for each in tests).labelled("CHANGETABLE")
    metadata = (f"SYS_CHANGE_{each}" for each in _TRACKING.get(word, ()))
    return _after_metadata(metadata, source.relation, keys or None, step).steered(steering)


def _captured_table(step: Step, cdc_object: Name, instance: str) -> Name | None:
    """That of sp_cdc_enable_table, or else the one whose default instance this is: schema_table."""
    context = step.frame.context._replace(system=cdc_object.system, database=cdc_object.database)
    enabled = capture_instance(cdc_object, instance)
    if (table := step.catalog.resolve(enabled[2:4], context)).key != enabled.key:
        step.run.depend_on(table.key)
        return table
    cuts = [at for at, letter in enumerate(instance[:-1]) if at and letter == "_"]
    names = [step.catalog.resolve((instance[:at], instance[at + 1 :]), context) for at in cuts]
    for name in names:
        step.run.depend_on(name.key)
    defined = [name for name in names if name.key in step.catalog.tables]
    found = defined or (names if len(names) == 1 and fold(names[0].schema) == "dbo" else [])
    return found[0] if len(found) == 1 else None


def captured(name: Name, scope: Scope, at: int) -> Relation | None:
    """The rows of a change table or of a function over it, or None if the name is not known to be one."""
    step, found = scope.step, fold(name.schema) == "cdc" and _CAPTURE_OBJECT.fullmatch(name.table)
    if not found:
        return None
    kind, instance = found[1] and found[1].lower(), found[2] or found[3]
    if not (table := _captured_table(step, name, instance)):
        step.fault(f"the table that {instance} captures is not known; load its sp_cdc_enable_table to tell")
        return None
    usages.note(step, table, scope.code, at)
    relation = step.catalog.relation(table)
    listed = step.catalog.table_types.get(capture_instance(name, instance).key)
    names = [each.name for each in listed] if listed else relation.names
    known = bool(listed) or relation.unknown_from is None
    rows = _after_metadata(
        (f"__${each}" for each in _CAPTURE[kind]), relation, names if known else None, step
    )
    return rows if kind else replace(rows, columns=[*rows.columns, ("__$command_id", rows.values[0])])
