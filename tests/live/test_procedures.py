from concurrent.futures import ThreadPoolExecutor

import pytest

from mssql_lineage.base.errors import StoreError
from mssql_lineage.server.connection import Server
from mssql_lineage.server.url import parse
from mssql_lineage.stores import open_store
from tests.helpers import flow, put

CREATE = """
EXEC dbo.Create_Data_Lineage
    @SourceSystem = N'S', @SourceDatabase = N'D', @SourceTable = ?, @SourceColumnList = ?,
    @TargetSystem = N'S', @TargetDatabase = N'D', @TargetTable = ?, @TargetColumnList = ?,
    @ProcessName = ?;"""
PAIRS = """
SELECT src.ColumnName, trgt.ColumnName FROM dbo.DataEntity src, dbo.DataFlowsTo df, dbo.DataEntity trgt
WHERE MATCH(src-(df)->trgt);"""


@pytest.fixture
def server(location):
    with Server(parse(location)) as opened:
        yield opened


def test_lists_pair_by_position_whatever_is_known_already(server):
    server.run(CREATE, "a", "z", "b", "last", "P")
    server.run(CREATE, "A", ' Due Date ,\tz,z, 売上"\\', "b", "Due,One,[Two],Ünï", "P")
    expected = [("z", "last"), ("Due Date", "Due"), ("z", "One"), ("z", "Two"), ('売上"\\', "Ünï")]
    assert sorted(server.rows(PAIRS)) == sorted(expected)
    assert sorted(server.rows("SELECT DISTINCT TableName FROM dbo.DataEntity;")) == [("a",), ("b",)]


@pytest.mark.parametrize(
    ("sources", "targets", "message"),
    [("x,y", "x", "same number"), ("x,", "x,y", "empty name"), ("x" * 801, "x", "800 characters")],
)
def test_a_bad_call_writes_nothing(server, sources, targets, message):
    with pytest.raises(StoreError, match=message):
        server.run(CREATE, "a", sources, "b", targets, "P")
    assert server.rows("SELECT COUNT(*) FROM dbo.DataEntity;") == [(0,)]


def test_repeated_and_concurrent_calls_add_no_duplicate(server, location):
    def call(_):
        with Server(parse(location)) as own:
            own.run(CREATE, "a", "x,x,y", "b", "x,x,y", "P")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(call, range(8)))
    assert sorted(server.rows(PAIRS)) == [("x", "x"), ("y", "y")]


def test_match_sees_only_current_flows(server, location):
    with open_store(location) as store:
        put(store, "f", flow("a.old", "b.old"))
        put(store, "f", flow("a.new", "b.new"))
    assert server.rows(PAIRS) == [("new", "new")]


def test_impact_and_origin_keep_parallel_processes_and_end_on_a_cycle(server):
    for source, target, process in (
        ("a", "b", "Full"),
        ("a", "b", "Delta"),
        ("b", "c", "Next"),
        ("c", "a", "Back"),
    ):
        server.run(CREATE, source, "x", target, "x", process)
    assert [row[6:] for row in server.rows("EXEC dbo.Get_Data_Impact N'S', N'D', N'a', N'x';")] == [
        (1, "S.D.a.x > S.D.b.x", "Delta; Full"),
        (2, "S.D.a.x > S.D.b.x > S.D.c.x", "Delta; Full; Next"),
    ]
    assert server.rows("EXEC dbo.Get_Data_Origin N'S', N'D', N'a', @MaxDepth = 1;") == [
        ("S.D.a.x", "S", "D", "", "c", "x", 1, "S.D.a.x > S.D.c.x", "Back")
    ]


def test_a_writer_can_record_lineage_and_a_reader_cannot(server):
    for role in ("reader", "writer"):
        server.run(f"CREATE USER {role} WITHOUT LOGIN; ALTER ROLE lineage_{role} ADD MEMBER {role};")
    server.run("EXECUTE AS USER = 'writer';")
    server.run(CREATE, "a", "x", "b", "x", "P")
    server.run("REVERT; EXECUTE AS USER = 'reader';")
    assert server.rows(PAIRS) == [("x", "x")]
    with pytest.raises(StoreError, match="lineage_writer"):
        server.run(CREATE, "a", "y", "b", "y", "P")
