"""Writes flows as a mapping sheet that loads again unchanged."""

import codecs
import csv
import io
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from mssql_lineage.base.console import printable
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Covered
from mssql_lineage.readers.mappings import cells


def name_cells(name: Name) -> list[str]:
    write = cells.write_name
    return [*map(write, name[:3]), write(name.table, name.schema), write(name.column)]


def mapping_row(flow: Flow) -> list[str]:
    row = [*name_cells(flow.source), *name_cells(flow.target), cells.write_name(flow.process)]
    if flow.source.column or flow.target.column:
        row[4], row[9] = row[4] or cells.EVERY_COLUMN, row[9] or cells.EVERY_COLUMN
    return [*row, flow.kind, flow.transformation, flow.notes]


def write_rows(header: Sequence[str], rows: Iterable[Sequence[object]], out: BinaryIO) -> None:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(header)
    writer.writerows([cells.guard(str(cell)) for cell in row] for row in rows)
    text = buffer.getvalue()
    if out.isatty():
        text = printable(text.replace("\r\n", "\n"))
    elif not text.isascii():
        # Without this mark, Excel reads the file in the machine's code page.
        out.write(codecs.BOM_UTF8)
    out.write(text.encode())


def write_coverage(coverage: Sequence[Covered], out: BinaryIO) -> None:
    write_rows(Covered._fields, coverage, out)


def write_csv(flows: Sequence[Flow], out: BinaryIO) -> None:
    write_rows(cells.HEADERS, map(mapping_row, flows), out)
