import json
import random
from itertools import permutations

import pytest

from mssql_lineage.base.limits import MAX_SQL_NESTING, MAX_SUBQUERY_NESTING
from mssql_lineage.base.resources import resource
from mssql_lineage.tsql.declarations import gather
from mssql_lineage.tsql.statements.interpreter import ODD_FORM
from mssql_lineage.tsql.syntax.tokens import Code
from tests.tsql.cases import all_cases, pairs, read, short

CUSTOMER = "CustomerID NameStyle Title FirstName MiddleName LastName Suffix CompanyName SalesPerson".split()
CUSTOMER += ["EmailAddress", "Phone", "PasswordHash", "rowguid"]


def test_a_union_of_stars_over_two_tables_gives_26_flows_in_their_declared_spelling():
    schema = "".join(
        f"CREATE TABLE SalesLT.{table} ({' int, '.join(CUSTOMER)} int, ModifiedDate datetime)\n"
        for table in ("CustomerEast", "CustomerWest", "Customer")
    )
    listed = ", ".join(CUSTOMER).lower()
    reading = read(
        f"""CREATE PROCEDURE Gather AS INSERT saleslt.customer ({listed}, modifieddate)
        SELECT * FROM (SELECT TOP 1 {listed}, GETDATE() AS d FROM saleslt.customereast) q1 UNION
        SELECT * FROM (SELECT TOP 1 {listed}, GETDATE() AS d FROM saleslt.customerwest) q2""",
        schema=schema,
    )
    assert len(reading.flows) == 26
    assert pairs(reading) == {
        (f"SalesLT.Customer{side}.{column}", f"SalesLT.Customer.{column}")
        for side in ("East", "West")
        for column in CUSTOMER
    }


def test_a_flow_has_its_procedure_expressions_file_and_line():
    reading = read(
        "CREATE PROC etl.Fill AS\nSELECT a * 2 /* twice */ AS n INTO #t FROM src WHERE k = 1 AND b > 2\n"
        "\nINSERT log SELECT SUM(n) FROM #t"
    )
    assert {short(flow.source): flow.transformation for flow in reading.flows} == {
        "src.a": "a * 2 → SUM(n)",
        "src.k": "WHERE k = 1",
        "src.b": "WHERE b > 2",
    }
    assert {(flow.process, *flow.evidence[:3]) for flow in reading.flows} == {
        ("etl.Fill", "code", "0.sql", 4)
    }


def test_dynamic_sql_made_of_an_argument_is_the_callers():
    reading = read(
        "CREATE PROC runner @sql nvarchar(99) AS INSERT dst (x) SELECT c FROM other EXEC (@sql)",
        "CREATE PROC nightly AS\nEXEC runner 'INSERT log SELECT a FROM src'",
    )
    found = {(short(flow.source), flow.process, flow.evidence.line) for flow in reading.flows}
    assert found == {("other.c", "dbo.runner", 1), ("src.a", "dbo.nightly", 2)}


def test_the_order_of_files_does_not_matter():
    files = (
        "CREATE VIEW two AS SELECT * FROM one",
        "CREATE VIEW one AS SELECT * FROM made",
        "CREATE PROC p AS SELECT a INTO made FROM src",
        "INSERT log SELECT * FROM two",
    )
    for order in permutations(files):
        reading = read(*order)
        assert pairs(reading) == {
            ("src.a", "made.a"),
            ("made.a", "one.a"),
            ("one.a", "two.a"),
            ("two.a", "log.v"),
        }
        assert not reading.problems


def test_coverage_gives_each_statement_that_moves_data():
    reading = read(
        "CREATE PROC p AS\nINSERT log SELECT a FROM src\nINSERT dst SELECT a, gone FROM src\n"
        "UPDATE dst SET\nSELECT * FROM src\nINSERT log VALUES (1)"
    )
    assert [tuple(each) for each in reading.coverage] == [
        ("understood", "INSERT", "dbo.p", "0.sql", 2),
        ("partly understood", "INSERT", "dbo.p", "0.sql", 3),
        ("not understood", "UPDATE", "dbo.p", "0.sql", 4),
    ]
    assert {"dst", "src"} <= set(reading.problems[0].mentions)


@pytest.mark.parametrize(
    ("broken", "kept"),
    [("SELECT 'a FROM src", {"src.a", "other.c"}), ("SELECT a FROM src WHERE", {"src.a"})],
)
def test_code_that_can_no_longer_be_read_keeps_its_flows(broken, kept):
    body = "CREATE PROC p AS INSERT dst (x) {} INSERT log SELECT c FROM other"
    earlier = read(body.format("SELECT a FROM src"), "CREATE PROC gone AS INSERT dst (y) SELECT b FROM src")
    keeps = read(body.format(broken)).keeps
    assert {short(flow.source) for flow in earlier.flows if keeps(flow)} == kept


@pytest.mark.parametrize(
    ("before", "after"),
    [("(", ")"), ("(SELECT ", ")"), ("CASE WHEN 1 = 1 THEN ", " END"), ("- ", ""), ("ABS(", ")")],
)
@pytest.mark.parametrize("depth", [MAX_SQL_NESTING + 1, 20_000])
def test_deep_nesting_is_a_problem_for_its_statement_alone(before, after, depth):
    reading = read(
        f"INSERT log SELECT {before * depth}a{after * depth} FROM src; INSERT dst (x) SELECT b FROM src"
    )
    assert pairs(reading) == {("src.b", "dst.x")}
    assert "nested" in reading.problems[0].cause


@pytest.mark.parametrize(
    ("template", "depth"),
    [
        ("(SELECT {})", MAX_SUBQUERY_NESTING),
        ("(SELECT n FROM (SELECT {} AS n) q)", MAX_SUBQUERY_NESTING // 2),
        ("ABS({})", MAX_SQL_NESTING - 1),
        ("CASE WHEN 1 = 1 THEN {} END", MAX_SQL_NESTING - 1),
    ],
)
def test_nesting_up_to_the_limit_is_followed(template, depth):
    text = "a"
    for _ in range(depth):
        text = template.format(text)
    assert pairs(read(f"INSERT log SELECT {text} FROM src")) == {("src.a", "log.v")}


def test_deep_blocks_are_a_problem():
    reading = read("CREATE PROC p AS " + "BEGIN " * 5000 + "END " * 5000)
    assert "nested" in reading.problems[0].cause


def test_long_chains_are_not_nesting():
    count = 3000
    views = [f"CREATE VIEW v{n} AS SELECT * FROM v{n + 1}" for n in range(count)]
    reading = read(
        f"INSERT dst (x) SELECT a{' + 1 - a' * count} FROM src WHERE k = 1{' AND k = 1' * count}",
        "INSERT dst (y) " + " UNION ALL ".join(["SELECT b FROM src"] * count),
        "\nGO\n".join([*views, f"CREATE VIEW v{count} AS SELECT c FROM other"]),
    )
    assert not reading.problems
    assert len(pairs(reading)) == count + 3


def test_text_that_doubles_does_not_fill_memory():
    reading = read("DECLARE @s nvarchar(max) = 'SELECT '\n" + "SET @s = @s + @s\n" * 80 + "EXEC (@s)")
    assert "known only at run time" in reading.problems[0].cause


def test_the_longest_scripts_beyond_the_limit_are_reported(monkeypatch):
    monkeypatch.setattr(gather, "MAX_LOOSE_SQL", 100)
    reading = read("INSERT dst (x) SELECT a FROM src\n" * 5, "INSERT log SELECT b FROM src")
    assert pairs(reading) == {("src.b", "log.v")}
    assert [(each.file, each.mentions) for each in reading.problems] == [("0.sql", ("dst", "src"))]


def test_a_dropped_word_never_crashes_or_shows_a_temporary_table():
    chance = random.Random(1)
    for case in all_cases():
        sql = "".join(line for line in case.sql.splitlines(keepends=True) if not line.startswith("-- "))
        code = Code(sql.replace("'a FROM", "a FROM"))
        for at in chance.sample(range(len(code.words)), min(12, len(code.words))):
            reading = read(code.text[: code.starts[at]] + code.text[code.ends[at] + 1 :])
            names = [name for flow in reading.flows for name in flow[:2]]
            assert all(name.system and name.table and name.table[0] not in "#@" for name in names), case.title
            assert not any(ODD_FORM in problem.cause for problem in reading.problems), case.title


def test_the_example_warehouse_is_understood_in_full(run):
    loaded = run("load", resource("examples", "bakery"))
    assert "5 understood, 0 partly understood, 0 not understood" in loaded.err
    rows = json.loads(run("origin", "report.Margin.Margin", "--format", "json").out)
    origins = {
        (row["name"]["table"], row["name"]["column"])
        for row in rows
        if row["kind"] == "direct" and row["name"]["database"] == "Shop"
    }
    assert origins == {("ReceiptLine", "Quantity"), ("ReceiptLine", "UnitPrice"), ("Product", "UnitCost")}


def test_direct_leaves_out_joins_and_filters(run):
    run("load", resource("examples", "bakery"))
    rows = json.loads(run("origin", "report.Margin.Category", "--direct", "--format", "json").out)
    assert [(row["name"]["database"], row["name"]["column"]) for row in rows] == [
        ("Warehouse", "Category"),
        ("Shop", "Category"),
    ]


@pytest.mark.parametrize(
    ("lines", "causes"), [(1, []), (1300, ["EXEC: its calls are too many or too deep to follow"])]
)
def test_a_long_procedure_is_not_followed_into_itself_and_says_so(lines, causes):
    body = "SET @n = 1\n" * lines + "INSERT dst (x) SELECT a FROM src SELECT @v = b FROM src EXEC p @v, 1"
    reading = read(f"CREATE PROC p @v int, @n int AS {body}")
    assert pairs(reading) == {("src.a", "dst.x")}
    assert [problem.cause for problem in reading.problems] == causes
