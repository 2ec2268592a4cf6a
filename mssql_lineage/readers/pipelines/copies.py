"""Follows a Copy activity."""

from dataclasses import replace

from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.pipelines import datasets, sources, sql, translators
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.datasets import Dataset
from mssql_lineage.readers.pipelines.documents import Json, get, part, parts
from mssql_lineage.readers.pipelines.translators import Pairs
from mssql_lineage.readers.pipelines.values import as_text
from mssql_lineage.tsql.state import temporaries
from mssql_lineage.tsql.state.values import NOTHING, Relation, mixed
from mssql_lineage.tsql.statements import insert_checks
from mssql_lineage.tsql.syntax.words import Unreadable


def _before(step: ActivityStep, settings: Json, sink: Dataset) -> None:
    if (script := as_text(step.value(get(settings, "preCopyScript")))).strip():
        try:
            sql.run(step, sink.service, datasets.context(step, sink), script, has_results=False)
        except Unreadable as cause:
            step.fault(f"before it copies, {cause}")


def _into_procedure(
    step: ActivityStep, settings: Json, sink: Dataset, procedure: str, rows: Relation
) -> None:
    """The rows go to a parameter of a table type. Older pipelines name it as the dataset's table."""
    context, catalog = datasets.context(step, sink), step.step.catalog
    parameter = step.text(get(settings, "storedProcedureTableTypeParameterName"))
    parameter = "@" + (parameter or "".join(datasets.table_parts(sink)[-1:])).lstrip("@")
    names = list[str]()
    if written := sql.parts_of(step.text(get(settings, "sqlWriterTableType"))):
        kind = catalog.resolve(written, context)
        if (columns := catalog.table_types.get(kind.key)) is not None:
            names = [each.name for each in columns]
            step.note(kind, "define")
    pairs = translators.pairs_of(step, rows, Relation([(name, NOTHING) for name in names]))
    named = {fold(name): (name, value._replace(base=None)) for name, value in pairs if name}
    rest = mixed(value for name, value in pairs if not name)
    listed = [(name, named.get(fold(name), ("", rest))[1]) for name in names] or list(named.values())
    passed = Relation(listed, rows.all_rows(value for _, value in pairs), rows.tables)
    if not names and rest.has_sources:
        passed = replace(passed, unknown_from=len(listed), unknown_column_tables=rows.unknown_column_tables)
    given = sql.arguments(step, part(settings, "storedProcedureParameters"))
    given[parameter] = temporaries.of_rows(parameter, passed)
    sql.call(step, sink.service, context, procedure, given, has_results=False)


def _upsert_keys(step: ActivityStep, settings: Json, target: Relation, pairs: Pairs) -> dict[Name, str]:
    """Its keys decide which rows change. With none, they are the table's primary key."""
    if step.text(get(settings, "writeBehavior")).lower() != "upsert":
        return {}
    keys, values = step.value(get(settings, "upsertSettings", "keys")), {fold(n): v for n, v in pairs}
    found = dict[Name, str]()
    for key in map(as_text, keys if isinstance(keys, list) and target.base else ()):
        both = mixed([values.get(fold(key), NOTHING), step.column(target, key, "filter")])
        found |= both.labelled(f"upsert on {key}")
    return found


def _as_it_is(step: ActivityStep, rows: Relation, target: Relation) -> None:
    """A binary copy has the columns that are known of its source."""
    pairs = [(name, step.column(rows, name)) for name in rows.names]
    datasets.write(step, target, pairs or [("", rows.unlisted)], rows)


def follow(step: ActivityStep) -> None:
    settings = part(step.settings, "sink") or part(step.settings, "destination")
    inputs, outputs = (next(iter(parts(step.activity, key)), None) for key in ("inputs", "outputs"))
    source, sink = sources.of(step, inputs), sources.dataset_of(step, settings, outputs)
    rows = source.rows
    _before(step, settings, sink)
    if procedure := step.text(get(settings, "sqlWriterStoredProcedureName")):
        _into_procedure(step, settings, sink, procedure, rows)
        return
    target = datasets.relation(step, sink, "write")
    if "binary" in (source.dataset.kind.lower(), sink.kind.lower()):
        _as_it_is(step, rows, target)
        return
    pairs = translators.pairs_of(step, rows, target) or [("", NOTHING)]
    if target.base and all(name for name, _ in pairs) and rows.unknown_from is None:
        insert_checks.check_required(step.step, target, [name for name, _ in pairs])
    if not target.base and translators.is_explicit(step):
        # The problem keeps these columns, as the table may be any that fits.
        sql.may_use(step, mixed(value for _, value in pairs))
        target = datasets.stand_in(step, sink)
    datasets.write(step, target, pairs, rows.steered(_upsert_keys(step, settings, target, pairs)))
    if not (step.outcome.has_sources or step.outcome.faults):
        step.fault("its source has only constants, so no column feeds its sink")
