import pytest

from mssql_lineage.tsql.syntax.literals import with_blank_literals
from tests.tsql.cases import pairs, read


@pytest.mark.parametrize(
    "sql",
    [
        "INSERT log SELECT ENCRYPTBYPASSPHRASE('open sesame', a) FROM src",
        "INSERT log SELECT DECRYPTBYPASSPHRASE('open sesame', gone) FROM src",
        "INSERT log SELECT (SELECT p FROM OPENROWSET('x', 'Server=s;PWD=sesame', 'SELECT p FROM d.dbo.t'))",
        "DELETE log WHERE v IN (SELECT p FROM OPENROWSET('x', 's';'sa';'sesame', 'SELECT p FROM d.dbo.t'))",
        "DELETE log WHERE v IN (SELECT p FROM OPENDATASOURCE('x', 'Server=s;Password=sesame').d.dbo.t)",
        "CREATE PROC p @t text AS EXEC ('INSERT log SELECT * FROM OPENROWSET(''x'', ''PWD=sesame'', ' + @t)",
        "EXEC xp_cmdshell 'bcp db.dbo.log in f.csv -U sa -P sesame'",
    ],
)
def test_no_flow_or_problem_shows_a_password(sql):
    reading = read(sql)
    assert reading.flows or reading.problems
    assert "sesame" not in repr((reading.flows, reading.problems))


def test_a_blanked_top_still_gives_rows():
    assert pairs(read(with_blank_literals("INSERT log SELECT TOP (10) a FROM src"))) == {("src.a", "log.v")}


@pytest.mark.parametrize(
    "options",
    [
        "--key sesame",
        "--api-key=sesame",
        "--client-secret sesame",
        "--token ''open sesame''",
        '-AccessKey "open sesame"',
        "-Password sesame",
        "-PublisherPassword sesame",
        "/DestKey:x /key:sesame",
        "-Psesame",
        '-H "Authorization: Bearer sesame"',
        "https://example.org/a?n=1&token=sesame",
        "https://me:sesame@example.org",
    ],
)
def test_no_usage_shows_a_secret_in_a_command_for_a_users_procedure(options):
    reading = read(f"EXEC dbo.Run 'send.exe {options} --fast'\nEXEC dbo.Run 'send.exe {options}'")
    assert [each.text[:13] for each in reading.usages] == ["EXEC dbo.Run "] * 2
    assert "sesame" not in repr(reading)


@pytest.mark.parametrize("line", ["SELECT a FROM src --customer_key is gone", "EXEC dbo.Run 'a --keys 1 /b'"])
def test_a_line_that_only_speaks_of_keys_is_whole(line):
    assert {each.text for each in read(line).usages} == {line}
