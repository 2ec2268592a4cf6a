import csv
import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from mssql_lineage.model.names import Name
from mssql_lineage.model.review import Review, ReviewFinding
from mssql_lineage.writers.review_markdown import markdown

ODD = '<b>|"*x*`{0}'


@pytest.fixture
def review(repo, run):
    table = "CREATE TABLE dbo.T (a int{})"
    repo.commit(
        {"t.sql": table.format(f", [{ODD}] int"), "é p.sql": f"CREATE PROC p AS\nSELECT [{ODD}] FROM T"}
    )
    repo.write({"t.sql": table.format("")})
    return lambda *words: run("review", ".", "--base", "HEAD", "--system", "S", "--database", "D", *words)


def test_json_and_csv(review):
    expected = {
        "severity": "error",
        "rule": "missing-column",
        "message": f"The column dbo.T.{ODD} is gone, and is still used.",
        "name": Name("S", "D", "dbo", "T", ODD)._asdict(),
        "process": "dbo.p",
        "file": "é p.sql",
        "line": 2,
    }
    assert json.loads(review("--format", "json").out) == [expected | {"source": None}]
    rows = list(csv.DictReader(review("--format", "csv").out.lstrip("\ufeff").splitlines()))
    assert rows == [expected | {"name": f"S.D.dbo.T.{ODD}", "line": "2"}]


def test_sarif(review):
    (run,) = json.loads(review("--format", "sarif").out)["runs"]
    (result,) = run["results"]
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert "{{0}}" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "%C3%A9%20p.sql", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 2},
    }


def test_names_stay_text_in_markdown(review):
    text = review("--format", "markdown").out
    page = MarkdownIt().enable("table").render(text)
    assert "<td>The column dbo.T.&lt;b&gt;|&quot;*x*`{0} is gone, and is still used.</td>" in page
    assert 'n0["dbo.T.#60;b#62;#124;#34;#42;x#42;#96;#123;0#125;"]' in text
    assert "n0 ==>|missing-column| n1" in text


def test_markdown_fits_a_comment():
    rules = ("missing-column", "truncation", "flow-added") * 2000
    found = [
        ReviewFinding.of(rule, "x" * 900, Name("S", table=f"T{at}"), ("p", "f", at))
        for at, rule in enumerate(rules)
    ]
    text = markdown(Review(found, []))
    assert len(text) < 65_536
    assert text.count("more. `--format csv` lists all.") == 3


def test_fail_on_moves_the_exit_code(review, repo):
    def codes():
        return [review("--fail-on", each).code for each in ("never", "error", "warning", "note")]

    assert codes() == [0, 2, 2, 2]
    repo.write({"é p.sql": "CREATE PROC p AS SELECT 1 FROM dbo.Unknown"})
    assert codes() == [0, 0, 2, 2]


def test_the_manual_shows_what_is_printed(repo, run):
    root = Path(__file__).parents[2]
    repo.commit({f"bakery/{each.name}": each.read_bytes() for each in (root / "examples/bakery").iterdir()})
    repo.edit("bakery/Shop.sql", ",\n    Voided bit NOT NULL", "")
    repo.edit("bakery/Shop.sql", "nvarchar(60)", "nvarchar(100)")
    code, out, err = run("review", "bakery", "--base", "HEAD")
    assert code == 2
    assert f"--base HEAD\n{out}{err}```" in (root / "docs/ask/review.md").read_text(encoding="utf-8")
