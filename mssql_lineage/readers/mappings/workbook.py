"""Reads mappings from the sheets of an xlsx, xlsm, xls or ods workbook."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError
from xlrd import XLRDError
from xlrd.compdoc import CompDocError
from xlsxwriter.utility import xl_rowcol_to_cell

from mssql_lineage.base import archives
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import check_size
from mssql_lineage.base.limits import MAX_EMPTY_CELLS
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.mappings import cells, headers, sheet_layout
from mssql_lineage.readers.mappings.mapping import Row, no_header, read_rows, refuse_bad_rows
from mssql_lineage.readers.mappings.sheet_layout import Area, Layout
from mssql_lineage.readers.options import ReadOptions

_CAUSES = {
    "error": "holds an error such as #N/A or #REF!",
    "formula": "holds a formula with no saved result, or with 0; recalculate and save the workbook, "
    "or type the text",
    "merged": "is merged with the column to its left; unmerge it",
}
# xlrd checks much of a file's structure with assert.
_DAMAGE = (
    AssertionError,
    CalamineError,
    XLRDError,
    CompDocError,
    ExpatError,
    LookupError,
    ValueError,
    struct.error,
)


def _layouts(path: Path) -> dict[str, Layout]:
    check_size(path)
    with path.open("rb") as file:
        zipped = file.read(2) == b"PK"
    if not zipped:
        try:
            return sheet_layout.of_xls(path)
        except XLRDError as error:
            # An encrypted xlsx is no zip, but a stream of this name in the container that xls uses.
            if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
                raise PasswordError from error
            raise
    with archives.open_zip(path) as archive:
        members = archive.namelist()
        if "xl/workbook.xml" in members:
            return sheet_layout.of_xlsx(archive)
        if "content.xml" not in members:
            raise BadInput(f"{path} is a zip file, but no xlsx, xlsm or ods workbook. Save it as xlsx.")
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise PasswordError
        return sheet_layout.of_ods(archive)


def _apply(area: Area, number: int, row: list[str], merged: dict[Area, str]) -> None:
    for column in range(area.left, min(area.right + 1, len(row))):
        if area.mark == "merged" and column == area.left:
            row[column] = merged.setdefault(area, row[column])
        # Programs that do not calculate save 0, and Excel gives 0 for a reference to an empty cell.
        elif area.mark != "formula" or row[column] in ("", "0"):
            row[column] = f"{cells.UNREADABLE}cell {xl_rowcol_to_cell(number, column)} {_CAUSES[area.mark]}"


def _rows(sheet: CalamineSheet, layout: Layout) -> Iterator[Row]:
    """The rows that hold anything. A cell that is merged down the rows counts in each."""
    starting = defaultdict(list)
    for area in layout.areas:
        starting[area.top].append(area)
    # calamine starts at the first row, but at the first column that is filled.
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    values = chain(sheet.iter_rows() if sheet.start else (), repeat([]))
    areas: list[Area] = []
    merged: dict[Area, str] = {}
    for number, found in enumerate(islice(values, layout.height)):
        row = margin + [value if type(value) is str else cells.from_value(value) for value in found]
        row += [""] * (layout.width - len(row))
        areas = [area for area in areas if area.bottom >= number] + starting.pop(number, [])
        if any(row) or any(area.mark != "merged" or area.top == number for area in areas):
            for area in areas:
                _apply(area, number, row, merged)
            if any(row):
                yield number + 1, row


def _resembles_mapping(top: list[Row], tables: set[str], options: ReadOptions) -> bool:
    """Whether a sheet without a header has one of our headers, or rows that pair tables of other sheets."""
    known = {header for _, row in top for header in headers.recognise(row, options.headers)}
    # A sheet that names more of the headers, one to a row, explains them.
    return 0 < len(known & set(cells.NAME_HEADERS)) < 3 or any(
        sum(map(bool, row)) >= 4 and sum(cells.read_name(cell) in tables for cell in row) >= 2
        for _, row in top
    )


def _read_sheets(
    book: CalamineWorkbook, layouts: dict[str, Layout], file: str, options: ReadOptions
) -> Reading:
    whole, faults, skipped = Reading(), list[Problem | BadInput](), {}
    for name, layout in layouts.items():
        rows = _rows(book.get_sheet_by_name(name), layout) if layout.filled else iter(())
        top, sheet = list(islice(rows, headers.HEADER_ROWS)), f"sheet '{name}'"
        if top and tuple(top[0][1]) == cells.CONTENTS_HEADERS:
            skipped[sheet] = top[:1]
            continue
        try:
            reading = read_rows(chain(top, rows), file, f"{sheet}, row", options, name)
        except BadInput as fault:
            faults.append(fault)
            continue
        if reading is not None:
            whole.flows += reading.flows
            whole.rows += reading.rows
            faults += reading.problems
        elif near := [number for number, row in top if headers.is_near_header(row)]:
            cause = "this looks like a header, but lacks source.table_name and target.table_name; rename them"
            faults.append(Problem(file, f"{sheet}, row {near[0]}", cause))
        else:
            skipped[sheet] = top
    refuse_bad_rows(faults)
    if len(skipped) == len(layouts):
        raise no_header(file)
    tables = {end.table for flow in whole.flows for end in flow[:2]} if skipped else set()
    whole.problems = [
        Problem(file, sheet, "skipped: it resembles a mapping, but has no mapping's header")
        for sheet, top in skipped.items()
        if _resembles_mapping(top, tables, options)
    ]
    return whole


def read(path: Path, options: ReadOptions) -> Reading:
    try:
        layouts = _layouts(path)
        for name, layout in layouts.items():
            if layout.height * layout.width - layout.filled > MAX_EMPTY_CELLS:
                raise BadInput(
                    f"{path}, sheet '{name}' reaches {xl_rowcol_to_cell(layout.height - 1, layout.width - 1)}"
                    f", which is over the limit of {MAX_EMPTY_CELLS:,} empty cells. Delete the stray cells."
                )
        # Given a path, calamine would trust its extension.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            return _read_sheets(book, layouts, str(path), options)
    except PasswordError:
        raise BadInput(f"{path} is protected by a password. Save a copy without one.") from None
    except _DAMAGE as error:
        raise BadInput(f"{path} is damaged, or is not a workbook ({error}).") from error
