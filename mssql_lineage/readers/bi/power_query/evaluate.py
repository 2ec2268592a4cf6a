"""Gives the rows of a query."""

from collections.abc import Mapping, Sequence

from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.power_query.abstract import Abstract, Each, Items, NotFollowed, Scalar
from mssql_lineage.readers.bi.power_query.calls import read_column
from mssql_lineage.readers.bi.power_query.databases import DataSource
from mssql_lineage.readers.bi.power_query.interpreter import Interpreter
from mssql_lineage.readers.bi.power_query.parser import section_members
from mssql_lineage.readers.bi.power_query.tables import as_table
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import NOTHING, OPAQUE, Relation

__all__ = ["rows_of", "section_members"]


def rows_of(
    text: str,
    queries: Mapping[str, str],
    data_sources: Mapping[str, DataSource],
    step: OuterStep,
    wanted: Sequence[str] = (),
) -> Relation:
    """Pass the model's source columns as `wanted`: they are traced by name where no step lists them."""
    try:
        table = as_table(_loaded(Interpreter(queries, data_sources, step).result(text)))
    except NotFollowed:
        step.fault("its M leads to a server or database, and not to one of its tables")
        return OPAQUE
    columns = {name: cell.lineage for name, cell in table.columns.items()}
    folded = {fold(name): name for name in columns}
    first = {}
    for name in wanted:
        own = name if name in columns else folded.get(fold(name))
        first[name] = read_column(step, table, own or name).lineage
    rest = table.unlisted.whole if table.unlisted and table.is_open else None
    return Relation(
        [*first.items(), *(each for each in columns.items() if each[0] not in first)],
        table.rows,
        table.tables,
        unknown_from=None if rest is None else 0,
        unknown_column_value=rest or NOTHING,
        derived=True,
    )


def _loaded(result: Abstract) -> Abstract:
    """Power BI loads a list as a table of one column, whatever it calls that."""
    return Scalar(result.lineage) if isinstance(result, Items | Each) else result
