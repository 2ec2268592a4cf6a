"""Gives a view's or function's flows, and notes its result for the code that reads it."""

from mssql_lineage.tsql.queries import queries, sources
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import Relation
from mssql_lineage.tsql.statements import targets
from mssql_lineage.tsql.syntax.definitions import Module


def define_result(module: Module, rows: Relation, step: Step) -> None:
    step.catalog.note_result(module.name, rows)
    if module.kind == "view" or rows.tables:
        targets.fill_new(step, module.name, rows)


def follow_view(module: Module, step: Step) -> None:
    """Also an inline function."""
    assert module.query is not None
    rows = queries.of_span(module.query, Scope(step, module.span.code))
    if module.columns:
        sources.report_unknown_columns(step, rows)
        if rows.unknown_from is None and len(rows.columns) != len(module.columns):
            message = (
                f"The view lists {len(module.columns)} columns, and its query gives {len(rows.columns)}."
            )
            step.defect("column-count", module.name, message)
    define_result(module, rows.renamed([column.name for column in module.columns]), step)
