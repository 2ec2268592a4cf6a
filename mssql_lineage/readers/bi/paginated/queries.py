"""Gives the value of each of a dataset's columns, from SQL or a procedure."""

import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.cubes.connections import Connection, Connections
from mssql_lineage.readers.bi.cubes.documents import text_of
from mssql_lineage.readers.bi.cubes.source_views import bracketed
from mssql_lineage.readers.bi.paginated.expressions import texts_of
from mssql_lineage.readers.bi.paginated.reports import Dataset
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import OPAQUE, Sources, Value, either_relation
from mssql_lineage.tsql.syntax.words import Unreadable

_NO_DATABASE = re.compile(r"XML|SHAREPOINT|SAPBW|ESSBASE|DATASET|RSODATA|\bRS\b")
_MARKER = re.compile(r"'[^']*'|\[[^\]]*\]|--[^\n]*|/\*.*?(?:\*/|\Z)|(\?)", re.S)


class Result(NamedTuple):
    #: Takes a field's DataField.
    column: Callable[[str], Value]
    rows: Sources


def sql_of(dataset: Dataset, parameters: list[str]) -> list[str]:
    """Each text that its command may be, as a statement."""
    texts, kind = texts_of(dataset.query, {}), text_of(dataset.element, "Query/CommandType")
    if kind not in ("StoredProcedure", "TableDirect"):
        return texts
    names = [each if "[" in each else ".".join(p and bracketed(p) for p in each.split(".")) for each in texts]
    arguments = ", ".join(f"{each} = {each}" for each in parameters)
    return [
        f"EXEC {each} {arguments}" if kind == "StoredProcedure" else f"SELECT * FROM {each}" for each in names
    ]


def _with_markers(sql: str, parameters: list[str]) -> str:
    """ODBC and OLE DB take parameters by position."""
    names = iter(parameters)
    return _MARKER.sub(lambda found: next(names, "@unbound") if found[1] else found[0], sql)


def of_sql(
    step: OuterStep,
    dataset: Dataset,
    given: Mapping[str, Value],
    source: Connection,
    connections: Connections,
) -> Result:
    if _NO_DATABASE.search(source.provider):
        raise Unreadable(f"its data source is of the kind {source.provider}, which is not followed")
    context = connections.context(step, source)
    texts = (_with_markers(source.as_tsql(each), list(given)) for each in sql_of(dataset, list(given)))
    results = [rows for text in texts for rows in step.sql(context, text, given)]
    if not (results or step.step.outcome.faults):
        step.fault("its SQL gives no rows that could be found")
    # Which result set comes first may depend on a branch. The fields show which the report was made for.
    wanted = {fold(text_of(each, "DataField")) for each in dataset.fields.values()}
    fits = [len(wanted & each.positions.keys()) for each in results]
    best = max(fits, default=0)
    fitting = [rows for rows, fit in zip(results, fits, strict=True) if fit == best]
    rows = reduce(either_relation, fitting or [OPAQUE])

    def column(name: str) -> Value:
        if rows.unknown_from is None and fold(name) not in rows.positions:
            step.fault(f"its query gives no column {name}")
            return Value()
        return step.column(rows, name)

    return Result(column, rows.all_rows([*rows.values, rows.unlisted]))
