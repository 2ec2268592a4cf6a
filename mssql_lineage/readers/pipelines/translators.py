"""Pairs the columns of a Copy activity's source with those of its sink."""

import re
from typing import Any

from mssql_lineage.base.limits import MAX_NAME
from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines import parameters
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.documents import get, part
from mssql_lineage.readers.pipelines.values import as_text, is_known
from mssql_lineage.tsql.state.values import Relation, Value, mixed, table_level
from mssql_lineage.tsql.syntax.words import Unreadable

#: Each column of the sink with its value. An empty name stands for columns that are not known.
Pairs = list[tuple[str, Value]]

_PATH_STEP = re.compile(r"\['((?:[^'\\]|\\.)*)'\]|\[[\d*]*\]|([^.\[\]]+)")


def _of_path(path: str, collection: str) -> str:
    """`$['a']['b']` is the column a.b. A path with no `$` starts at the collection."""
    whole = path if path.startswith("$") else f"{collection}.{path}"
    return ".".join(filter(None, map("".join, _PATH_STEP.findall(whole.removeprefix("$"))))) or "$"


def _name(end: Any, rows: Relation, collection: str) -> str | int:
    """A position, for a column of a query that has no name."""
    if name := as_text(get(end, "name")).strip():
        return name
    if path := as_text(get(end, "path")):
        return _of_path(path, collection)
    ordinal = as_text(get(end, "ordinal"))
    if not (ordinal.isdecimal() and 0 < int(ordinal[:7]) < 10**6):
        raise Unreadable("one of its mappings has no name, path or ordinal")
    at = int(ordinal) - 1
    if at < (len(rows.columns) if rows.unknown_from is None else rows.unknown_from):
        return rows.names[at] or at
    return f"Prop_{at}"


def _listed(translator: Any) -> list[Any]:
    """Every form of explicit mapping, in today's form."""
    if isinstance(found := get(translator, "mappings"), list) and found:
        return found
    old = get(translator, "columnMappings")
    if isinstance(old, str):
        old = {
            name.strip(): other
            for name, _, other in (each.partition(":") for each in old.split(","))
            if other
        }
    named = (old if isinstance(old, dict) else {}) | part(translator, "schemaMapping")

    def end(name: Any) -> dict[str, Any]:
        return {"path" if as_text(name).startswith("$") else "name": name}

    return [{"source": end(source), "sink": end(sink)} for source, sink in named.items()]


def _whole(step: ActivityStep, rows: Relation) -> Pairs:
    for table in rows.tables if rows.base else ():
        step.note(table, "read", certain=False)
    return [("", table_level(mixed([*rows.values, rows.unlisted])))]


def _explicit(step: ActivityStep, translator: Any, rows: Relation, target: Relation) -> Pairs:
    pairs, collection = Pairs(), as_text(get(translator, "collectionReference"))
    for each in _listed(translator):
        source, sink = _name(get(each, "source"), rows, collection), _name(get(each, "sink"), target, "")
        if max(len(str(source)), len(str(sink))) > MAX_NAME:
            raise Unreadable(f"the name of a column is over the limit of {MAX_NAME:,} characters")
        pairs.append((str(sink), rows.at(source) if isinstance(source, int) else step.column(rows, source)))
    return pairs


def _by_name(step: ActivityStep, rows: Relation, target: Relation) -> Pairs:
    """Every column of the source goes to its namesake. If they are not known, the sink's stand in."""
    names = [name for name in rows.names if name]
    # The columns before a gap come from a saved schema, or from what was written there.
    is_listed = rows.unknown_from is None or (rows.unknown_from > 0 and rows.base and not rows.derived)
    if is_listed or not rows.unknown_column_tables:
        return [(name, step.column(rows, name)) for name in names]
    table = step.step.catalog.tables.get(target.base.key) if target.base else None
    filled = {fold(each.name) for each in table.columns if each.role} if table else set()
    others = [name for name in target.names if fold(name) not in filled and fold(name) not in rows.positions]
    if target.base and target.base.key in step.findings.objects:
        # A file is made anew, so its saved schema says nothing of what comes in.
        others = []
    pairs = [(name, step.column(rows, name)) for name in (*names, *others)]
    if others:
        return pairs
    if target.base:
        source = rows.unknown_column_tables[0].table or "its source"
        step.fault(f"it copies by name, and the columns of {source} are not known; define them to tell")
    for each in rows.unknown_column_tables:
        step.note(each, "read", certain=False)
    return [*pairs, ("", rows.unlisted)]


def _translator(step: ActivityStep) -> Any:
    return parameters.typed(step.value(get(step.settings, "translator")), "object")


def is_explicit(step: ActivityStep) -> bool:
    return is_known(listed := _listed(_translator(step))) and bool(listed)


def pairs_of(step: ActivityStep, rows: Relation, target: Relation) -> Pairs:
    translator = _translator(step)
    used = [get(translator, key) for key in ("mappings", "columnMappings", "schemaMapping")]
    if not is_known(used) or (translator and not isinstance(translator, dict)):
        step.fault(f"its mapping is {'not understood' if is_known(translator) else 'known only at run time'}")
        return _whole(step, rows)
    if any(used) and not _listed(translator):
        step.fault("its mapping is not understood")
        return _whole(step, rows)
    return _explicit(step, translator, rows, target) or _by_name(step, rows, target)
