"""What a user is told of code that was not understood."""

import json

import pytest

from mssql_lineage import Lineage
from mssql_lineage.base.limits import MAX_LISTED
from mssql_lineage.feeds.loader import Loaded
from mssql_lineage.model.reading import Covered, Problem
from mssql_lineage.stores import open_store
from mssql_lineage.tasks.load import report
from tests.helpers import flow, put


@pytest.fixture(autouse=True)
def stored(folder):
    mentions = {"one": ("dbo", "alpha"), "two": ("beta", "x"), "three": ("dbo", "hidden")}
    problems = [Problem("p.sql", "line 3", "odd.", process, names) for process, names in mentions.items()]
    with open_store("lineage.db", create=True) as store:
        put(store, "sheet", flow("Alpha.x", "Beta.x"), flow("c.x", "e.x"))
        put(store, "code", problems=problems)


@pytest.mark.parametrize(
    ("task", "name", "warned"),
    [
        ("impact", "alpha.x", ["one", "two"]),
        ("impact", "beta", ["two"]),
        ("origin", "beta.x", ["one", "two"]),
        ("impact", "D.dbo", ["one", "two"]),
        ("impact", "c.x", []),
        ("impact", "dbo.hidden", ["three"]),
        ("impact", "hidden.y", ["three"]),
    ],
)
def test_an_answer_warns_of_unread_code_that_mentions_its_tables(run, task, name, warned):
    said = run(task, name).err
    assert [each for each in ("one", "two", "three") if f"line 3, {each}: odd." in said] == warned
    assert ("Warning" in said) == bool(warned)


def test_the_warning_stays_out_of_the_answer_and_is_in_the_api(run):
    result = run("impact", "alpha.x", "--format", "json")
    assert (result.code, len(json.loads(result.out))) == (0, 1)
    found = Lineage().unread("alpha.x", Lineage().impact("alpha.x"))
    assert [(each.feed, each.problem.process, each.tables) for each in found] == [
        ("code", "one", ["Alpha"]),
        ("code", "two", ["Beta"]),
    ]


def test_the_summary_names_each_statement_once_and_counts_those_past_the_limit(capsys):
    coverage = [
        Covered("understood", "MERGE", "p", "a.sql", 99),
        Covered("not understood", "EXEC", "p", "a.sql", 1),
    ]
    coverage += [
        Covered("partly understood", "INSERT", "p", "b.sql", line) for line in range(1, MAX_LISTED + 3)
    ]
    report(Loaded("f", 0, 0, 0, [Problem("a.sql", "line 1", "odd.", "p")], coverage, []), "store")
    lines = capsys.readouterr().err.splitlines()
    assert lines[:2] == [
        "a.sql, line 1, p: odd. (not understood)",
        "b.sql, line 1, p: INSERT partly understood.",
    ]
    assert lines[MAX_LISTED].startswith("... and 3 more.") and "--coverage" in lines[MAX_LISTED]
    assert lines[-2] == "Statements that move data: 1 understood, 52 partly understood, 1 not understood."
