"""The `sql` task, the choice of engine, and the quoting of T-SQL."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mssql_lineage.base.errors import RenderError
from mssql_lineage.base.templating import nvarchar
from mssql_lineage.render import in_database
from tests.literals import declared, string_at

PIECES = ["'", "\\", "\n", "\r", "\0", "\t", " ", "GO", "$", "(", ":r", "é", "😀", "a"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.booleans())
def test_any_text_survives_as_a_literal_that_no_client_takes_for_a_command(text, lines):
    sql = nvarchar(text, lines)
    assert string_at(sql) == (text, len(sql))
    assert sql.isascii()
    assert not re.search(r"\$\(|\r|\\\n|\n *(GO\b|:)", sql)


def test_sql_needs_no_store_and_leaves_none(run, folder):
    result = run("sql", "--level", "table", "--server-folder", "D:\\Images\\", "--database", "My]Lineage")
    values = declared(result.out)
    assert (result.code, result.err, list(folder.iterdir())) == (0, "", [])
    assert (values["@Level"], values["@OutputDir"]) == ("table", "D:\\Images\\")
    assert "USE [My]]Lineage];" in result.out


def test_sql_completes_a_focus_from_the_store(example):
    values = declared(example("sql", "--all-levels", "--focus", "jde.f0411.rpdivj", "--depth", "2").out)
    assert (values["@FocusSystem"], values["@FocusColumn"], values["@Depth"]) == ("Finance", "RPDIVJ", 2)


def test_with_no_store_a_focus_starts_at_its_system_and_sql_says_so(run):
    result = run("sql", "--all-levels", "--focus", "Finance.JDE..[a.b]")
    values = declared(result.out)
    assert [values[f"@Focus{part}"] for part in ("System", "Schema", "Table")] == ["Finance", "", "a.b"]
    assert "taken as typed" in result.err


@pytest.mark.parametrize(("engine", "said"), [("server", "of an mssql:// store"), ("x", "Unknown engine")])
def test_an_engine_that_cannot_draw_is_refused(example, engine, said):
    result = example("render", "--all-levels", "--engine", engine)
    assert result.code == 1
    assert said in result.err


def test_a_file_name_from_the_server_cannot_leave_the_folder(tmp_path):
    with pytest.raises(RenderError, match="not a picture"):
        in_database.save([("a.png", b"x", None), ("../b.png", b"x", None)], tmp_path / "out")
    assert list(tmp_path.iterdir()) == []
