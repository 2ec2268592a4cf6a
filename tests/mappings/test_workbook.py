import datetime
import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import example, given
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from mssql_lineage import writers
from mssql_lineage.base import archives
from mssql_lineage.base.errors import BadInput
from mssql_lineage.readers.mappings import cells, workbook
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.writers import workbook as writer
from tests.helpers import flow
from tests.mappings.test_mapping import ANY_FLOWS

HEAD = ["Source Table", "Source Column", "Target Table", "Target Column", "Notes"]
ROW = ["a", "x", "b", "y"]
OPTIONS = ReadOptions(system="S", database="D")
# Saved by LibreOffice; locked.xlsx was encrypted by msoffcrypto-tool. The password is x.
FIXTURES = Path(__file__).parent / "workbooks"


def build(folder, change=None, **sheets):
    path = folder / "m.xlsx"
    with Workbook(path, {"default_date_format": "d-mmm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if change:
            change(sheet)
    return path


def read(path):
    flows = workbook.read(path, OPTIONS).flows
    return [[*each.source[3:], *each.target[3:], *filter(None, [each.notes])] for each in flows]


def exported(flows):
    out = io.BytesIO()
    writers.write(flows, "xlsx", out)
    return out


def test_every_sheet_with_a_header_is_read_wherever_it_starts(tmp_path):
    moved = [[], ["", "", "Title"], [], ["", "", *HEAD], [], ["", "", "c", "", "d"]]
    path = build(tmp_path, Cover=[["By", "=NA()"]], One=[HEAD, ROW], Empty=[], Two=moved)
    assert read(path) == [ROW, ["c", "", "d", ""]]
    assert workbook.read(path, OPTIONS).problems == []


def test_numbers_and_booleans_are_names_and_a_date_is_a_note(tmp_path):
    path = build(tmp_path, One=[HEAD, [2024, 1.5, True, 0, datetime.date(2024, 3, 1)]])
    assert read(path) == [["2024", "1.5", "TRUE", "0", "2024-03-01"]]


def test_a_formula_gives_its_saved_result(tmp_path):
    def change(sheet):
        sheet.write_formula("A2", '="a"', None, "a")
        sheet.write_formula("B2", "=3+4", None, 7)
        sheet.write_formula("G2", "=NA()", None, "#N/A")

    assert read(build(tmp_path, change, One=[HEAD, ROW])) == [["a", "7", "b", "y"]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda sheet: sheet.write_formula("B2", "=NA()", None, "#N/A"), "B2 holds an error"),
        (lambda sheet: sheet.write_formula("E2", "=a+b", None, "#NAME?"), "E2 holds an error"),
        (lambda sheet: sheet.write_formula("B2", "=A1", None, ""), "B2 holds a formula with no saved"),
        (lambda sheet: sheet.write_formula("B2", "=A1"), "B2 holds a formula with no saved"),
        (lambda sheet: sheet.write("B2", datetime.date(2024, 3, 1)), "stored as a date.*2024-03-01"),
        (lambda sheet: sheet.write("B2", 12345678901234567), "long number"),
        (lambda sheet: sheet.merge_range("A2:D2", "Finance"), "C2 is merged"),
    ],
)
def test_a_cell_that_would_be_misread_is_a_bad_row(tmp_path, change, cause):
    with pytest.raises(BadInput, match=f"sheet 'One', row 2: .*{cause}"):
        read(build(tmp_path, change, One=[HEAD, ROW]))


def test_a_cell_merged_down_counts_in_each_row_that_is_not_empty(tmp_path):
    rows = [HEAD, ROW, [], ["", "z", "b", "w"]]
    path = build(tmp_path, lambda sheet: sheet.merge_range("A2:A5", "m"), One=rows)
    assert read(path) == [["m", "x", "b", "y"], ["m", "z", "b", "w"]]


@pytest.mark.parametrize("form", ["xls", "ods"])
def test_older_and_open_workbooks_read_alike(form):
    assert read(FIXTURES / f"merged.{form}") == [["a", "2024", "b", "y"], ["a", "Größe", "b", "z"], ROW]
    with pytest.raises(BadInput, match="sheet 'One', row 2: cell B2 holds an error"):
        read(FIXTURES / f"error.{form}")


def test_an_ods_formula_without_a_result_is_a_bad_row(tmp_path):
    with zipfile.ZipFile(FIXTURES / "merged.ods") as old, zipfile.ZipFile(tmp_path / "m.ods", "w") as new:
        for member in old.namelist():
            new.writestr(
                member, old.read(member).replace(b"<text:p/>", b"").replace(b"<text:p></text:p>", b"")
            )
    with pytest.raises(BadInput, match="F5 holds a formula with no saved result"):
        read(tmp_path / "m.ods")


def test_the_faults_of_all_sheets_come_together(tmp_path):
    path = build(
        tmp_path,
        One=[HEAD, ROW, ["a", "x", "", "y"]],
        Two=[HEAD[:3], ROW],
        Three=[["Src Table", "Dest Table"], ["a", "b"]],
        Four=[[], HEAD, ["a", "x", "b"]],
    )
    with pytest.raises(BadInput) as caught:
        read(path)
    assert [line.split(": ")[0].split(", ", 1)[1] for line in str(caught.value).splitlines()[:-1]] == [
        "sheet 'One', row 3",
        "sheet 'Two', row 1",
        "sheet 'Three', row 1",
        "sheet 'Four', row 3",
    ]


@pytest.mark.parametrize("rows", [[["a", "z", "b", "w"]], [["Source Table", "Goes to"], ["c", "d"]]])
def test_a_skipped_sheet_that_resembles_a_mapping_is_reported(tmp_path, rows):
    reading = workbook.read(build(tmp_path, One=[HEAD, ROW], More=rows), OPTIONS)
    assert [problem.place for problem in reading.problems] == ["sheet 'More'"]


def test_a_workbook_without_a_mapping_is_refused(tmp_path):
    with pytest.raises(BadInput, match="no header"):
        read(build(tmp_path, One=[ROW]))


def test_a_stray_cell_far_away_is_refused_before_it_takes_memory(tmp_path):
    with pytest.raises(BadInput, match="sheet 'One' reaches XFD1048576"):
        read(build(tmp_path, lambda sheet: sheet.write("XFD1048576", "x"), One=[HEAD, ROW]))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    path = build(tmp_path, One=[HEAD, *[ROW] * 500])
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 2 * path.stat().st_size)
    with pytest.raises(BadInput, match="unpacks to more than the limit"):
        read(path)


@pytest.mark.parametrize("name", ["merged.xls", "merged.ods"])
@pytest.mark.parametrize("kept", [0, 8, 600, 2000])
def test_a_workbook_that_is_cut_short_is_refused(tmp_path, name, kept):
    (tmp_path / name).write_bytes((FIXTURES / name).read_bytes()[:kept])
    with pytest.raises(BadInput, match="damaged"):
        read(tmp_path / name)


@pytest.mark.parametrize("form", ["xlsx", "xls", "ods"])
def test_a_workbook_with_a_password_is_refused(form):
    with pytest.raises(BadInput, match="protected by a password"):
        read(FIXTURES / f"locked.{form}")


def test_another_kind_of_zip_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.zip", "w") as archive:
        archive.writestr("m.csv", "a")
    with pytest.raises(BadInput, match="no xlsx, xlsm or ods"):
        read(tmp_path / "m.zip")


@given(ANY_FLOWS)
@example([flow("<r>a</r>._x0041_", "{=1}.http://x", notes="a\r\nb", transformation="'=1")])
def test_an_exported_workbook_loads_unchanged(tmp_path_factory, flows):
    path = tmp_path_factory.getbasetemp() / "exported"
    path.write_bytes(exported(flows).getvalue())
    reading = workbook.read(path, ReadOptions())
    assert (reading.flows, reading.problems) == (flows, [])


def test_a_name_like_a_formula_is_plain_text_in_a_workbook():
    out = exported([flow("a.=1+1", "b.@x")])
    assert b"<f>" not in zipfile.ZipFile(out).read("xl/worksheets/sheet1.xml")
    out.seek(0)
    assert CalamineWorkbook.from_filelike(out).get_sheet_by_index(0).to_python()[1][4:10:5] == ["=1+1", "@x"]


def test_the_template_has_a_frozen_header_and_explains_each_column():
    out = exported([])
    assert b'state="frozen"' in zipfile.ZipFile(out).read("xl/worksheets/sheet1.xml")
    out.seek(0)
    book = CalamineWorkbook.from_filelike(out)
    assert book.get_sheet_by_name("Lineage").to_python() == [list(cells.HEADERS)]
    assert tuple(row[0] for row in book.get_sheet_by_name("Columns").to_python()[1:]) == cells.HEADERS


def test_what_excel_cannot_hold_is_refused(monkeypatch):
    with pytest.raises(BadInput, match="32,767 characters"):
        exported([flow("a", "b", notes="😀" * 16_384)])
    monkeypatch.setattr(writer, "_MAX_FLOWS", 1)
    with pytest.raises(BadInput, match="2 flows are over"):
        exported([flow("a", "b"), flow("b", "c")])
