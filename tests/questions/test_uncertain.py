import json

import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.writers import answers
from mssql_lineage.writers import tree as trees
from tests.tsql.cases import read

CODE = """
CREATE TABLE person (id int, email int); CREATE TABLE wide (p int, q int, r int); CREATE TABLE kept (e int);
INSERT wide SELECT id, email FROM person;
INSERT kept SELECT email FROM person;
INSERT mail (e) SELECT email + n FROM person, one, two;
GO
CREATE PROCEDURE give AS SELECT n FROM one, two
"""


def loaded(tmp_path, code):
    (tmp_path / "code.sql").write_text(code)
    lineage = Lineage(str(tmp_path / "lineage.db"))
    lineage.load(tmp_path / "code.sql", system="S", database="D")
    return lineage


def test_an_uncertain_flow_is_marked_and_is_not_direct(tmp_path, capsys):
    lineage = loaded(tmp_path, CODE)
    rows = lineage.impact("person.email")
    assert {row.name.table: row.uncertain for row in rows} == {"wide": True, "kept": False, "mail": False}
    assert {row.name.table for row in lineage.impact("person.email", direct=True)} == {"kept", "mail"}
    answers.print_reached(rows, "table")
    assert capsys.readouterr().out.count("direct, uncertain") == 1
    answers.print_reached(rows, "json")
    assert [row["flows"][0]["evidence"]["uncertain"] for row in json.loads(capsys.readouterr().out)] == [
        row.uncertain for row in rows
    ]


def test_a_tree_marks_each_uncertain_input(tmp_path):
    lineage = loaded(tmp_path, CODE)
    text = "\n".join(trees.lines(lineage.explain("mail.e")))
    assert "(uncertain) dbo.one.n" in text
    assert text.count("(uncertain)") == 2
    assert [each.uncertain for each in lineage.explain("give.n").branches] == [True, True]
    assert [each.name.table for each in lineage.tree("mail.e", "up", uncertain=False).branches] == ["person"]


def test_tagged_data_does_not_spread_by_an_uncertain_flow(tmp_path):
    rows = loaded(tmp_path, CODE).tagged(match=["person.email"])
    assert {row.name.table for row in rows} == {"person", "kept", "mail"}


def test_an_export_keeps_the_mark(tmp_path):
    loaded(tmp_path, CODE).export(tmp_path / "flows.json")
    other = Lineage(str(tmp_path / "other.db"))
    other.load(tmp_path / "flows.json")
    assert [row.name.table for row in other.impact("person.email") if row.uncertain] == ["wide"]


@pytest.mark.parametrize(
    ("query", "is_unused"),
    [
        ("SELECT DISTINCT a, b FROM t", False),
        ("SELECT a, b FROM t UNION SELECT 1, 2", False),
        ("SELECT a, b FROM t UNION ALL SELECT 1, 2 UNION SELECT 3, 4", False),
        ("SELECT a, b FROM t EXCEPT SELECT 1, 2", False),
        ("SELECT 1 AS a, 2 AS b INTERSECT SELECT * FROM t", False),
        ("SELECT a, b FROM t UNION ALL (SELECT 1, 2)", True),
    ],
)
def test_a_column_that_is_compared_with_whole_rows_is_in_use(tmp_path, query, is_unused):
    code = (
        f"CREATE TABLE t (a int, b int)\nGO\nCREATE VIEW v AS {query}\nGO\nCREATE PROC p AS SELECT a FROM v"
    )
    names = {each.name[3:] for each in loaded(tmp_path, code).unused()}
    assert (("t", "b") in names) == is_unused


@pytest.mark.parametrize(
    "rest", ["'open\nFROM src", "'open\nFROM src WHERE a = 'x'", "[open\nFROM src", "/* open"]
)
def test_what_is_left_open_is_reported_at_its_own_line(rest):
    code = f"CREATE PROCEDURE p AS -- it's\nPRINT 'two\nlines'\nINSERT log SELECT {rest}"
    assert [problem.place for problem in read(code).problems] == ["line 4"]
