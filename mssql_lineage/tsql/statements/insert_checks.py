"""Notes the inserts that SQL Server would refuse."""

from collections.abc import Iterable, Sequence

from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.review import short
from mssql_lineage.tsql.state.scope import Source
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import Relation
from mssql_lineage.tsql.statements.targets import base_columns, unlisted_columns


def _check_filled(step: Step, name: Name, columns: Iterable[str]) -> None:
    """For new rows of a table. A trigger that takes over the write may fill any column."""
    table, filled = step.catalog.tables.get(name.key), set(map(fold, columns))
    if table is None or name.key in step.catalog.instead_of_targets:
        return
    for column in table.columns:
        if column.is_required and fold(column.name) not in filled:
            message = f"{short(name)}.{column.name} is NOT NULL with no default, and this insert omits it."
            step.defect("required-column", name.with_column(column.name), message)


def check_required(step: Step, target: Relation, names: Sequence[str]) -> None:
    """For new rows that get values in these columns only."""
    known = (target.at(target.positions[key]).base for key in map(fold, names) if key in target.positions)
    filled = [under for name in known if name for under in base_columns(step, name)]
    tables = [name.whole_table for name in filled] or ([target.base] if target.base else [])
    for table in dict.fromkeys(tables):
        _check_filled(step, table, [name.column for name in filled if name.whole_table == table])


def check_insert(step: Step, target: Source, names: Sequence[str], rows: Relation) -> None:
    """A script may have run while its table had other columns. A module must fit those of today."""
    count = len(rows.columns)
    if not names and target.relation.unknown_from is None:
        names = unlisted_columns(step, target, count, ever=not step.frame.module) or ()
    wanted = len(names)
    if names:
        check_required(step, target.relation, names)
    if wanted and wanted != count and rows.unknown_from is None:
        name = target.relation.base or Name("")
        message = f"The INSERT into {short(name)} has {count} values for {wanted} columns."
        step.defect("column-count", name, message)
