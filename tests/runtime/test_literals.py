import pytest

from mssql_lineage.tsql.syntax.literals import with_blank_literals, without_literals


@pytest.mark.parametrize(
    ("sql", "stored"),
    [
        ("SET a = N'O''Brien', b = 'x'", "SET a = ?, b = ?"),
        ("VALUES (-1.5e3, .5, 0xFF, $12.50, 7)", "VALUES (-?, ?, ?, ?, ?)"),
        ("SELECT t1.c2, @p3, #t4, [5 'x'] FROM t1", "SELECT t1.c2, @p3, #t4, [5 'x'] FROM t1"),
        ("a -- it's Ann\nb /* Bob /* Cy */ Di */ c", "a  \nb   c"),
        ("a = '--' AND b = '/*' THEN'x'", "a = ? AND b = ? THEN?"),
        ("[a]]'b] = 'cut sho", "[a]]'b] = ?"),
    ],
)
def test_stored_text_has_no_literal_or_comment(sql, stored):
    assert without_literals(sql) == stored


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT a AS 'x', 'y' = b, c 'z', (d) 'w' INTO t FROM s ORDER BY 2, 1",
        "BULK INSERT t FROM 'c:\\in.csv'",
        "SELECT * FROM OPENQUERY(s, 'SELECT a FROM t WHERE b = ''''')",
    ],
)
def test_a_literal_that_names_something_is_still_followed(sql):
    assert with_blank_literals(sql) == sql


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 'Ann', a + 'Ann', IIF('Ann' = a, 'Ann', 4711) FROM t WHERE b LIKE 'Ann'",
        "SELECT TOP (1) 'Ann', a FROM t ORDER BY a + 4711",
        "EXEC p 'Ann', 4711",
        "SELECT * FROM OPENQUERY(s, 'SELECT a FROM t WHERE b = ''Ann''')",
        "SELECT * FROM OPENROWSET('MSOLEDBSQL', 'PWD=Ann', 'SELECT 4711')",
    ],
)
def test_a_value_is_gone_before_the_statement_is_followed(sql):
    blank = with_blank_literals(sql)
    assert "Ann" not in blank and "4711" not in blank
