"""Writes flows as an Excel workbook that loads again unchanged."""

import io
from collections.abc import Sequence
from typing import Any, BinaryIO

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.flows import Flow
from mssql_lineage.readers.mappings import cells
from mssql_lineage.writers.sheets import mapping_row

# Excel's own limits: rows below the header, and UTF-16 units in a cell.
_MAX_FLOWS = 1_048_575
_MAX_CELL = 32_767

_PARTS = (
    "The server or system that the data {}. Required, unless the load gives --system.",
    "The database that the data {}. Required, unless the load gives --database.",
    "The schema that the data {}, such as dbo. May be empty.",
    "The table, view or file that the data {}. Required.",
    "The column that the data {}. Leave both columns empty for a flow between whole tables, "
    "or write * for the whole table on this side only.",
)
_MEANINGS = (
    *(part.format(way) for way in ("comes from", "goes to") for part in _PARTS),
    "The job, procedure or package that moves the data. If empty: --process, or else the feed's name.",
    "direct (or empty) if the value moves. indirect if the source only filters, joins or groups the rows.",
    "How the value changes on the way, such as SUM(Amount). Optional.",
    "Anything else that a reader should know. Optional.",
)


def _cell(text: str, flow: Flow) -> str:
    # A text cell is never run, so only what loading would change needs the apostrophe.
    text = cells.guard(text) if text.startswith(("'", cells.NULL)) else text
    if len(text) > _MAX_CELL // 2 and len(text.encode("utf-16-le")) > 2 * _MAX_CELL:
        raise BadInput(
            f"The flow from {flow.source} to {flow.target} has text over Excel's limit of "
            f"{_MAX_CELL:,} characters in a cell. Use the format csv."
        )
    return text


def _add_sheet(book: Any, name: str, header: Sequence[str]) -> Any:
    sheet = book.add_worksheet(name)
    sheet.write_row(0, 0, header, book.add_format({"bold": True, "bg_color": "#DDE6F0", "bottom": 1}))
    sheet.freeze_panes(1, 0)
    return sheet


def write_xlsx(flows: Sequence[Flow], out: BinaryIO) -> None:
    from xlsxwriter import Workbook

    if out.isatty():
        raise BadInput("A workbook cannot be shown in a terminal. Give --output FILE.xlsx.")
    if len(flows) > _MAX_FLOWS:
        raise BadInput(f"{len(flows):,} flows are over Excel's limit of {_MAX_FLOWS:,}. Use the format csv.")
    packed = io.BytesIO()
    book = Workbook(packed, {"in_memory": True})
    sheet = _add_sheet(book, "Lineage", cells.HEADERS)
    # In a column of text, Excel leaves 007, 1-2 and =x as they are typed.
    sheet.set_column(0, len(cells.HEADERS) - 1, 25, book.add_format({"num_format": "@"}))
    sheet.autofilter(0, 0, len(flows), len(cells.HEADERS) - 1)
    kind = cells.HEADERS.index("kind")
    sheet.data_validation(1, kind, _MAX_FLOWS, kind, {"validate": "list", "source": ["direct", "indirect"]})
    for row, flow in enumerate(flows, 1):
        for column, text in enumerate(mapping_row(flow)):
            if text:
                sheet.write_string(row, column, _cell(text, flow))
    guide = _add_sheet(book, "Columns", ("Column", "What to write, in one row for each flow"))
    guide.set_column(0, 0, 25)
    guide.set_column(1, 1, max(map(len, _MEANINGS)))
    for row, entry in enumerate(zip(cells.HEADERS, _MEANINGS, strict=True), 1):
        guide.write_row(row, 0, entry)
    book.close()
    out.write(packed.getbuffer())
