"""Gives the flows from a temporal table to its history table. No statement moves those rows."""

from mssql_lineage.model.flows import VERSIONING, Evidence, Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.syntax.columns import Column
from mssql_lineage.tsql.syntax.definitions import Table


def keep_history(step: Step, table: Name, history: Name, line: int) -> None:
    """The process is the table, whichever code turns versioning on."""
    catalog, place = step.catalog, step.outcome.place
    known = catalog.tables.get(table.key)
    if known and history.key not in catalog.declared:
        # SQL Server makes a history table that is not there.
        columns = [Column(each.name, data_type=each.data_type) for each in known.columns]
        catalog.learn(Table(history, columns, known.complete))
        step.run.made.setdefault(history, ("table", place))
    if step.callee:
        return
    own, kept = catalog.relation(table).names, catalog.relation(history).names
    spelled = {fold(name): name for name in kept}
    process = f"{table.schema}.{table.table}"
    evidence = Evidence("code", place.file, line)
    if place.process != process:
        evidence = evidence._replace(via_process=place.process, via_file=place.file, via_line=line)
    for name in own or kept or [""]:
        ends = table.with_column(name.strip()), history.with_column(spelled.get(fold(name), name).strip())
        flow = Flow(*ends, process, "direct", "", VERSIONING, evidence)
        step.run.flows.setdefault((*ends, process, "direct"), flow)
