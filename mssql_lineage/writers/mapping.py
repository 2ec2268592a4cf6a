"""Writes the source-to-target workbook: a sheet for each table. `load` reads it back."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, BinaryIO

from rich.cells import cell_len

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.names import Name
from mssql_lineage.questions.first_sources import MOST
from mssql_lineage.questions.mapping import MappedColumn, MappedTable
from mssql_lineage.readers.mappings import cells
from mssql_lineage.writers.sheets import name_cells
from mssql_lineage.writers.tree import short_name

HEADER = (
    *("Target Column", "Target Type", "Description"),
    *("Source Database", "Source Schema", "Source Table", "Source Column", "Source Type"),
    *("Rule (Transformation)", "First Source", "Process", "File", "Line", "Notes"),
    *("Source System", "Target System", "Target Database", "Target Schema", "Target Table"),
)
# Excel's own limits: rows below the header, and UTF-16 units in a cell and in a sheet's name.
_MAX_ROWS, _MAX_CELL, _MAX_NAME = 1_048_575, 32_767, 31
_CUT = " … (cut at Excel's limit for a cell)"
#: In characters; and in points, of which Excel allows a row 409.
_WIDEST, _LINE, _TALLEST = 70, 15, 405

Row = Sequence[str | int]


def _within(text: str, units: int) -> str:
    return text.encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore")


def sheet_names(tables: Iterable[Name]) -> list[str]:
    """`schema.table`, else the table alone, cut to fit, and numbered where two would be alike."""
    # Excel keeps "History" for itself.
    names, taken = [], {"contents", "history"}
    for table in tables:
        full = ".".join(filter(None, table[2:4]))
        title = re.sub(r"[^\w .()-]", "_", full if full == _within(full, _MAX_NAME) else table.table)
        endings = ("" if number == 1 else f" ({number})" for number in count(1))
        tries = (_within(title, _MAX_NAME - len(ending)).rstrip() + ending for ending in endings)
        names.append(next(name for name in tries if name.upper().casefold() not in taken))
        taken.add(names[-1].upper().casefold())
    return names


def _row(row: MappedColumn) -> Row:
    *table, column = name_cells(row.name)
    flow, firsts = row.flow, [short_name(name, row.name) for name in row.first_sources]
    firsts[MOST:] = ["and more: `origin` lists all"] if firsts[MOST:] else []
    system, *source, source_column = name_cells(flow.source) if flow else ("", "", "", cells.NO_SOURCE, "")
    return (
        *(column or cells.EVERY_COLUMN, row.data_type, row.description),
        *(*source, source_column or (cells.EVERY_COLUMN if flow else ""), row.source_type),
        flow.transformation if flow else "",
        "\n".join(firsts),
        cells.write_name(flow.process) if flow else "",
        *(row.file, row.line or "", flow.notes if flow else row.remark, system, *table),
    )


def _text(text: str) -> str:
    # A text cell is never run, so only what loading would change needs the apostrophe.
    text = cells.guard(text) if text.startswith(("'", cells.NULL)) else text
    if len(text) > _MAX_CELL // 2 and text != _within(text, _MAX_CELL - 1):
        return _within(text, _MAX_CELL - len(_CUT)) + _CUT
    # XlsxWriter takes <r>...</r> for its own XML.
    return text + " " if text.endswith("</r>") else text


def _lines(text: str) -> int:
    """About how many it takes in the widest column, where lines break between words."""
    sizes = map(cell_len, text.split("\n"))
    return sum(1 if size + 2 <= _WIDEST else 1 + size // (_WIDEST - 10) for size in sizes)


class _Book:
    def __init__(self, book: Any) -> None:
        self._book = book
        cell = {"valign": "top", "text_wrap": True, "bottom": 1, "bottom_color": "#E3E7EC"}
        # In a cell of text, Excel leaves 007 and =x as they are typed.
        text = cell | {"num_format": "@"}
        self._header = book.add_format({"bold": True, "bg_color": "#DDE6F0", "bottom": 1})
        #: Of text and of numbers: in a plain row, and in one with no source.
        self._looks = [
            (book.add_format(text | fill), book.add_format(cell | fill | {"align": "left"}))
            for fill in ({}, {"bg_color": "#F3F4F6"})
        ]
        self.link = book.add_format(text | {"font_color": "#0563C1", "underline": 1})

    def add_sheet(self, name: str, header: Sequence[str], rows: Sequence[Row]) -> Any:
        sheet = self._book.add_worksheet(name)
        sheet.write_row(0, 0, header, self._header)
        # A header leaves room for its filter's button.
        widths = [len(title) + 4 for title in header]
        for number, row in enumerate(rows, 1):
            look, number_look = self._looks[cells.NO_SOURCE in row]
            for column, value in enumerate(row):
                if isinstance(value, int):
                    sheet.write_number(number, column, value, number_look)
                elif value:
                    sheet.write_string(number, column, _text(value), look)
                    widths[column] = max(widths[column], *(cell_len(line) + 2 for line in value.split("\n")))
                else:
                    sheet.write_blank(number, column, None, look)
            # LibreOffice does not fit a row's height to its text.
            if (lines := max(_lines(str(value)) for value in row)) > 1:
                sheet.set_row(number, min(lines * _LINE, _TALLEST))
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(width, _WIDEST))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows), len(header) - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
        return sheet


def column_counts(tables: Iterable[MappedTable]) -> tuple[int, int]:
    """How many columns there are, and how many of them have no source."""
    rows = [row for table in tables for row in table.rows if row.name.column]
    return len({row.name for row in rows}), sum(row.flow is None for row in rows)


def write_mapping(tables: Sequence[MappedTable], out: BinaryIO) -> None:
    from xlsxwriter import Workbook

    for table in tables:
        if len(table.rows) > _MAX_ROWS:
            raise BadInput(f"{table.name} needs more than Excel's {_MAX_ROWS:,} rows. Use `export`.")
    packed, names = io.BytesIO(), sheet_names(table.name for table in tables)
    with Workbook(packed, {"in_memory": True}) as workbook:
        book = _Book(workbook)
        if len(tables) > 1:
            rows = [
                (name, str(table.name), *column_counts([table]), table.description)
                for name, table in zip(names, tables, strict=True)
            ]
            contents = book.add_sheet("Contents", cells.CONTENTS_HEADERS, rows)
            for number, name in enumerate(names, 1):
                contents.write_url(number, 0, f"internal:'{name}'!A1", book.link, name)
        for name, table in zip(names, tables, strict=True):
            book.add_sheet(name, HEADER, [_row(row) for row in table.rows])
    out.write(packed.getbuffer())
