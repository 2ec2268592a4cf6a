import pytest

from tests.tsql.cases import read

SCHEMA = "CREATE TABLE src (a int) CREATE TABLE dst (x int) CREATE TABLE runs (code varchar(9))"
COPY = "'INSERT dst (x) SELECT a FROM '"


def copied(reading):
    return {(f.source.table, f.source.column, f.target.column) for f in reading.flows if f.kind == "direct"}


def test_calls_whose_text_shapes_no_sql_do_not_use_up_the_budget():
    body = "INSERT runs (code) VALUES (@code)\n" * 200
    calls = "".join(f"EXEC report 'c{n}'\n" for n in range(60))
    reading = read(
        f"""CREATE PROC report @code varchar(9), @table sysname = NULL AS {body} EXEC ({COPY} + @table)
        GO
        CREATE PROC every @t sysname AS {calls.replace(chr(10), ", @t" + chr(10))} EXEC report 'c', 'src'""",
        schema=SCHEMA,
    )
    assert copied(reading) == {("src", "a", "x")}
    assert not [problem for problem in reading.problems if "too many" in problem.cause]


@pytest.mark.parametrize(
    "body",
    [
        f"DECLARE @n int, @s nvarchar(99) = {COPY} SET @s += @t EXEC sp_executesql @s",
        f"DECLARE @n int, @s nvarchar(99) SELECT @n = 1, @s = {COPY} + @t EXEC (@s)",
        f"DECLARE @l TABLE (n sysname) INSERT @l VALUES (@t) DECLARE @s nvarchar(99) "
        f"SELECT @s = {COPY} + n FROM @l EXEC (@s)",
        f"DECLARE @s nvarchar(99) DECLARE c CURSOR FOR SELECT {COPY} + @t OPEN c FETCH c INTO @s EXEC (@s)",
        f"EXEC sp_executesql N'EXEC ('{COPY}' + @p)', N'@p sysname', @t",
        "EXEC inner_copy @name = @t",
    ],
)
def test_a_text_reaches_dynamic_sql_by_any_way(body):
    reading = read(
        f"""CREATE PROC outer_copy AS EXEC middle 'src'
        GO
        CREATE PROC middle @t sysname AS {body}
        GO
        CREATE PROC inner_copy @name sysname AS EXEC ({COPY} + @name)""",
        schema=SCHEMA,
    )
    assert copied(reading) == {("src", "a", "x")}


@pytest.mark.parametrize(
    "body",
    [
        "EXEC sp_executesql N'INSERT dst (x) VALUES (@p)', N'@p int', @v SELECT @v = a FROM src",
        "EXEC ('INSERT dst (x) SELECT n FROM #t') INSERT #t SELECT a FROM src",
    ],
)
def test_a_later_round_runs_a_text_again_with_new_inputs(body):
    start = "CREATE PROC p AS DECLARE @v int CREATE TABLE #t (n int)"
    assert copied(read(f"{start} WHILE RAND() < 0.5 BEGIN {body} END", schema=SCHEMA)) == {("src", "a", "x")}
