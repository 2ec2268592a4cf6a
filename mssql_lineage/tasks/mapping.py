"""The source-to-target workbook."""

from invoke.context import Context

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import count, say, say_some
from mssql_lineage.base.errors import BadInput
from mssql_lineage.tasks import verdicts
from mssql_lineage.tasks.support import command
from mssql_lineage.writers.mapping import column_counts


@command(target="A column, table, schema or database.", output="The workbook to write, ending in .xlsx.")
def mapping(c: Context, target: str = "", output: str = "", as_of: str = "", store: str = "") -> None:
    """Write the source-to-target workbook: a sheet for each table, and a row for each column.

    Example: mapping --target Warehouse.dw --output mapping.xlsx
    """
    if not (target and output):
        raise BadInput("Give --target NAME and --output FILE.xlsx.")
    lineage = Lineage(store, as_of=as_of)
    with verdicts.minding_unread_code(lineage, target):
        tables = lineage.mapping(target, output)
    columns, without = column_counts(tables)
    sizes = f"{count(len(tables), 'table')} and {count(columns, 'column')}"
    say(f"Wrote {sizes} to {output}. Columns with no source: {without:,}.")
    verdicts.warn(lineage.unread_of(table.name for table in tables))
    say_some([f"Warning: the mapping may be short: {gap}" for gap in lineage.gaps()])
