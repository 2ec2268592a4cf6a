"""Follows Lookup, Script and procedure activities, and gives their outputs."""

from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines import datasets, sources, sql
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.documents import Json, get, part, parts, word
from mssql_lineage.readers.pipelines.linked_services import Service, context_of, service_of
from mssql_lineage.readers.pipelines.values import Row, SomeOf, as_text
from mssql_lineage.tsql.state.rows import Rows
from mssql_lineage.tsql.state.values import Relation
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.words import Unreadable


def _listed(relation: Relation, known: Rows | None) -> list[Row] | SomeOf:
    if not (known and known.rows):
        return SomeOf([Row(relation)])
    names = known.names if all(known.names) else tuple(map(fold, relation.names))
    rows = [Row(relation, dict(zip(names, each.cells, strict=False))) for each in known.rows]
    return rows if known.is_certain else SomeOf(list(rows))


def lookup(step: ActivityStep) -> Json:
    dataset, rows, query = sources.of(step, part(step.settings, "dataset"))
    known = sql.known_rows(step, datasets.context(step, dataset), query) if query else None
    listed = _listed(rows, known)
    # Without an ORDER BY any row may come first.
    first = step.findings.holes.one_of(listed if isinstance(listed, list) else listed.items)
    return {"firstRow": first, "value": listed}


def _connection(step: ActivityStep) -> tuple[Service, Context]:
    service = service_of(step, {**step.settings, **step.activity}, "Sql")
    return service, context_of(step, service, step.text(get(step.settings, "database")))


def script(step: ActivityStep) -> Json:
    service, context = _connection(step)
    scripts, results = step.value(get(step.settings, "scripts")), []
    if not isinstance(scripts, list):
        scripts = [{"text": scripts}]
    for each in parts({"all": scripts}, "all"):
        text = as_text(get(each, "text"))
        given = sql.variables(
            step, {word(one, "name"): get(one, "value") for one in parts(each, "parameters")}
        )
        has_results = word(each, "type").lower() != "nonquery"
        try:
            found = sql.run(step, service, context, text, given, has_results=has_results)
        except Unreadable as cause:
            step.fault(str(cause))
            step.outcome.parse_failed = True
            continue
        known = sql.known_rows(step, context, text) if len(found) == 1 and not service.make else None
        results += [{"rows": _listed(rows, known)} for rows in found]
    return {"resultSets": results}


def procedure(step: ActivityStep) -> None:
    service, context = _connection(step)
    given = sql.arguments(step, part(step.settings, "storedProcedureParameters"))
    sql.call(
        step, service, context, step.text(get(step.settings, "storedProcedureName")), given, has_results=False
    )
