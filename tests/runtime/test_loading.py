"""Event XML, from `load` to the answers."""

import json
from datetime import timedelta

import pytest

from mssql_lineage import Lineage
from tests.helpers import short
from tests.runtime.events import START, batch, dynamic, error, event, inside, ring

CODE = """
CREATE TABLE dbo.a (x int, y int);
CREATE TABLE dbo.b (id int IDENTITY, x int, y int);
CREATE TABLE dbo.c (x int);
GO
CREATE PROCEDURE etl.Fill @all bit AS
DECLARE @t TABLE (v int);
INSERT b (x) SELECT x FROM a;
IF @all = 1 INSERT b (y) SELECT y FROM a;
GO
CREATE TRIGGER dbo.Audit ON dbo.b AFTER INSERT AS INSERT c (x) SELECT x FROM inserted;
"""
COPY = "INSERT b (x) SELECT x FROM a"


@pytest.fixture
def load(run, folder):
    """Load events, and give the feed's direct flows."""

    def load(*events, **more):
        (folder / "runs.xml").write_text(ring(*events, **more), encoding="utf-8")
        load.result = run("load", "runs.xml")
        assert load.result.code == 0, load.result.err
        flows = Lineage().flows() if Lineage().feeds()[-1].flows else []
        ran = [flow for flow in flows if flow.kind == "direct" and flow.evidence.last_run]
        return {f"{short(flow.source)} > {short(flow.target)} by {flow.process}" for flow in ran}

    return load


@pytest.fixture
def code(run, folder):
    (folder / "code.sql").write_text(CODE)
    (folder / "lineage.toml").write_text(
        '[feeds.code]\npath = "code.sql"\ndatabase = "DW"\n'
        '[feeds.runs]\npath = "runs.xml"\nexpire_days = 30\n'
    )
    assert run("load", "code.sql").code == 0


def exported(run):
    return json.loads(run("export", "--format", "json").out)


def test_a_flow_carries_its_procedure_and_its_last_run(load, run):
    first, last = inside("Fill", COPY), inside("Fill", f"{COPY} -- again", query_hash=255, session_id=77)
    assert load(first, batch("EXEC etl.Fill 0"), last, batch("EXEC [etl].[Fill] 1", session_id=77)) == {
        "a.x > b.x by etl.Fill"
    }
    (flow,) = exported(run)
    assert list(flow["source"].values()) == ["SQL Server", "DW", "dbo", "a", "x"]
    assert {key: value for key, value in flow["evidence"].items() if value} == {
        "seen": "run",
        "last_run": "2025-03-01T08:00:02+00:00",
        "statement_type": "INSERT",
        "query_hash": "0x00000000000000FF",
        "text": COPY,
        "session": "77",
    }


def test_only_statements_that_ran_count(load):
    skipped = "INSERT b (y) SELECT y FROM a"
    assert load(
        batch("IF 1 = 0"),
        error(),
        batch(skipped, row_count=0),
        event("sql_statement_starting", statement=skipped),
        batch(f"CREATE PROCEDURE p AS {skipped}"),
        batch(COPY, sql_text=f"IF 1 = 0 {skipped} {COPY}"),
        event("sql_batch_completed", batch_text=f"IF 1 = 0 {skipped} {COPY}"),
    ) == {"a.x > b.x by runs"}


def test_dynamic_sql_belongs_to_its_procedure_and_sees_its_temp_table(load):
    assert load(
        inside("P", "SELECT x INTO #t FROM a"),
        dynamic("(@n int)INSERT b (x) SELECT x FROM #t WHERE x > @n"),
        inside("P", "EXEC sp_executesql @sql, N'@n int', 5"),
        batch("EXEC etl.P"),
    ) == {"a.x > b.x by etl.P"}
    assert Lineage().feeds()[0].problems == []


def test_statements_that_read_no_table_are_no_problem(load):
    texts = "insert bulk [dbo].[b]([x] int)", "WHILE @@FETCH_STATUS = 0", "SET NOCOUNT ON", "SELECT 1"
    assert load(*map(batch, texts)) == set()
    assert Lineage().feeds()[0].problems == []


def test_a_table_variable_is_followed_without_its_declaration(load):
    events = inside("P", "INSERT @t (v) SELECT x FROM a"), inside("P", "INSERT b (x) SELECT v FROM @t")
    assert load(*events) == {"a.x > b.x by dbo.P"}


def test_each_session_has_its_own_temp_tables(load):
    assert load(
        batch("SELECT x INTO #t FROM a"),
        batch("SELECT x INTO #t FROM c", session_id=52),
        batch("INSERT b (x) SELECT x FROM #t"),
        batch("INSERT d (x) SELECT x FROM #t", session_id=52),
    ) == {"a.x > b.x by runs", "c.x > d.x by runs"}


@pytest.mark.parametrize(
    ("events", "process", "guessed"),
    [
        ([inside("P", COPY, sql_text="/* it's */ EXEC etl.P 'x'", attach_activity_id="A-1")], "etl.P", False),
        ([inside("P", COPY), event("module_end", object_name="P", statement="EXEC etl.P")], "etl.P", False),
        ([inside("P", COPY), event("rpc_completed", statement="exec DW.etl.P @a=1")], "etl.P", False),
        ([inside("P", COPY), batch("EXEC P")], "dbo.P", False),
        ([inside("P", COPY)], "dbo.P", True),
    ],
)
def test_a_procedures_schema_comes_from_its_call(load, events, process, guessed):
    assert load(*events) == {f"a.x > b.x by {process}"}
    assert ("does not show the schema of P" in load.result.err) == guessed


def test_no_literal_reaches_the_store_or_the_screen(load, folder, run):
    load(
        batch("INSERT b (x) SELECT CONCAT(x, 'Zelda', 4711471) FROM a WHERE y = N'Zelda' /* Zelda */"),
        batch("UPDATE b SET = 'Zelda' FROM ("),
        batch("EXEC p 'Zelda'", sql_text="EXEC p 'Zelda'"),
    )
    (direct,) = (flow for flow in exported(run) if flow["kind"] == "direct")
    assert direct["transformation"] == "CONCAT(x, ?, ?)"
    assert "1 not understood" in load.result.err
    kept = b"".join(path.read_bytes() for path in folder.glob("lineage.db*")) + load.result.err.encode()
    assert b"zelda" not in kept.lower() and b"4711471" not in kept


def test_flows_are_seen_in_code_at_run_time_or_both(code, load, run):
    load(inside("Fill", COPY), dynamic("UPDATE a SET y = x"), inside("Fill", "EXEC (@sql)"))
    seen = {
        (flow["source"]["column"], flow["target"]["table"]): flow["evidence"]["seen"]
        for flow in exported(run)
        if flow["process"] == "etl.Fill"
    }
    assert seen == {("x", "b"): "both", ("y", "b"): "code", ("x", "a"): "run"}
    rows = json.loads(run("impact", "a.x", "--format", "json").out)
    assert {(row["name"]["table"], row["name"]["column"]): row["seen"] for row in rows} == {
        ("b", "x"): ["both"],
        ("a", "y"): ["run"],
        ("b", "y"): ["code"],
        ("c", "x"): ["code"],
    }
    table = run("impact", "a.x", "--depth", "1").out.splitlines()
    assert [line.split()[-1] for line in table] == ["SEEN", "run", "both"]


def test_definitions_resolve_stars_table_variables_and_triggers(code, load):
    assert load(
        inside("Audit", "INSERT c (x) SELECT x FROM inserted", 2, object_type=21076),
        inside("Fill", "INSERT b SELECT * FROM a"),
        inside("Fill", "INSERT @t SELECT y FROM a"),
        inside("Fill", "INSERT c SELECT * FROM @t"),
    ) == {"b.x > c.x by dbo.Audit", "a.x > b.x by etl.Fill", "a.y > b.y by etl.Fill", "a.y > c.x by etl.Fill"}


def test_inserted_is_never_shown_as_a_table(load):
    assert load(inside("Audit", "INSERT c (x) SELECT x FROM inserted", object_type=21076)) == set()
    assert "trigger" in load.result.err


def test_rows_that_a_call_returns_reach_the_insert_that_takes_them(code, load):
    assert load(
        dynamic("SELECT y FROM a"),
        inside("Fill", "INSERT c (x) EXEC (@sql)"),
        dynamic("WITH q AS (SELECT x FROM a) SELECT x FROM q"),
        inside("Fill", "INSERT INTO @t EXEC sp_executesql @sql"),
        inside("Fill", "INSERT b (y) SELECT v FROM @t"),
    ) == {"a.y > c.x by etl.Fill", "a.x > b.y by etl.Fill"}
    assert Lineage().feeds()[-1].problems == []


def test_an_insert_exec_whose_call_was_not_captured_counts_but_the_called_code_does_not(code, load):
    remote = batch("INSERT b (y) EXEC ('SELECT p FROM Far.dbo.q WHERE r = ''Zelda''') AT Link")
    assert load(batch("INSERT c (x) EXEC etl.Fill 0"), remote) == {"q.p > b.y by runs"}
    assert "Zelda" not in repr(Lineage().flows())


def test_a_rare_job_stays_until_it_expires(code, load):
    rare, daily = batch(COPY), batch("INSERT c (x) SELECT x FROM a")
    load(rare)
    assert load(daily, start=START + timedelta(days=30)) == {"a.x > b.x by runs", "a.x > c.x by runs"}
    assert "30 days" in load.result.err
    assert len(load()) == 2
    assert load(daily, start=START + timedelta(days=31)) == {"a.x > c.x by runs"}


def test_an_older_capture_does_not_turn_the_last_run_back(load, run):
    load(batch(COPY))
    load(batch(COPY), start=START - timedelta(days=9))
    assert [flow["evidence"]["last_run"][:10] for flow in exported(run)] == ["2025-03-01"]


def test_events_without_a_database_need_the_flag(run, folder):
    (folder / "e.xml").write_text(ring(batch(COPY, database_name=None)), encoding="utf-16")
    assert "Give --database" in run("load", "e.xml").err
    assert run("load", "e.xml", "--database", "Mart", "--system", "S").code == 0
    assert str(Lineage().flows()[0].target) == "S.Mart.dbo.b.x"


def test_a_binary_event_file_gets_the_query_that_exports_it(run, folder):
    (folder / "e.xel").write_bytes(b"Z7\xab\xef\x0a\0\0\0")
    result = run("load", "e.xel")
    assert result.code == 1 and "fn_xe_file_target_read_file" in result.err
