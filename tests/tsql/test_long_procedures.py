import pytest

from mssql_lineage.tsql.state.texts import Text, either_text
from mssql_lineage.tsql.statements import dynamic
from tests.tsql.cases import pairs, read
from tests.tsql.test_repeats import many


def test_a_text_remembers_its_first_and_latest_branches_and_no_more():
    texts = (Text("a"),)
    for choice in range(500):
        texts = either_text([texts, ()], choice)
    [(_, arms)] = texts
    assert {(0, 0), (499, 0)} <= arms
    assert len(arms) < 50


def test_every_conditional_append_of_a_column_gives_its_flow():
    appends = many("IF @a = {0} SELECT @s = @s + c{0} FROM wide", 100)
    reading = read(f"CREATE PROC p @a int, @s text AS\n{appends}INSERT dst (x) VALUES (@s)")
    assert pairs(reading) == {(f"wide.c{at}", "dst.x") for at in range(100)}


def test_a_value_reaches_the_next_round_by_a_continue_after_many_loops():
    loops = many("DECLARE @v{0} int WHILE @a < 9 BEGIN SET @v{0} = 1 IF @a = 1 CONTINUE END", 50)
    last = """WHILE @a < 9 BEGIN
        INSERT dst (x) VALUES (@v2) SET @v2 = @v1
        IF @a = 1 BEGIN SELECT @v1 = a FROM src CONTINUE END
        SET @v1 = 0
    END"""
    assert pairs(read(f"CREATE PROC p @a int AS\n{loops}{last}")) == {("src.a", "dst.x")}


def in_loop(text):
    """Only a later round finds anything in #t."""
    return f"""CREATE PROC reads AS INSERT dst (x) SELECT a FROM #t
    GO
    CREATE PROC p @n int AS
    CREATE TABLE #t (a int)
    WHILE @n < 9 BEGIN
        EXEC ('{text}')
        INSERT #t SELECT a FROM src
    END"""


@pytest.mark.parametrize("text", ["INSERT dst (x) SELECT a FROM #t", "EXEC reads", "reads", "/**/ dbo.reads"])
def test_dynamic_sql_in_a_loop_sees_what_a_later_round_finds_in_a_temporary_table(text):
    assert ("src.a", "dst.x") in pairs(read(in_loop(text)))


def test_dynamic_sql_in_a_loop_is_followed_once_if_it_cannot_see_what_changes(monkeypatch):
    texts, follow = [], dynamic._one
    monkeypatch.setattr(dynamic, "_one", lambda text, *rest: texts.append(text) or follow(text, *rest))
    assert pairs(read(in_loop("INSERT log SELECT b FROM src"))) == {("src.b", "log.v")}
    assert texts == ["INSERT log SELECT b FROM src"]


@pytest.mark.parametrize(("count", "is_known"), [(3, True), (40, False)])
def test_sql_made_of_very_many_cases_on_a_row_is_a_problem(count, is_known):
    cases = " + ".join(f"CASE WHEN c = {at} THEN ' AND b = {at}' ELSE '' END" for at in range(count))
    text = f"'INSERT log SELECT a FROM src WHERE 1 = 1' + {cases}"
    reading = read(f"DECLARE @s varchar(max) SELECT @s = {text} FROM other EXEC (@s)")
    assert (("src.a", "log.v") in pairs(reading), not reading.problems) == (is_known, is_known)
