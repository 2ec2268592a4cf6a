"""The capture and Query Store as feeds, on rows such as a server gives."""

from datetime import UTC, datetime, timedelta

import pytest

from mssql_lineage import Lineage
from mssql_lineage.readers.runtime import statements as sql
from mssql_lineage.readers.sql import live_queries
from tests.code_inputs.inputs import INT
from tests.runtime.events import inside, ring, xml

URL = "mssql://sql01:1444/DW"
COPY = "INSERT b (x) SELECT x FROM a"
NOW = datetime.now(UTC).replace(microsecond=0)


def flows():
    return {(str(f.source), str(f.target), f.process) for f in Lineage().flows() if f.kind == "direct"}


def copied(process):
    return {("sql01:1444.DW.dbo.a.x", "sql01:1444.DW.dbo.b.x", process)}


def test_a_file_capture_loads_with_the_servers_own_names_and_definitions(run, server):
    server.answers |= {
        sql.TARGET[0]: [("event_file", '<EventFileTarget><File name="/log/m_0_13.xel"/></EventFileTarget>')],
        sql.FILE_EVENTS: [("<event",), (xml(inside("P", "INSERT b SELECT * FROM a"), start=NOW),)],
        sql.MODULE_NAME: [("DW", "etl", "P")],
        live_queries.COLUMNS: [("dbo", table, 0, "x", 0, 0, 0, "", *INT) for table in "ab"],
    }
    assert "Would load 1 flow" in run("capture-read", URL, "--dry-run").err
    assert "event 1: the server's XML cannot be read" in run("capture-read", URL).err
    assert (sql.FILE_EVENTS, "/log/m_0_*.xel") in server.sent
    assert flows() == copied("etl.P")
    assert [feed.name for feed in Lineage().feeds()] == ["sql01 events"]


def test_an_azure_capture_is_of_the_connected_database(run, server):
    server.answers |= {
        sql.EDITION: [(5, "DW")],
        sql.TARGET[1]: [("ring_buffer", ring(inside("P", COPY, database_name="3f2a-77"), start=NOW))],
        sql.MODULE_NAME: lambda database, _: [("DW", "etl", "P") if database == 0 else (None,) * 3],
    }
    assert run("capture-read", URL).code == 0
    assert flows() == copied("etl.P")


@pytest.mark.parametrize("azure", [False, True])
@pytest.mark.parametrize(("counts", "said"), [((0, 0), False), ((3, 0), True), ((0, 2_000_000), True)])
def test_events_that_never_reached_the_target_are_a_problem(run, server, azure, counts, said):
    server.answers |= {
        sql.EDITION: [(5 if azure else 3, "DW")],
        sql.TARGET[azure]: [("ring_buffer", ring(inside("P", COPY), start=NOW))],
        sql.DROPPED[azure]: [counts],
    }
    assert ("the session dropped events" in run("capture-read", URL).err) == said
    assert flows() == copied("dbo.P")


@pytest.mark.parametrize("named", ["code", "RUNS", URL])
def test_capture_read_and_refresh_fill_the_same_feed(run, server, folder, named):
    (folder / "lineage.toml").write_text(
        f'[feeds.code]\nserver = "{URL}"\n[feeds.runs]\nserver = "{URL}"\nread = "events"\n'
    )
    server.answers |= {
        sql.TARGET[0]: [("ring_buffer", ring(inside("P", COPY), start=NOW))],
        live_queries.MODULES: [("etl", "P", f"CREATE PROC etl.P AS {COPY}", 0, None, None)],
    }
    assert "as feed 'runs'" in run("capture-read", named).err
    assert run("refresh").code == 0
    assert [(flow.process, flow.evidence.seen) for flow in Lineage().flows()] == [("etl.P", "both")]


@pytest.fixture
def query_store(run, server, folder):
    (folder / "lineage.toml").write_text(f'[feeds.qs]\nserver = "{URL}"\nread = "query-store"\n')

    def refresh(*rows, state=("READ_WRITE", "ALL"), variants=None):
        server.answers |= {
            sql.QUERY_STORE_STATE: [("DW", *state, variants)],
            sql.QUERY_STORE[bool(variants)]: list(rows),
        }
        return run("refresh")

    return refresh


def row(text, number=7, name="P", days=0, hidden=False):
    time = NOW.replace(tzinfo=None) - timedelta(days=days)
    return number, name and "etl", name, text, "0x00000000000000AB", time, hidden


def test_query_store_follows_a_procedures_temp_table_and_variables(query_store):
    rows = row("SELECT x INTO #t FROM a"), row("(@v int)SELECT @v = x FROM #t")
    assert query_store(*rows, row("(@v int)INSERT b (x) VALUES (@v + 12)")).code == 0
    assert flows() == copied("etl.P")
    last = (NOW.isoformat(), "INSERT", "0x00000000000000AB", "(@v int)INSERT b (x) VALUES (@v + ?)")
    assert Lineage().flows()[0].evidence[3:7] == last


def test_query_store_keeps_what_the_server_has_forgotten_but_not_what_expired(query_store):
    old = row("INSERT c (x) SELECT x FROM a", days=401)
    assert "Left out as expired: 1 flow" in query_store(row(COPY, 0, None, days=399), old).err
    assert query_store().code == 0
    assert flows() == copied("qs")


def test_query_store_asks_for_variants_where_the_server_has_them(query_store, server):
    assert query_store(row(COPY), variants=-600).code == 0
    assert (sql.QUERY_STORE[1],) in server.sent
    assert flows() == copied("etl.P")


def test_query_store_is_read_on_a_secondary_replica(query_store):
    result = query_store(row(COPY), state=("READ_CAPTURE_SECONDARY", "ALL"))
    assert result.code == 0 and "QUERY_STORE = ON" not in result.err
    assert flows() == copied("etl.P")


def test_what_query_store_lacks_is_said(query_store):
    off = query_store(state=("OFF", "AUTO"))
    assert off.code == 1 and "QUERY_STORE = ON" in off.err
    said = query_store(
        row("** Encrypted Text **", hidden=True), row(COPY, 8, None), state=("READ_WRITE", "AUTO")
    )
    assert all(cause in said.err for cause in ("etl.P: the server hides", "captures AUTO", "been dropped"))
    assert flows() == copied("qs")
