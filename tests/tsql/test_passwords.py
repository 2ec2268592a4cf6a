import random

import pytest

from mssql_lineage.tsql.syntax.literals import with_blank_literals
from mssql_lineage.tsql.syntax.passwords import masked_settings, may_hold_secret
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


def test_the_quick_trial_for_secrets_passes_over_none():
    chance = random.Random(1)
    pieces = [*" \n'\"-/?&:=@_x", "--", "://", "P", "de", "DECRYPT", "Bearer ", "sesame", "sig", "ſıG", "İ"]
    pieces += "pwd PassWord passphrase pass sas key api AccountKey secret token credentials".split()
    texts = ["".join(chance.choices(pieces, k=chance.randint(2, 7))) for _ in range(40_000)]
    masked = [text for text in texts if masked_settings(text) != text]
    assert len(masked) > 500
    assert [text for text in masked if not may_hold_secret(text)] == []
    assert not may_hold_secret("SELECT a - price, b / depth FROM t -- see https://example.org/key")
