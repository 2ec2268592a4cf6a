import pytest

from mssql_lineage.readers.pipelines.expressions import Evaluator
from mssql_lineage.tsql.syntax.words import HOLE

GIVEN = {"pipeline": {"parameters": {"Table": "Sale", "n": 42, "list": ["a", "b"], "o": {"k": "v"}}}}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("plain", "plain"),
        ("me@example.com", "me@example.com"),
        ("@@x", "@x"),
        (" @", " @"),
        ("@pipeline().parameters.n", 42),
        ("@{pipeline().parameters.n}", "42"),
        ("is @@{pipeline().parameters.n}", "is @{pipeline().parameters.n}"),
        ("SELECT @@ROWCOUNT FROM @{pipeline().parameters.table}", "SELECT @@ROWCOUNT FROM Sale"),
        ("@{concat('}', 'it''s')}!", "}it's!"),
        ("@CONCAT(\n 'a' , pipeline()?.parameters['o'].k )\n", "av"),
        ("@pipeline().parameters.list[1]", "b"),
        ("@concat('f_', formatDateTime(utcNow(), 'yyyy'), '.csv')", f"f_{HOLE}.csv"),
        ("@toLower(concat('A', guid()))", f"a{HOLE}"),
        ("@pipeline().RunId", HOLE),
        ("@if(equals(1, 1), 'y', 'n')", "y"),
        ("@and(false, equals(utcNow(), 1))", False),
        ("@or(false, equals(utcNow(), 1))", HOLE),
        ("@coalesce(null, 'b')", "b"),
        ("@split('a,b', ',')[0]", "a"),
        ("@join(union(createArray('a'), pipeline().parameters.list), '-')", "a-b"),
        ("@substring('hello', 1, 3)", "ell"),
        ("@last(split('a/b.csv', '/'))", "b.csv"),
        ("@replace('a.csv', '.csv', '')", "a"),
        ("@indexOf('Hello', 'L')", 2),
        ("""@json('{"a": [1]}').a[0]""", 1),
        ("@json(string(pipeline().parameters.o)).k", "v"),
        ("@range(3, 2)", [3, 4]),
        ("@div(-7, 2)", -3),
        ("@mod(7, 4)", 3),
        ("@div(1, 0)", HOLE),
        ("@range(0, 999999999)", HOLE),
        ("@base64ToString(base64('é'))", "é"),
        ("@not(empty(pipeline().parameters.list))", True),
    ],
)
def test_an_expression_has_its_value(text, value):
    faults = []
    assert (Evaluator(GIVEN, fault=faults.append).value(text), faults) == (value, [])


@pytest.mark.parametrize("text", ["@concat('a'", "@{x", "@a b", "@" + "not(" * 5000 + "true" + ")" * 5000])
def test_a_bad_expression_is_a_fault_and_a_hole(text):
    faults = []
    assert Evaluator(GIVEN, fault=faults.append).value(text) == HOLE
    assert faults == ["one of its expressions is not understood"]
