"""Extended Events and Query Store, on statements that really run."""

import time
from dataclasses import replace

import pytest

from mssql_lineage import Lineage
from mssql_lineage.readers.runtime import statements
from mssql_lineage.server.connection import Server, require_driver
from mssql_lineage.server.url import parse

SETUP = [
    "CREATE SCHEMA etl;",
    "CREATE TABLE a (x int, y int, z varchar(9)); CREATE TABLE b (x int, y int, failed int, never int);",
    "INSERT a VALUES (1, 2, 'Zelda');",
    """CREATE PROCEDURE etl.Fill @Column sysname, @Never bit = 0 AS
    SELECT x INTO #t FROM a WHERE z = 'Zelda';
    INSERT b (x) SELECT x FROM #t;
    IF @Never = 1 INSERT b (never) SELECT x FROM a;
    BEGIN TRY INSERT b (failed) SELECT x / (y - 2) FROM a; END TRY BEGIN CATCH PRINT 1; END CATCH;
    DECLARE @Sql nvarchar(max) = N'INSERT b (y) SELECT ' + @Column + N' FROM a WHERE z <> ''Zelda2''';
    EXEC (@Sql);""",
]


@pytest.fixture
def client(location, folder):
    """A connection under another program's name, since the capture leaves out our own."""
    address = parse(location)
    text = address.connection_string(require_driver()).replace("APP=mssql-lineage", "APP=nightly job")
    with Server(replace(address, raw=text)) as server:
        for statement in SETUP:
            server.run(statement)
        yield server


def ran():
    flows = [flow for flow in Lineage().flows() if flow.kind == "direct" and flow.evidence.last_run]
    assert "Zelda" not in repr([flow.evidence for flow in flows])
    return {(flow.source.column, flow.target.column, flow.process): flow.evidence for flow in flows}


def test_a_capture_gives_the_flows_of_the_statements_that_ran(run, location, client):
    assert run("capture-start", location).code == 0
    try:
        assert "has a capture already" in run("capture-start", location).err
        client.run("EXEC etl.Fill N'y';")
        # Events reach the file some seconds later.
        for _ in range(30):
            time.sleep(1)
            result = run("capture-read", location)
            assert result.code == 0, result.err
            if Lineage().feeds()[0].flows and len(ran()) > 1:
                break
    finally:
        assert "is stopped" in run("capture-stop", location).err
    assert set(ran()) == {("x", "x", "etl.Fill"), ("y", "y", "etl.Fill")}
    evidence = ran()["y", "y", "etl.Fill"]
    assert (evidence.statement_type, evidence.session) == ("INSERT", str(client.rows("SELECT @@SPID;")[0][0]))
    assert len(evidence.query_hash) == 18
    assert client.rows(statements.DEFINED[False]) == []


def test_query_store_gives_them_too_and_marks_those_in_the_code(run, location, client, folder):
    (folder / "lineage.toml").write_text(
        f'[feeds.code]\nserver = "{location}"\n[feeds.qs]\nserver = "{location}"\nread = "query-store"\n'
    )
    client.run("ALTER DATABASE CURRENT SET QUERY_STORE = OFF;")
    assert "Query Store is not on" in run("refresh", "--feed", "qs").err
    client.run(statements.TURN_ON_QUERY_STORE)
    client.run("EXEC etl.Fill N'y';")
    client.run("EXEC sys.sp_query_store_flush_db;")
    assert run("refresh").code == 0
    seen = {key: evidence.seen for key, evidence in ran().items()}
    assert seen == {("x", "x", "etl.Fill"): "both", ("y", "y", "qs"): "run"}
