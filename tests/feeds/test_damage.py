from pathlib import Path

import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.base.errors import BadInput
from mssql_lineage.readers.damage import ends_inside
from mssql_lineage.stores import open_store
from tests.code_inputs.inputs import classic, dacpac, write

pytestmark = pytest.mark.usefixtures("folder")

TABLE = "CREATE TABLE dbo.A (\n  x int,\n  y int\n);\nGO\nCREATE INDEX ix ON dbo.A (y);\n"
PROCEDURE = (
    "CREATE PROCEDURE dbo.P AS\nBEGIN\n  INSERT dbo.B SELECT * FROM dbo.V;\n  UPDATE dbo.B SET p = q;\nEND\n"
)
SCRIPTS = {
    "a.sql": TABLE,
    "b.sql": "CREATE TABLE dbo.B (p int, q int);\n",
    "v.sql": "CREATE VIEW dbo.V AS SELECT * FROM dbo.A;\n",
    "p.sql": PROCEDURE,
}
NOT_CODE = {
    "missing": None,
    "empty": "",
    "zeros": "\0" * 200,
    "html": "<!DOCTYPE html>\n<html><body>Sign in</body></html>",
    "xml": '<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>',
    "json": '{"message": "Not Found"}',
    "http": "404: Not Found",
    "lfs": "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n",
    "conflict": "<<<<<<< HEAD\nINSERT B SELECT z, z FROM Z\n=======\nSELECT 1\n>>>>>>> topic\n",
    "stray byte": b"\xef\xbb\xbfSELECT '\xff'",
}


def project(names):
    items = "".join(f'<Build Include="{name}"/>' for name in names)
    write({"dw/DW.sqlproj": classic(items + '<PostDeploy Include="post.sql"/>')})


def stored():
    with open_store("lineage.db") as store:
        return {each.flow for each in store.records()}, set(store.objects()), set(store.usages())


def targets():
    return {(flow.source.column, flow.target.column) for flow in stored()[0] if flow.target.table == "B"}


@pytest.fixture
def before():
    write({f"dw/{name}": text for name, text in SCRIPTS.items()})
    write({"dw/post.sql": ":r set.sql\n:r fill.sql\nINSERT dbo.C (c) SELECT x FROM $(T);\n"})
    write({"dw/set.sql": ":setvar T dbo.A\n", "dw/fill.sql": "INSERT dbo.D (d) SELECT y FROM dbo.A;\n"})
    project(SCRIPTS)
    assert Lineage().load("dw").problems == []
    return stored()


def assert_held(file, content, before, path="dw"):
    Path(path, file).unlink() if content is None else write({f"{path}/{file}": content})
    for _ in range(2):
        assert any(file in str(each) for each in Lineage().load(path).problems)
        assert stored() == before


@pytest.mark.parametrize("damage", NOT_CODE)
@pytest.mark.parametrize("file", ["a.sql", "p.sql", "post.sql", "set.sql"])
def test_a_script_that_is_not_code_changes_nothing(before, file, damage):
    assert_held(file, NOT_CODE[damage], before)


@pytest.mark.parametrize(
    ("file", "end"),
    [
        ("a.sql", "x int,\n"),
        ("a.sql", "GO\n"),
        ("a.sql", "CREATE TAB"),
        ("p.sql", "dbo.V;\n"),
        ("p.sql", "FROM db"),
        ("p.sql", "p = q;\n"),
        ("v.sql", "FROM db"),
    ],
)
def test_a_script_cut_short_changes_nothing(before, file, end):
    assert_held(file, "".join(SCRIPTS[file].partition(end)[:2]), before)


def test_a_table_cut_among_its_descriptions_keeps_them(before):
    described = "EXEC sp_addextendedproperty 'MS_Description', 'Of {0}', 'SCHEMA', 'dbo', 'TABLE', 'A', "
    write({"dw/a.sql": TABLE + "".join(f"GO\n{described.format(c)}'COLUMN', '{c}';\n" for c in "xy")})
    Lineage().load("dw")
    assert {"Of x", "Of y"} <= {each.description for each in stored()[1]}
    assert_held("a.sql", TABLE, stored())


def test_a_table_may_lose_its_last_column_and_key(before):
    write({"dw/b.sql": "CREATE TABLE dbo.B (\np int,\nq int,\nr int,\nPRIMARY KEY (r)\n);\n"})
    Lineage().load("dw")
    write({"dw/b.sql": "CREATE TABLE dbo.B (\np int,\nq int\n);\n"})
    assert Lineage().load("dw").problems == []


@pytest.mark.parametrize("file", ["a.sql", "p.sql"])
def test_a_definition_replaced_by_other_words_changes_nothing(before, file):
    assert_held(file, "Your session has expired, please sign in again.\n" * 9, before)


def test_a_project_cut_short_changes_nothing(before):
    assert_held("DW.sqlproj", "<Project><ItemGr", before)


def test_a_damaged_dacpac_changes_nothing():
    Path("built").mkdir()
    whole = Path(dacpac("built/Shop.dacpac")).read_bytes()
    Lineage().load("built")
    assert_held("Shop.dacpac", whole[:900], stored(), "built")


def test_force_takes_a_script_that_seems_cut_short(before):
    write({"dw/a.sql": TABLE.partition("GO")[0]})
    assert Lineage().load("dw", force=True).problems == []
    assert [each.name.column for each in before[2] - stored()[2] if each.name.column] == ["y"]


def test_a_procedure_may_lose_its_last_statement(before):
    write({"dw/p.sql": PROCEDURE.replace("  UPDATE dbo.B SET p = q;\n", "")})
    assert Lineage().load("dw").problems == []
    assert targets() == {("x", "p"), ("y", "q")}


def test_a_deleted_file_takes_its_flows_although_another_is_damaged(before):
    Path("dw/p.sql").unlink()
    project(SCRIPTS.keys() - {"p.sql"})
    write({"dw/a.sql": ""})
    Lineage().load("dw")
    assert targets() == set()


def test_an_edit_to_code_that_needs_a_damaged_file_is_loaded(before):
    write({"dw/a.sql": "", "dw/p.sql": PROCEDURE.replace("p = q", "q = p")})
    Lineage().load("dw")
    assert targets() >= {("x", "p"), ("y", "q"), ("p", "q")}
    assert ("q", "p") not in targets()


@pytest.mark.parametrize("tables", ["t", "t/a.sql"])
@pytest.mark.parametrize("damage", [NOT_CODE["html"], TABLE[:30]])
def test_damage_in_one_feed_changes_nothing_in_another(tables, damage):
    settings = f'[feeds.code]\npath = "c"\ndatabase = "DW"\n[feeds.t]\npath = "{tables}"\ndatabase = "DW"'
    write({"lineage.toml": settings} | {f"{'t' if n == 'a.sql' else 'c'}/{n}": t for n, t in SCRIPTS.items()})
    Lineage().refresh()
    whole = stored()
    write({"t/a.sql": damage})
    Lineage().refresh()
    assert stored() == whole


@pytest.mark.parametrize(
    "text",
    [
        "BEGIN TRAN; SELECT @begin, t.[case], '(' -- BEGIN '\n",
        "BEGIN /* /* ( */ ' */ SELECT CASE WHEN 1 = 1 THEN 2 END END",
        "PRINT '\nGO\n('",
    ],
)
def test_a_whole_script_is_not_taken_for_a_cut_one(text):
    assert ends_inside(text) == ""


def test_syntax_errors_are_named_when_nothing_else_is_left():
    write({"dw/p.sql": "CREATE PROCEDURE p AS INSERT b (y) SELECT x FROM a"})
    Lineage().load("dw")
    write({"dw/p.sql": "CREATE PROCEDURE q AS INSERT c (y SELECT) FROM FROM"})
    with pytest.raises(BadInput, match=r"Mend these:\np.sql, line 1") as raised:
        Lineage().load("dw")
    assert "--force" not in str(raised.value)


def test_a_script_outside_a_project_that_is_cut_within_a_line_changes_nothing(folder):
    script, lineage = folder / "loose.sql", Lineage("loose.db")
    text = "INSERT A (x) SELECT x FROM B;\nINSERT C (y)\nSELECT y FROM dbo.Orders AS o\nWHERE o.z = 1;\n"
    script.write_text(text)
    lineage.load(script)
    flows = lineage.flows()
    script.write_text(text[: text.index("ders")])
    assert "cut short" in str(lineage.load(script).problems[0])
    assert lineage.flows() == flows
