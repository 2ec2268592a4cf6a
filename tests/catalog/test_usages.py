"""What each kind of T-SQL statement uses. The expected values are model-labelled."""

import pytest

from tests.helpers import short
from tests.tsql.cases import read

SCHEMA = """CREATE TABLE t (a int, b int); CREATE TABLE u (a int, c int);
GO
CREATE PROCEDURE q AS RETURN
GO
CREATE FUNCTION f (@n int) RETURNS int AS BEGIN RETURN 1 END
GO
CREATE FUNCTION rows_ (@n int) RETURNS TABLE AS RETURN SELECT 1 AS one
GO
CREATE SYNONYM s FOR dbo.t"""
#: A statement, and its uses of columns and modules. A table that a listed column is of is left out.
CASES = {
    "SELECT a FROM t WHERE b > 0": "read t.a, filter t.b",
    "SELECT * FROM t": "read t.a, read t.b",
    "SELECT COUNT(*) FROM t": "read t",
    "SELECT c FROM t JOIN u ON t.a = u.a ORDER BY b": "read u.c, filter t.a, filter u.a, filter t.b",
    "SELECT SUM(a) FROM t GROUP BY b": "read t.a, filter t.b",
    "WITH w AS (SELECT a AS z FROM t) SELECT z FROM w": "read t.a",
    "IF EXISTS (SELECT * FROM t WHERE a = 1) PRINT 1": "filter t.a",
    "DECLARE @n int; SELECT @n = a FROM t": "read t.a",
    "DECLARE k CURSOR FOR SELECT a FROM t WHERE b = 1": "read t.a, filter t.b",
    "EXEC ('SELECT a FROM ' + 't')": "read t.a",
    "EXEC sp_executesql N'SELECT c FROM u WHERE a = @a', N'@a int', 1": "read u.c, filter u.a",
    "INSERT t (a) VALUES (1)": "write t.a",
    "INSERT t VALUES (1, 2)": "write t.a, write t.b",
    "UPDATE t SET a = 1 WHERE b = 2": "write t.a, filter t.b",
    "TRUNCATE TABLE t": "write t",
    "EXEC q": "call q",
    "SELECT dbo.f(a) FROM t": "call f, read t.a",
    "CREATE INDEX i ON t (a) INCLUDE (b)": "define t.a, define t.b",
    "ALTER TABLE u ADD CONSTRAINT k FOREIGN KEY (a) REFERENCES t (a)": "define u.a, define t.a",
    "ALTER TABLE t ADD CHECK (b > 0)": "define t.b",
    "SELECT TOP (SELECT MAX(a) FROM t) 1": "read t.a",
    "DELETE TOP (SELECT MAX(a) FROM t) u": "read t.a, write u",
    "SELECT c FROM u ORDER BY 1 OFFSET (SELECT MAX(a) FROM t) ROWS": "read u.c, read t.a",
    "SELECT 1 FROM t WHERE EXISTS (SELECT 1 FROM far WHERE b = 1)": "filter t.b, filter far.b",
    "CREATE TABLE part (d date) ON scheme (d)": "define part.d",
    "CREATE QUEUE k WITH ACTIVATION (PROCEDURE_NAME = dbo.q)": "call q",
    "ALTER TABLE t SET (SYSTEM_VERSIONING = ON (HISTORY_TABLE = dbo.u))": "define t, define u.a, define u.c",
    "CREATE TABLE #w (a int); SELECT a FROM #w": "",
}


def used(reading, process="dbo.p"):
    own = [each for each in reading.usages if each.process == process]
    with_columns = {each.name.whole_table for each in own if each.name.column}
    return {f"{each.use} {short(each.name)}" for each in own if each.name not in with_columns}


@pytest.mark.parametrize(("statement", "expected"), CASES.items())
def test_a_statement_s_usages(statement, expected):
    reading = read(f"CREATE PROCEDURE p AS {statement}", schema=SCHEMA)
    assert used(reading) == set(filter(None, expected.split(", ")))


def test_a_synonym_is_used_and_so_is_what_it_stands_for():
    assert used(read("CREATE PROCEDURE p AS SELECT a FROM s", schema=SCHEMA)) >= {"read t.a", "read s"}


def test_a_computed_column_and_a_policy_use_their_columns():
    table = "CREATE TABLE v (n int, twice AS n * 2)"
    policy = "CREATE SECURITY POLICY p ADD FILTER PREDICATE dbo.rows_(b) ON dbo.t"
    reading = read(table, policy, schema=SCHEMA)
    assert {short(each.name) for each in reading.usages if each.process == "dbo.v"} >= {"v.n"}
    assert used(reading) == {"define t.b", "call rows_"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", ["VIEW", "PROCEDURE"])
def test_a_usage_has_the_line_on_which_its_name_stands(kind, newline):
    text = f"PRINT 1\nGO\n/* two\nlines */\nCREATE {kind} p AS\nSELECT\n  a\nFROM t\nWHERE\n  b = 1"
    usages = read(text.replace("\n", newline), schema=SCHEMA).usages
    assert {(short(each.name), each.line, each.text) for each in usages if each.process == "dbo.p"} == {
        ("t.a", 7, "a"),
        ("t", 8, "FROM t"),
        ("t.b", 10, "b = 1"),
    }


def test_a_column_that_may_be_either_table_s_is_not_certain():
    usages = read("CREATE PROCEDURE p AS SELECT z FROM one JOIN two ON one.k = two.k", schema="").usages
    assert {(short(each.name), each.certain) for each in usages if each.name.column == "z"} == {
        ("one.z", False),
        ("two.z", False),
    }


def test_a_usage_s_text_has_no_password():
    text = (
        "CREATE PROCEDURE p AS SELECT t.a FROM t, OPENROWSET('SQLNCLI', 'Server=h;PWD=hunter2', 'SELECT 1') r"
    )
    usages = [each for each in read(text, schema=SCHEMA).usages if each.process == "dbo.p"]
    assert usages and "hunter2" not in repr(usages)


def test_a_flow_through_a_called_procedure_names_it_with_its_own_line():
    get = "CREATE PROCEDURE get AS\n\nSELECT a FROM t"
    (found,) = read(get, "CREATE PROCEDURE p AS INSERT u (a) EXEC get", schema=SCHEMA).flows
    assert (found.process, found.evidence.via_process, found.evidence.via_line) == ("dbo.p", "dbo.get", 3)
