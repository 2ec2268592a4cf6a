import csv
import json
from datetime import UTC, datetime

import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.flows import Evidence
from mssql_lineage.questions.unused import Unused
from mssql_lineage.stores import open_store
from tests.helpers import flow, put, short
from tests.stores.conftest import new_server  # noqa: F401

T, OUT = "CREATE TABLE t (a int, b int)", "CREATE TABLE o (a int)"
READS_A = "CREATE PROC app AS SELECT a FROM t"


def findings(lineage):
    return {short(each.name): each.finding for each in lineage.unused()}


def by_name(lineage):
    return {short(each.name): each for each in lineage.unused()}


def test_each_finding_with_the_surest_first(code):
    lineage = code(
        T,
        OUT,
        "CREATE TABLE idle (a int); CREATE TABLE stg (a int)",
        READS_A,
        "CREATE PROC fill AS INSERT o SELECT a FROM stg",
        entry_points=["app"],
    )
    assert list(findings(lineage).items()) == [
        ("idle", "never used"),
        ("idle.a", "never used"),
        ("t.b", "never used"),
        ("o", "never read"),
        ("o.a", "never read"),
        ("fill", "never called"),
        ("stg", "feeds unused"),
        ("stg.a", "feeds unused"),
    ]
    assert by_name(lineage)["stg.a"].reason.startswith("Feeds only dbo.o.a")
    assert all("not loaded might still" in each.reason for each in lineage.unused())


@pytest.mark.parametrize(
    "batches",
    [
        ["CREATE PROC p AS SELECT * FROM t"],
        ["CREATE PROC p AS SELECT a FROM t ORDER BY b"],
        ["CREATE PROC p AS IF (SELECT MAX(b) FROM t) > 0 THROW 50000, 'no', 1"],
        ["CREATE PROC p AS INSERT o SELECT b FROM t; SELECT b FROM t"],
        ["CREATE PROC p @n int OUT AS SELECT @n = b FROM t; INSERT o VALUES (@n)"],
        ["CREATE PROC p AS INSERT o SELECT b FROM t\nIF 1 IN (SELECT b FROM t)\nINSERT t (a) VALUES (1)"],
        ["INSERT o SELECT b FROM t;\nSELECT b FROM t"],
        ["CREATE PROC p @n int OUT AS SET @n = (\nSELECT MAX(b) FROM t)\nINSERT o VALUES (@n)"],
        ["CREATE PROC p AS SELECT b\nINTO #x FROM t\nINSERT o SELECT b FROM #x\nSELECT 1 FROM #x"],
        ["CREATE PROC p AS EXEC ('SELECT b FROM t')"],
        ["CREATE PROC p AS INSERT Elsewhere.dbo.x (b) SELECT b FROM t"],
        ["CREATE PROC p AS UPDATE t SET a = 1 WHERE b = 2"],
        ["CREATE INDEX i ON t (b)"],
        ["ALTER TABLE t ADD CHECK (b > 0)"],
        ["ALTER TABLE t ADD UNIQUE (b)"],
        ["ALTER TABLE t ADD FOREIGN KEY (b) REFERENCES o (a)"],
        ["ALTER TABLE t ADD c AS b + 1", "CREATE PROC p AS SELECT c FROM t"],
        ["CREATE TRIGGER g ON t AFTER INSERT AS IF EXISTS (SELECT 1 FROM inserted WHERE b < 0) ROLLBACK"],
        ["CREATE SECURITY POLICY y ADD FILTER PREDICATE dbo.f(b) ON dbo.t"],
        ["CREATE SYNONYM s FOR t", "CREATE PROC p AS SELECT b FROM s"],
        ["CREATE VIEW v AS SELECT a FROM t WHERE b = 1", "CREATE PROC p AS SELECT COUNT(*) FROM v"],
        ["CREATE FUNCTION f () RETURNS int AS BEGIN RETURN (SELECT MAX(b) FROM t) END", "SELECT dbo.f()"],
    ],
)
def test_a_column_is_in_use(code, batches):
    assert "t.b" in findings(code(T, OUT, READS_A))
    assert "t.b" not in findings(code(T, OUT, READS_A, *batches))


def test_a_column_that_only_feeds_itself_or_an_unread_one(code):
    found = findings(
        code(
            "CREATE TABLE t (a int, b int, n int); CREATE TABLE s (a int, b int)",
            READS_A,
            "CREATE PROC p AS INSERT t (a, b) SELECT a, b FROM s; UPDATE t SET n = n + 1",
            entry_points=["app"],
        )
    )
    assert found == {"t.b": "never read", "t.n": "never read", "s.b": "feeds unused", "p": "never called"}


def test_what_a_table_in_use_is_defined_with_is_in_use(code):
    batches = (
        "CREATE SEQUENCE q; CREATE TYPE phone FROM varchar(9); CREATE TYPE lines AS TABLE (x int)",
        "CREATE FUNCTION ok (@x int) RETURNS int AS BEGIN RETURN 1 END",
        "CREATE TABLE parent (id int PRIMARY KEY)",
        "CREATE TABLE t (a phone DEFAULT NEXT VALUE FOR q CHECK (dbo.ok(a) = 1), p int REFERENCES parent)",
        "CREATE PROC app @l lines READONLY AS SELECT a FROM t",
        "CREATE PROC other AS RETURN",
    )
    assert findings(code(*batches, entry_points=["app"])) == {"other": "never called"}
    assert {"q", "phone", "lines", "ok", "parent", "t"} < set(
        findings(code(*batches, entry_points=["other"]))
    )


@pytest.mark.parametrize("read", ["t", "past"])
def test_a_history_table_goes_with_its_table(code, read):
    lineage = code(
        "CREATE TABLE past (a int, b int)",
        f"{T} WITH (SYSTEM_VERSIONING = ON (HISTORY_TABLE = dbo.past))",
        f"CREATE PROC app AS SELECT a FROM {read}",
        entry_points=["app"],
    )
    assert set(findings(lineage)) == {"t.b", "past.b"}


def test_a_synonym_that_was_loaded_apart(code):
    code(READS_A.replace("FROM t", "FROM s"), feed="app")
    assert set(findings(code(T, "CREATE SYNONYM s FOR t", entry_points=["app"]))) == {"t.b"}


def test_any_procedure_may_be_an_entry_point_until_they_are_declared(code):
    batches = (T, READS_A, "CREATE PROC outer1 AS EXEC app", "CREATE PROC other AS RETURN")
    assert set(findings(code(*batches))) == {"t.b", "outer1", "other"}
    assert set(findings(code(*batches, entry_points=["mistyped"]))) == {"t.b", "outer1", "other"}
    assert set(findings(code(*batches, entry_points=["OUTER*"]))) == {"t.b", "other"}
    found = findings(code(*batches, entry_points=["other"]))
    assert found["app"] == found["t"] == "feeds unused"


def test_a_script_is_a_root_and_a_called_load_may_be_in_vain(code):
    found = findings(
        code(T, OUT, READS_A, "CREATE PROC fill AS INSERT o SELECT a FROM t", "EXEC app; EXEC fill")
    )
    assert found == {"t.b": "never used", "o": "never read", "o.a": "never read", "fill": "feeds unused"}


def test_unread_code_casts_doubt_on_a_table_and_on_what_feeds_it(code):
    found = by_name(
        code(
            T,
            OUT,
            "CREATE TABLE y2024 (a int)",
            "CREATE PROC fill AS INSERT y2024 SELECT a FROM t",
            "CREATE PROC p @y char(4) AS EXEC ('SELECT a FROM dbo.y' + @y)",
        )
    )
    assert {name for name, each in found.items() if each.unread} >= {"y2024", "y2024.a", "t", "t.a"}
    assert "Unread code might use it: code.sql, line" in found["t.a"].reason
    assert not (found["o"].unread or found["t.b"].unread)
    assert list(found).index("p") < list(found).index("y2024")


def test_code_that_may_use_anything_is_told_once_in_a_table_and_with_each_in_json(code, run):
    code(T, OUT, "CREATE PROC p @t sysname AS EXEC ('SELECT * FROM ' + @t)")
    _, out, err = run("unused")
    assert (out + err).count("at run time") == 1
    assert all("might use" in each["reason"] for each in json.loads(run("unused", "--format", "json").out))


def test_a_failed_feed_is_a_warning(code, run):
    code(T)
    with open_store("lineage.db") as store:
        feed = store.feeds()[0]._replace(failure="gone")
        with store.writing() as writer:
            writer.save_feed(feed)
    assert "failed to load" in run("unused").err


def test_runtime_evidence(code):
    lineage = code(T, OUT, "CREATE PROC p AS RETURN", "CREATE PROC idle AS RETURN")
    now = datetime.now(UTC).isoformat()
    with open_store("lineage.db") as store:
        put(store, "runs", flow("t.b", "o.a", "dbo.p", evidence=Evidence("run", last_run=now)))
    found = by_name(lineage)
    assert set(found) == {"t.a", "o", "o.a", "idle"}
    assert now[:10] in found["o"].reason
    assert "No captured run" in found["idle"].reason


def test_a_long_mapping_with_a_whole_table_flow(code):
    code(T)
    with open_store("lineage.db") as store:
        put(store, "map", flow("t", "t0.x"), *(flow(f"t{n}.x", f"t{n + 1}.x") for n in range(1500)))
    assert findings(Lineage())["t.b"] == "feeds unused"
    assert findings(code(T, entry_points=["t1500"])) == {}


def test_the_table_folds_columns_and_the_other_forms_have_them_all(code, run):
    code(T, "CREATE TABLE wide (k int, a int, b int, c int, d int, e int, f int)", "SELECT k FROM wide")
    _, out, err = run("unused")
    assert [line.split()[2:5] for line in out.splitlines()[1:]] == [
        ["table", "D.dbo.t", "code.sql:3"],
        ["6", "columns", "D.dbo.wide"],
    ]
    assert "Not shown: 2 columns" in err
    assert len(run("unused", "--kind", "column").out.splitlines()) == 1 + 8
    items = json.loads(run("unused", "--format", "json").out)
    assert len(items) == len(list(csv.DictReader(run("unused", "--format", "csv").out.splitlines()))) == 9
    assert set(items[0]) == set(Unused._fields) > {*CatalogObject._fields, "reason"}


def test_mistakes_are_named(code, run):
    with pytest.raises(BadInput, match="Choose from: table"):
        code(T, entry_points=["nope"]).unused("tabel")
    assert "nothing fits 'nope'" in run("unused").err


def test_both_stores_agree(code, new_server):  # noqa: F811
    batches = (
        T,
        OUT,
        "CREATE PROC p AS INSERT o SELECT a FROM t",
        "CREATE PROC q AS INSERT t (a) VALUES (1)",
    )
    local, server = code(*batches), code(*batches, store=new_server())
    assert server.unused() == local.unused() != []
    assert server.order(to="o") == local.order(to="o") != []
