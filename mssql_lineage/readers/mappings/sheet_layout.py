"""Finds what python-calamine does not tell about a workbook's sheets.

It gives an error, and a formula that was never calculated, as an empty cell. It knows no merged cells in
ods. And it takes memory for every cell of a sheet's rectangle, so that must be measured first.
"""

import io
import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple
from xml.parsers import expat
from zipfile import ZipFile

import xlrd
from xlsxwriter.utility import xl_cell_to_rowcol

Mark = Literal["merged", "error", "formula"]
_Attributes = dict[str, str]


class Area(NamedTuple):
    """Counted from 0, with both ends included. A formula is marked unless it has text as its result."""

    top: int
    left: int
    bottom: int
    right: int
    mark: Mark


@dataclass
class Layout:
    height: int = 0
    width: int = 0
    filled: int = 0
    areas: list[Area] = field(default_factory=list)

    def fill(self, row: int, column: int) -> None:
        self.filled += 1
        if row >= self.height:
            self.height = row + 1
        if column >= self.width:
            self.width = column + 1


@cache
def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _scan(archive: ZipFile, member: str, start: Callable[[str, _Attributes], None]) -> None:
    def refuse(*_: object) -> None:
        raise ValueError(f"{member} has a DOCTYPE")

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler = start
    with archive.open(member) as stream:
        while chunk := stream.read(1 << 22):
            parser.Parse(chunk)
    parser.Parse(b"", True)


def _elements(archive: ZipFile, member: str, wanted: str) -> list[_Attributes]:
    found = []

    def start(tag: str, attributes: _Attributes) -> None:
        if _local(tag) == wanted:
            found.append({_local(key): value for key, value in attributes.items()})

    _scan(archive, member, start)
    return found


def _xlsx_sheet(archive: ZipFile, member: str) -> Layout:
    layout = Layout()
    row = column = -1
    kind, in_cells = "", False
    column_of = cache(lambda letters: xl_cell_to_rowcol(f"{letters}1")[1])

    def start(tag: str, attributes: _Attributes) -> None:
        nonlocal row, column, kind, in_cells
        tag = _local(tag)
        if tag == "c":
            kind, in_cells = attributes.get("t", "n"), True
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                row, column = int(place[len(letters) :]) - 1, column_of(letters)
            else:
                column += 1
        elif tag in ("v", "is") and in_cells:
            layout.fill(row, column)
            if layout.areas and kind != "n" and layout.areas[-1] == (row, column, row, column, "formula"):
                layout.areas.pop()
            if kind == "e":
                layout.areas.append(Area(row, column, row, column, "error"))
        elif tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1
        elif tag == "f" and in_cells:
            layout.fill(row, column)
            layout.areas.append(Area(row, column, row, column, "formula"))
        elif tag == "mergeCell":
            corners = [xl_cell_to_rowcol(corner) for corner in attributes["ref"].split(":")]
            (top, left), (bottom, right) = corners[0], corners[-1]
            layout.areas.append(Area(top, left, bottom, right, "merged"))
        elif tag == "extLst":
            # Validation rules have formulas too.
            in_cells = False

    _scan(archive, member, start)
    return layout


def of_xlsx(archive: ZipFile) -> dict[str, Layout]:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    targets = {link["Id"]: posixpath.normpath(posixpath.join("/xl", link["Target"]))[1:] for link in links}
    members = {name.lower(): name for name in archive.namelist()}
    return {
        sheet["name"]: _xlsx_sheet(archive, members[targets[sheet["id"]].lower()])
        for sheet in _elements(archive, "xl/workbook.xml", "sheet")
        if sheet.get("id")
    }


def of_ods(archive: ZipFile) -> dict[str, Layout]:
    layouts: dict[str, Layout] = {}
    layout = Layout()
    top = below = column = 0
    untyped = False

    def start(tag: str, attributes: _Attributes) -> None:
        nonlocal layout, top, below, column, untyped
        if tag == "table:table":
            layout, below = layouts.setdefault(attributes.get("table:name", ""), Layout()), 0
        elif tag == "table:table-row":
            top, below, column = below, below + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            left, column = column, column + int(attributes.get("table:number-columns-repeated", 1))
            kind, formula = attributes.get("office:value-type"), "table:formula" in attributes
            untyped = formula and not kind
            if kind or formula:
                layout.fill(below - 1, column - 1)
            if attributes.get("calcext:value-type") == "error":
                layout.areas.append(Area(top, left, below - 1, column - 1, "error"))
            elif formula and kind != "string":
                layout.areas.append(Area(top, left, below - 1, column - 1, "formula"))
            rows = int(attributes.get("table:number-rows-spanned", 1))
            columns = int(attributes.get("table:number-columns-spanned", 1))
            if rows * columns > 1:
                layout.areas.append(Area(top, left, top + rows - 1, left + columns - 1, "merged"))
        elif tag == "text:p" and untyped and layout.areas[-1].mark == "formula":
            # LibreOffice saves a result of empty text as a paragraph in a cell without a type.
            layout.areas.pop()
            untyped = False

    _scan(archive, "content.xml", start)
    return layouts


def of_xls(path: Path) -> dict[str, Layout]:
    layouts = {}
    with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, ragged_rows=True) as book:
        for sheet in book.sheets():
            layout = layouts[sheet.name] = Layout()
            for top, below, left, beyond in sheet.merged_cells:
                layout.areas.append(Area(top, left, below - 1, beyond - 1, "merged"))
            for row in range(sheet.nrows):
                for column, kind in enumerate(sheet.row_types(row)):
                    if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                        layout.fill(row, column)
                    if kind == xlrd.XL_CELL_ERROR:
                        layout.areas.append(Area(row, column, row, column, "error"))
    return layouts
