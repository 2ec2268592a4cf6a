"""Writes the direct column flows as Purview's columnMapping."""

from collections import defaultdict
from collections.abc import Sequence
from typing import BinaryIO

from mssql_lineage.base.console import count, say
from mssql_lineage.model.external_names import to_purview
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.writers.native import write_array


def write_purview(flows: Sequence[Flow], out: BinaryIO) -> None:
    tables: dict[tuple[Name, Name], dict[tuple[str, str], None]] = defaultdict(dict)
    left_out = 0
    for flow in flows:
        columns = flow.source.column, flow.target.column
        # A column named * would read back as its whole table.
        if flow.surely_moves and all(columns) and "*" not in columns:
            tables[flow.source.whole_table, flow.target.whole_table][columns] = None
        else:
            left_out += 1
    mappings = (
        {
            "DatasetMapping": {"Source": to_purview(source), "Sink": to_purview(sink)},
            "ColumnMapping": [{"Source": first, "Sink": second} for first, second in pairs],
        }
        for (source, sink), pairs in tables.items()
    )
    write_array(mappings, out)
    if left_out:
        say(f"Left out {count(left_out, 'flow')}: Purview's format holds only direct flows between columns.")
