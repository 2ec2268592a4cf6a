"""Each case changes def.sql, and names what it must break in use.sql."""

# ruff: noqa: E501

import pytest

from mssql_lineage.feeds.review.capacity import loss

T = "CREATE TABLE dbo.T (a int, b int)"
T_A = "CREATE TABLE dbo.T (a int)"
T_C = "CREATE TABLE dbo.T (a int, b int, c {})"
U = "\nCREATE TABLE dbo.U (a int, x int)"
P = "CREATE PROCEDURE dbo.P {} AS SELECT 1 AS one"
RESULT = "CREATE PROCEDURE dbo.P AS SELECT 1 AS a{}"
F = "CREATE FUNCTION dbo.F ({}) RETURNS int AS BEGIN RETURN 1 END"
INLINE = "CREATE FUNCTION dbo.F ({}) RETURNS TABLE AS RETURN SELECT 1 AS a{}"
V = "CREATE VIEW dbo.V AS SELECT 1 AS a{}"
COPY = "CREATE TABLE dbo.S (v {})\nCREATE TABLE dbo.T (v {})"
INSERT = "INSERT dbo.T (a, b) VALUES (1, 2)"
MERGE = "MERGE dbo.T USING (SELECT 1 AS n) s ON a = n WHEN NOT MATCHED THEN INSERT (a) VALUES (n);"
FILL = "INSERT dbo.T (v) SELECT {} FROM dbo.S"
OTHER = "CREATE TABLE dbo.Other (z int)"

# fmt: off
CASES = {
    "dropped table": (T, OTHER, "SELECT a,\nb FROM dbo.T", "missing-object:3"),
    "table to another schema": (T, T.replace("dbo", "old"), "DELETE dbo.T", "missing-object:2"),
    "table in dynamic SQL": (T, OTHER, "EXEC ('SELECT a FROM dbo.T')", "missing-object:2"),
    "table becomes a view": (T, "CREATE VIEW dbo.T AS SELECT 1 AS a, 2 AS b", "SELECT b FROM dbo.T", ""),
    "table becomes a synonym": (T, T.replace("T (", "N (") + "\nCREATE SYNONYM dbo.T FOR dbo.N", "SELECT b FROM dbo.T", ""),
    "dropped view": (V.format(""), OTHER, "SELECT * FROM dbo.V", "missing-object:2"),
    "dropped synonym": (T + "\nCREATE SYNONYM dbo.S FOR dbo.T", T, "SELECT a FROM dbo.S", "missing-object:2"),
    "dropped procedure": (P.format(""), OTHER, "EXEC dbo.P", "missing-object:2"),
    "dropped sp_ procedure": ("CREATE PROC dbo.sp_Load AS RETURN", OTHER, "EXEC dbo.sp_Load", "missing-object:2"),
    "dropped function": (F.format(""), OTHER, "SELECT dbo.F()", "missing-object:2"),
    "dropped inline function": (INLINE.format("", ""), OTHER, "SELECT a FROM dbo.F()", "missing-object:2"),
    "dropped sequence": ("CREATE SEQUENCE dbo.N", OTHER, "SELECT NEXT VALUE FOR dbo.N", "missing-object:2"),
    "dropped table type": ("CREATE TYPE dbo.L AS TABLE (a int)", OTHER, "DECLARE @l dbo.L", "missing-object:2"),
    "dropped alias type": ("CREATE TYPE dbo.L FROM int", OTHER, "CREATE TABLE dbo.X (a dbo.L)", "missing-object:2"),
    "dropped unused table": (T + U, T, "SELECT a FROM dbo.T", ""),
    "column in a SELECT": (T, T_A, "SELECT a,\nb FROM dbo.T", "missing-column:3"),
    "column in a filter": (T, T_A, "IF EXISTS (SELECT * FROM dbo.T WHERE b = 1) RETURN", "missing-column:2"),
    "column of one of two": (T + U, T_A + U, "SELECT b FROM dbo.T JOIN dbo.U ON x = 1", "missing-column:2"),
    "column in an UPDATE": (T, T_A, "UPDATE dbo.T SET b = 1", "missing-column:2"),
    "column in dynamic SQL": (T, T_A, "EXEC sp_executesql N'SELECT b FROM dbo.T'", "missing-column:2"),
    "column before a hole": (T, T_A, "DECLARE @w nvarchar(9) = USER_NAME() EXEC ('SELECT b FROM dbo.T WHERE ' + @w)", "missing-column:2"),
    "column of any table": (T, T_A, "DECLARE @t sysname = USER_NAME() EXEC ('SELECT b FROM ' + @t)", "possible-use:2"),
    "column in an index": (T, T_A, "CREATE INDEX i ON dbo.T (a) INCLUDE (b)", "missing-column:2"),
    "column through a star": (T, T_A, "SELECT * INTO #t FROM dbo.T\nSELECT b FROM #t", "missing-column:3"),
    "column through a CTE": (T, T_A, "WITH c AS (SELECT * FROM dbo.T) SELECT b FROM c", "missing-column:2"),
    "column of a view": (V.format(", 2 AS b"), V.format(""), "SELECT b FROM dbo.V", "missing-column:2"),
    "column of a function": (INLINE.format("", ", 2 AS b"), INLINE.format("", ""), "SELECT b FROM dbo.F()", "missing-column:2"),
    "column of a table type": ("CREATE TYPE dbo.L AS TABLE (a int, b int)", "CREATE TYPE dbo.L AS TABLE (a int)", "DECLARE @l dbo.L\nSELECT b FROM @l", "missing-column:3"),
    "column by ALTER": (T, T + "\nALTER TABLE dbo.T DROP COLUMN b", "SELECT b FROM dbo.T", "missing-column:2"),
    "column now the outer one": (T + U, "CREATE TABLE dbo.T (b int)" + U, "DELETE dbo.U WHERE x IN (SELECT a FROM dbo.T)", "rebound-column:2"),
    "column beside an undefined table": (T, T_A, "SELECT b FROM dbo.T CROSS JOIN Far.dbo.X", "possible-use:2"),
    "unused column": (T, T_A, "SELECT * FROM dbo.T", ""),
    "case of a column": (T, T.upper(), "SELECT b FROM dbo.T", ""),
    "new namesake": (T + U, T_C.format("int, x int") + U, "SELECT x FROM dbo.T, dbo.U", "ambiguous-column:2"),
    "star grows": (T + U, T_C.format("int") + U, "INSERT dbo.U SELECT * FROM dbo.T", "column-count:2"),
    "star shrinks": (T + U, T_A + U, "INSERT dbo.U (a, x) SELECT * FROM dbo.T", "column-count:2"),
    "both grow": (T + U, T_C.format("int") + U.replace("x int", "x int, y int"), "INSERT dbo.U SELECT * FROM dbo.T", ""),
    "target grows": (T, T_C.format("int"), "INSERT dbo.T VALUES (1, 2)", "column-count:2"),
    "target grows by ALTER": (T, T + "\nALTER TABLE dbo.T ADD c int", "INSERT dbo.T VALUES (1, 2)", "column-count:2"),
    "target gains an identity": (T, T_C.format("int IDENTITY"), "INSERT dbo.T VALUES (1, 2)", ""),
    "union": (T + U, T_C.format("int") + U, "SELECT * FROM dbo.T UNION SELECT * FROM dbo.U", "column-count:2"),
    "cursor": (T, T_A, "DECLARE c CURSOR FOR SELECT * FROM dbo.T\nFETCH c INTO @a, @b", "column-count:3"),
    "result set": (RESULT.format(", 2 AS b"), RESULT.format(""), "CREATE TABLE #t (a int, b int)\nINSERT #t EXEC dbo.P", "column-count:3"),
    "NOT NULL": (T, T_C.format("int NOT NULL"), INSERT, "required-column:2"),
    "NOT NULL in a MERGE": (T, T_C.format("int NOT NULL"), MERGE, "required-column:2"),
    "NOT NULL by ALTER": (T, T + "\nALTER TABLE dbo.T ADD c int NOT NULL", INSERT, "required-column:2"),
    "NOT NULL under a view": (T + "\nGO\nCREATE VIEW dbo.V AS SELECT a FROM dbo.T", T_C.format("int NOT NULL") + "\nGO\nCREATE VIEW dbo.V AS SELECT a FROM dbo.T", "INSERT dbo.V VALUES (1)", "required-column:2"),
    "default taken away": (T_C.format("int NOT NULL DEFAULT 0"), T_C.format("int NOT NULL"), INSERT, "required-column:2"),
    "NOT NULL and an UPDATE": (T, T_C.format("int NOT NULL"), "UPDATE dbo.T SET a = 1", ""),
    "default": (T, T_C.format("int NOT NULL CONSTRAINT d DEFAULT (0)"), INSERT, ""),
    "default apart": (T, T_C.format("int NOT NULL") + "\nALTER TABLE dbo.T ADD CONSTRAINT d DEFAULT ((0)) FOR [c]", INSERT, ""),
    "identity": (T, T_C.format("int IDENTITY NOT NULL"), INSERT, ""),
    "computed": (T, T_C.format("AS a + 1 PERSISTED NOT NULL"), INSERT, ""),
    "rowversion": (T, T_C.format("rowversion NOT NULL"), INSERT, ""),
    "dropped parameter": (P.format("@a int"), P.format(""), "EXEC dbo.P @A = 1", "missing-parameter:2"),
    "renamed parameter": (P.format("@a int = 0"), P.format("@b int = 0"), "EXEC dbo.P @a = 1", "missing-parameter:2"),
    "renamed, by position": (P.format("@a int"), P.format("@b int"), "EXEC dbo.P 1", ""),
    "dropped, by position": (P.format("@a int"), P.format(""), "EXEC dbo.P 1", "argument-count:2"),
    "required parameter": (P.format(""), P.format("@a decimal(9, 2)"), "EXEC @r = dbo.P", "required-parameter:2"),
    "optional parameters": (P.format(""), P.format("@a int = -1, @b int = NULL OUT, @l dbo.L READONLY"), "EXEC dbo.P", ""),
    "no longer OUTPUT": (P.format("@a int OUT"), P.format("@a int"), "EXEC dbo.P @x OUTPUT", "output-parameter:2"),
    "function's parameter": (F.format("@a int"), F.format("@a int, @b int = 0"), "SELECT dbo.F(DEFAULT)", "argument-count:2"),
    "inline function's parameter": (INLINE.format("@a int", ""), INLINE.format("", ""), "SELECT a FROM dbo.F(1)", "argument-count:2"),
    "target narrowed": (COPY.format("char(9)", "char(9)"), COPY.format("char(9)", "char(5)"), FILL.format("v"), "truncation:2"),
    "source widened": (COPY.format("int", "int"), COPY.format("bigint", "int"), FILL.format("ISNULL(v, 0)"), "truncation:2"),
    "target widened": (COPY.format("char(9)", "char(2)"), COPY.format("char(9)", "char(5)"), FILL.format("v"), ""),
    "narrowed, and it fits": (COPY.format("char(5)", "char(9)"), COPY.format("char(5)", "char(5)"), FILL.format("v"), ""),
    "cut first": (COPY.format("char(5)", "char(5)"), COPY.format("char(9)", "char(5)"), FILL.format("LEFT(v, 5)"), ""),
    "cast first": (COPY.format("char(5)", "char(5)"), COPY.format("char(9)", "char(5)"), FILL.format("CAST(v AS char(5))"), ""),
    "only counted": (COPY.format("int", "int"), COPY.format("bigint", "int"), FILL.format("COUNT(v)"), ""),
    "now NOT NULL": (COPY.format("int", "int"), COPY.format("int", "int NOT NULL"), FILL.format("v"), "null-into-not-null:2"),
}
# fmt: on


@pytest.mark.parametrize(("before", "after", "use", "expected"), CASES.values(), ids=CASES)
def test_a_changed_definition(repo, before, after, use, expected):
    repo.commit({"def.sql": before, "use.sql": f"CREATE PROCEDURE dbo.Caller AS\n{use}"})
    repo.write({"def.sql": after})
    assert repo.faults() == [each.replace(":", " use.sql:") for each in expected.split()]


def test_a_trigger_names_its_table_and_columns(repo):
    repo.commit({"t.sql": T, "g.sql": "CREATE TRIGGER g ON dbo.T AFTER INSERT AS\nSELECT b FROM inserted"})
    repo.write({"t.sql": T_A})
    assert repo.faults() == ["missing-column g.sql:2"]
    repo.write({"t.sql": None})
    assert repo.faults() == ["missing-object g.sql:1"]


def test_new_code_is_held_to_the_definitions(repo):
    repo.commit({"t.sql": T})
    repo.write({"p.sql": "CREATE PROC p AS\nSELECT a,\nbb FROM dbo.T\nSELECT 1 FROM dbo.TT, Far.dbo.X"})
    assert repo.faults() == ["missing-column p.sql:3", "undefined-object p.sql:4"]
    repo.commit({})
    repo.write({"q.sql": "SELECT 1 FROM dbo.AlsoMadeElsewhere"})
    assert repo.faults() == []


FAULTY = "CREATE PROC dbo.Old AS\nSELECT nope FROM dbo.T\nINSERT dbo.T VALUES (1)\nINSERT dbo.T SELECT FROM ,"


@pytest.mark.parametrize(
    "files",
    [
        {"p.sql": "-- A remark.\n\n" + FAULTY},
        {"p.sql": FAULTY.lower().replace(" ", "\r\n  ").encode("utf-16")},
        {"p.sql": None, "Büro/新.sql": FAULTY},
        {"p.sql": FAULTY.replace("Old", "New")},
    ],
)
def test_faults_that_stood_are_not_reported(repo, files):
    repo.commit({"t.sql": T, "p.sql": FAULTY})
    repo.write(files)
    assert repo.review().findings == []


def test_a_copy_of_a_fault_is_new(repo):
    repo.commit({"t.sql": T, "p.sql": FAULTY})
    repo.write({"q.sql": FAULTY.replace("Old", "New")})
    assert repo.faults() == ["missing-column q.sql:2", "column-count q.sql:3", "unread-code q.sql:4"]


def test_a_rename_with_its_callers_gives_nothing(repo):
    code = f"{T}{U}\nGO\nCREATE PROC dbo.Old AS INSERT dbo.U SELECT a, b + 1 FROM dbo.T\nGO\nEXEC dbo.Old"
    repo.commit({"all.sql": code})
    repo.write({"all.sql": code.replace("Old", "New").replace("b + 1", "[B]+1")})
    assert repo.review().findings == []


def test_a_long_expression_in_a_new_layout_is_the_same(repo):
    code = f"{T}{U}\nINSERT dbo.U SELECT a, {' + '.join(['b'] * 200)} FROM dbo.T"
    repo.commit({"all.sql": code})
    repo.write({"all.sql": code.replace(" + ", "+")})
    assert repo.review().findings == []


def test_flows_are_notes(repo):
    code = T + U + "\nGO\nCREATE PROC p AS INSERT dbo.U SELECT {} FROM dbo.T"
    repo.commit({"all.sql": code.format("a, b")})
    repo.write({"all.sql": code.format("a * 2, a")})
    assert [each.message for each in repo.review().findings if each.severity == "note"] == [
        "dbo.T.b no longer feeds dbo.U.x.",
        "dbo.T.a now feeds dbo.U.x.",
        "dbo.T.a now feeds dbo.U.a by a * 2.",
    ]


def test_a_definition_that_cannot_be_read_is_not_gone(repo):
    repo.commit({"t.sql": T, "p.sql": "CREATE PROC p AS SELECT a FROM dbo.T"})
    repo.write({"t.sql": T + " 'open"})
    assert repo.faults() == ["unread-code t.sql:1"]


def test_a_migration_breaks_modules_and_not_older_migrations(repo):
    first = f"{T}{U}\n{INSERT}\nINSERT dbo.U VALUES (1, 2)\nGO\nCREATE PROC p AS\nSELECT b FROM T\nDELETE U"
    repo.commit({"V1__make.sql": first})
    repo.write({"V2__drop.sql": "EXEC sp_rename 'dbo.T.b', 'c', 'COLUMN'\nDROP TABLE dbo.U"})
    assert repo.faults() == ["missing-column V1__make.sql:7", "missing-object V1__make.sql:8"]


def test_a_migration_that_renames_a_procedure(repo):
    repo.commit({"V1__make.sql": "CREATE PROC dbo.Old AS RETURN\nGO\nCREATE PROC p AS EXEC dbo.Old"})
    repo.write({"V2__rename.sql": "EXEC sp_rename 'dbo.Old', 'New'"})
    assert repo.faults() == ["missing-object V1__make.sql:3"]
    repo.write({"V3__follow.sql": "ALTER PROC p AS EXEC dbo.New"})
    assert repo.faults() == []


@pytest.mark.parametrize(
    "tagging",
    [
        {"lineage.toml": '[tags]\npersonal = ["T.b"]'},
        {"c.sql": "ADD SENSITIVITY CLASSIFICATION TO dbo.T.b WITH (LABEL = 'personal')"},
    ],
)
def test_tagged_data_that_reaches_a_new_table(repo, tagging):
    repo.commit({"t.sql": T + U, "p.sql": "CREATE PROC p AS\nINSERT dbo.U SELECT a, 0 FROM dbo.T"} | tagging)
    repo.edit("p.sql", "a, 0", "a, a")
    assert repo.faults() == []
    repo.edit("p.sql", "a, a", "a, b")
    assert repo.faults() == ["tagged-data p.sql:2"]
    repo.commit({})
    for file in ("t.sql", "p.sql"):
        repo.edit(file, "dbo.U", "dbo.Renamed")
    assert repo.faults() == []


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("nvarchar(max)", "nvarchar(4000)", "be truncated"),
        ("nvarchar(9)", "varchar(9)", "lose characters"),
        ("varchar", "char(1)", ""),
        ("int", "decimal(10,0)", ""),
        ("int", "decimal(10,1)", "overflow"),
        ("decimal(9,4)", "numeric(9,2)", "lose precision"),
        ("money", "decimal(19,4)", ""),
        ("datetime2(7)", "date", "lose precision"),
        ("date", "datetime2", ""),
        ("int", "varchar(5)", "overflow"),
        ("varchar(5)", "int", "fail to convert"),
        ("dbo.Phone", "char(1)", ""),
    ],
)
def test_what_a_type_loses(source, target, expected):
    assert loss(source, target) == expected
