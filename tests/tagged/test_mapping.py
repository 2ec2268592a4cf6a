"""The source-to-target workbook."""

from zipfile import ZipFile

import pytest
from python_calamine import CalamineWorkbook

from mssql_lineage.api import Lineage
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.questions import mapping
from mssql_lineage.questions.first_sources import MOST, first_sources
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.registry import read
from mssql_lineage.writers.mapping import sheet_names
from tests.helpers import flow, name, put, write_mapping


def sheet(path, title):
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_name(title).to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]


def read_back(path):
    reading = read(path, ReadOptions())
    assert reading.problems == []
    return sorted(each[:6] for each in reading.flows)


@pytest.mark.parametrize("people", ["file", "server"], indirect=True)
def test_each_column_has_its_row_and_the_workbook_loads_as_the_direct_flows(people, folder):
    assert people("mapping", "--target", "D", "--output", "m.xlsx").code == 0
    path = folder / "m.xlsx"
    assert [row["Sheet"] for row in sheet(path, "Contents")] == ["dbo.Person", "dw.Contact", "stg.Person"]
    key, _, address, _, is_adult = sheet(path, "dw.Contact")
    assert list(address.values())[:13] == [
        *("Address", "nvarchar(99)", "=1+1", "D", "stg", "Person", "Mail", "nvarchar(99)"),
        *("ISNULL(Mail, '')", "dbo.Person.Email", "dw.Fill", "people.sql", 16),
    ]
    assert (key["Source Table"], key["Line"], key["Notes"]) == ("(no source)", 4, "")
    assert is_adult["Notes"] == "Decided by D.stg.Person.Born."
    assert {row["Source Type"] for row in sheet(path, "stg.Person")} == {"int", "nvarchar(99)", "date"}
    assert read_back(path) == sorted(each[:6] for each in Lineage().flows() if each.kind == "direct")
    with ZipFile(path) as book:
        xml = book.read("xl/worksheets/sheet3.xml").decode()
    assert ('state="frozen"' in xml, '<autoFilter ref="A1:S6"' in xml, "<f>" in xml) == (True, True, False)


def test_a_target_may_be_a_column_a_table_or_a_schema_but_no_procedure(people):
    def size(target):
        return [len(table.rows) for table in Lineage().mapping(target)]

    assert [size(each) for each in ("Contact.Domain", "Contact", "dw", "S")] == [[1], [5], [5], [3, 5, 3]]
    assert "is a procedure" in people("mapping", "--target", "dw.Fill", "--output", "m.xlsx").err


def test_odd_names_and_texts_and_whole_tables_read_back(run, store, folder):
    texts = ["=cmd|' /c x'!A1", "'=x", "NULL", "<r>&</r>", "_x0041_", "007", "a\nb", "http://x", "[a]", "a.b"]
    flows = [
        Flow(Name("S", "D", "", text, text), Name("S", "T", "", text, text), text, "direct", text, text)
        for text in (*texts, "(no source)", "*", "Table", "Source Table")
    ]
    flows += [
        Flow(name("a"), Name("S", "T", "", "007"), "P"),
        Flow(name("a.x"), Name("S", "T", "", "*"), "P"),
    ]
    put(store, "f", *flows)
    Lineage(store.location).mapping("S.T", "m.xlsx")
    assert read_back(folder / "m.xlsx") == sorted(each[:6] for each in flows)


def test_a_column_of_a_table_that_is_filled_whole_says_so(store):
    put(store, "f", flow("a", "b"), flow("b.x", "c.x"))
    column, whole = mapping.mapping(store, name("b"))[0].rows
    assert (column.remark, whole.flow.source) == ("May come from D.dbo.a.", name("a"))


def test_a_rule_over_the_limit_of_a_cell_is_cut_and_says_so(run, store, folder):
    put(store, "f", flow("a.x", "b.x", transformation="😀" * 20_000))
    Lineage(store.location).mapping("b", "m.xlsx")
    rule = sheet(folder / "m.xlsx", "dbo.b")[0]["Rule (Transformation)"]
    assert rule.endswith("limit for a cell)")
    assert 32_000 < len(rule.encode("utf-16-le")) // 2 <= 32_767


def test_sheet_names_are_short_legal_and_distinct():
    tables = ["history", "'a/b:[c]*?\\'", "x" * 40 + "1", "X" * 40 + "2", "Contents", "𠀀" * 20]
    assert sheet_names(Name("S", "D", "", table) for table in tables) == [
        *("history (2)", "_a_b__c_____", "x" * 31, "X" * 27 + " (2)", "Contents (2)", "𠀀" * 15),
    ]


def test_first_sources_pass_cycles_and_are_capped(store):
    loop = [
        flow("m.x", "n.x"),
        flow("n.x", "m.x"),
        flow("n.x", "a.x"),
        flow("a.x", "a.x"),
        flow("z.x", "a.x"),
    ]
    put(store, "f", *loop, flow("a.x", "b.x"), *(flow(f"s{n}.x", "wide.x") for n in range(20)))
    firsts = first_sources(store, [name("b.x"), name("wide.x")])
    assert firsts[name("b.x")] == (name("m.x"), name("z.x"))
    assert len(firsts[name("wide.x")]) == MOST + 1


def test_it_overwrites_neither_a_feeds_file_nor_the_store(people, folder):
    people("mapping", "--target", "dw", "--output", "m.xlsx")
    assert people("load", "m.xlsx").code == 0
    before = (folder / "m.xlsx").read_bytes()
    for output, why in (("m.xlsx", "is loaded from"), ("lineage.db", "store itself"), ("m.csv", "m.xlsx")):
        result = people("mapping", "--target", "stg", "--output", output)
        assert (result.code, why in result.err) == (1, True)
    assert (folder / "m.xlsx").read_bytes() == before


def test_too_many_tables_are_refused(people, monkeypatch):
    monkeypatch.setattr(mapping, "MAX_SHEETS", 2)
    assert "over the limit of 2 sheets" in people("mapping", "--target", "D", "--output", "m.xlsx").err


def test_a_source_column_beside_no_source_is_a_bad_row(run, folder):
    write_mapping(folder / "m.csv", [flow("(no source).x", "b.x"), flow("a.x", "b.y")])
    assert "line 2: source.column_name is filled in" in run("load", "m.csv").err
