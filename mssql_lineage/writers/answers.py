"""Prints an answer as a table, CSV or JSON."""

import sys
from collections.abc import Iterable, Sequence

from mssql_lineage.base.console import printable
from mssql_lineage.base.errors import one_of
from mssql_lineage.questions.trace import Reached
from mssql_lineage.writers.native import Json, reached_json, seen, write_array
from mssql_lineage.writers.sheets import write_rows

FORMATS = ("table", "csv", "json")
REACHED_HEADER = (
    *("depth", "system", "database", "schema", "table", "column"),
    *("kind", "whole_table", "processes", "path", "transformation", "notes", "seen"),
)


def table_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """Aligned columns, one line a row, never cut short. A column that is empty throughout is left out.

    Programs read this when it is piped. rich and tabulate would both pad it differently, and are slower.
    """
    from rich.cells import cell_len

    lines = [[printable(" ".join(str(cell).splitlines())) for cell in row] for row in rows]
    kept = [i for i in range(len(header)) if any(line[i] for line in lines)]
    lines.insert(0, [title.upper() for title in header])
    widths = {i: max(cell_len(line[i]) for line in lines) for i in kept}
    return [
        "  ".join(line[i] + " " * (widths[i] - cell_len(line[i])) for i in kept).rstrip()
        for line in lines
        if kept
    ]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for line in table_lines(header, rows):
        print(line)


def print_answer(
    format: str, header: Sequence[str], rows: Iterable[Sequence[object]], items: Iterable[Json]
) -> None:
    if one_of(format, FORMATS, "format") == "json":
        write_array(items, sys.stdout.buffer)
    elif format == "csv":
        write_rows(header, rows, sys.stdout.buffer)
    else:
        print_table(header, rows)


def _texts(row: Reached) -> list[str]:
    flows = [record.flow for record in row.flows]
    columns = ([flow.transformation for flow in flows], [flow.notes for flow in flows], seen(row))
    return ["; ".join(dict.fromkeys(filter(None, texts))) for texts in columns]


def _csv_row(row: Reached) -> list[object]:
    path = " > ".join(map(str, row.path))
    whole = "yes" if row.whole_table else "no"
    transformation, notes, ways = _texts(row)
    notes = "; ".join(filter(None, ("uncertain" if row.uncertain else "", notes)))
    return [
        row.depth,
        *row.name,
        row.kind,
        whole,
        "; ".join(row.processes),
        path,
        transformation,
        notes,
        ways,
    ]


def _table_row(row: Reached) -> list[object]:
    name = str(row.name) if row.name.column else f"{row.name} (any column)"
    kind = f"{row.kind}, uncertain" if row.uncertain else row.kind
    kind += ", through a whole table" if row.whole_table and row.name.column else ""
    previous = row.path[-2]
    return [row.depth, name, kind, previous._replace(system=""), " > ".join(row.processes), *_texts(row)]


def print_reached(rows: Sequence[Reached], format: str) -> None:
    if format == "table":
        header = ("depth", "name", "kind", "via", "processes", "transformation", "notes", "seen")
        print_table(header, map(_table_row, rows))
    else:
        print_answer(format, REACHED_HEADER, map(_csv_row, rows), map(reached_json, rows))
