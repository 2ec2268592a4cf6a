"""Gives the rows of a query."""

from collections.abc import Mapping, Sequence

from mssql_lineage.readers.bi.power_query.parser import parse, section_members
from mssql_lineage.readers.bi.tabular.model import DataSource
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import OPAQUE, Relation

__all__ = ["rows_of", "section_members"]


def rows_of(
    text: str,
    queries: Mapping[str, str],
    data_sources: Mapping[str, DataSource],
    step: OuterStep,
    wanted: Sequence[str] = (),
) -> Relation:
    """Pass the model's source columns as `wanted`: they are traced by name where no step lists them."""
    parse(text)
    step.fault("its M is not followed")
    return OPAQUE
