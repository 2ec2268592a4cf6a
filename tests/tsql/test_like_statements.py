import random

import pytest

from mssql_lineage.base.limits import MAX_LIKE_STATEMENTS, MAX_SEED_ROWS
from mssql_lineage.tsql.statements import repeats
from tests.tsql.cases import pairs, read, short
from tests.tsql.test_repeats import LIKE, OTHERS, lineage, many

COUNT = MAX_SEED_ROWS + 50


def uses(reading, name):
    return sum(short(each.name) == name for each in reading.usages)


def test_calls_with_constants_are_passed_over():
    reading = read("CREATE PROC p @a int, @b text AS PRINT @a", many("EXEC p {0}, @b = 'v{0}'", COUNT))
    assert uses(reading, "p") == MAX_SEED_ROWS + 1


def test_every_call_that_passes_a_name_to_dynamic_sql_is_followed():
    procedure = "CREATE PROC p @t sysname AS EXEC ('INSERT log SELECT a FROM ' + @t)"
    assert len(pairs(read(many("EXEC p 't{0}'", COUNT), procedure))) == COUNT


def test_a_write_is_followed_again_once_its_variable_holds_another_column():
    rows = many("INSERT dst (x, y) VALUES (@v, {0})", 50)
    reading = read(f"DECLARE @v int SELECT @v = a FROM src\n{rows}SELECT @v = b FROM src\n{rows}")
    assert pairs(reading) == {("src.a", "dst.x"), ("src.b", "dst.x")}
    assert uses(reading, "dst.y") == 2 * MAX_LIKE_STATEMENTS


def test_an_insert_that_is_passed_over_still_sets_the_identity():
    schema = "".join(f"CREATE TABLE {name} (id int IDENTITY, v int)\n" for name in "abc")
    rows = many("INSERT b VALUES ({0})\nINSERT a VALUES ({0})", COUNT)
    text = f"{rows}INSERT b VALUES (1) INSERT c VALUES (SCOPE_IDENTITY())"
    assert pairs(read(text, schema=schema)) == {("b.id", "c.v")}


@pytest.mark.parametrize("seed", range(25))
def test_passing_over_changes_no_flow_and_no_used_name(seed, monkeypatch):
    chance = random.Random(seed)
    temporary = ["INSERT #t VALUES (@v)", "TRUNCATE TABLE #t", "INSERT log SELECT v FROM #t WHERE v = {0}"]
    templates = [chance.choice(LIKE), *chance.sample(OTHERS, 4), *OTHERS[3:6], *temporary]
    text = "DECLARE @v int CREATE TABLE #t (v int)\n" + "".join(
        many(chance.choice(templates), chance.choice((1, 3))) for _ in range(25)
    )
    whole = read(text)
    monkeypatch.setattr(repeats, "MAX_SEED_ROWS", 0)
    monkeypatch.setattr(repeats, "MAX_LIKE_STATEMENTS", 1)
    assert lineage(read(text)) == lineage(whole)


RUN_EACH = """
DECLARE @t sysname DECLARE c CURSOR FOR SELECT name FROM {0} OPEN c FETCH NEXT FROM c INTO @t
WHILE @@FETCH_STATUS = 0 BEGIN EXEC ('INSERT log SELECT a FROM ' + @t) FETCH NEXT FROM c INTO @t END
"""
ROWS = ", ".join(["('src')"] * COUNT + ["('last')"])


def is_said_to_be_short(reading):
    return any("known only at run time" in str(problem) for problem in reading.problems)


@pytest.mark.parametrize("table", ["#names", "dbo.names"])
@pytest.mark.parametrize(
    "fill",
    [
        "INSERT {0} (name) VALUES ('src')\n" * COUNT + "INSERT {0} (name) VALUES ('last')",
        "INSERT {0} (name) SELECT 'src'\n" * COUNT + "INSERT {0} (name) SELECT 'last'",
        "INSERT {0} (name) VALUES " + ROWS,
        f"INSERT {{0}} (name) SELECT n FROM (VALUES {ROWS}) v (n)",
        "INSERT {0} VALUES ('src')\n"
        + "UPDATE {0} SET name = 'src'\n" * COUNT
        + "UPDATE {0} SET name = 'last'",
    ],
    ids=["inserts", "selects", "list", "derived list", "updates"],
)
def test_dynamic_sql_from_rows_that_were_passed_over_is_never_silently_short(table, fill):
    reading = read(f"CREATE TABLE {table} (name sysname)\n" + (fill + RUN_EACH).format(table))
    assert is_said_to_be_short(reading) != any(source == "last.a" for source, _ in pairs(reading))


def test_a_queue_is_emptied_past_the_count_of_like_statements(monkeypatch):
    monkeypatch.setattr(repeats, "MAX_SEED_ROWS", 2)
    rows = "INSERT #q VALUES " + ", ".join(f"('t{at}')" for at in range(20)) + "\n"
    reading = read(
        f"CREATE TABLE #q (name sysname) DECLARE @t sysname\n{rows}"
        "WHILE EXISTS (SELECT 1 FROM #q) BEGIN SELECT TOP 1 @t = name FROM #q "
        "EXEC ('INSERT log SELECT a FROM ' + @t) DELETE TOP (1) FROM #q END"
    )
    assert len(pairs(reading)) == 20
    assert not reading.problems


@pytest.mark.parametrize(
    "statement",
    [
        "EXEC outer_copy @t = 't{0}'",
        "EXEC run 'INSERT log SELECT a FROM t{0}'",
        "EXEC ('INSERT log SELECT a FROM t{0}')",
        "EXEC sp_executesql N'INSERT log SELECT a FROM t{0}'",
        "SET @n = 't{0}' EXEC copy @n",
        "INSERT log EXEC run 'SELECT a FROM t{0}'",
        "INSERT log SELECT a FROM OPENQUERY(far, 'SELECT a FROM d.dbo.t{0}')",
    ],
)
def test_a_literal_that_names_a_table_or_holds_sql_is_always_followed(statement, monkeypatch):
    monkeypatch.setattr(repeats, "MAX_SEED_ROWS", 2)
    reading = read(
        "DECLARE @n sysname\n" + many(statement, 20),
        "CREATE PROC outer_copy @t sysname AS EXEC copy @t",
        "CREATE PROC copy @t sysname AS EXEC ('INSERT log SELECT a FROM ' + @t)",
        "CREATE PROC run @s nvarchar(max) AS EXEC (@s)",
    )
    assert len(pairs(reading)) == 20
