import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pyodbc
import pytest

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.resources import resource
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.readers.mappings import query
from mssql_lineage.readers.options import ReadOptions
from tests.tsql_check import findings

OPTIONS = ReadOptions(system="S", database="D")
SELECT = "SELECT a [Source Table], x source_column, b target_table, y target_column FROM m"
IMPORT = resource("examples", "import-graph-tables.sql").read_text()


def name(*parts):
    return Name("S", "D", "", *parts)


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "etl #1.db"
    with closing(sqlite3.connect(path)) as link:
        link.executescript(
            "CREATE TABLE m (a text, x text, b text, y integer);"
            "INSERT INTO m VALUES ('a', 'Größe 漢', 'b', 2024), ('a', NULL, 'c', NULL);"
        )
    return path


@pytest.fixture(params=["odbc", "sqlite"])
def read(request, database):
    if request.param == "sqlite":
        return lambda sql, options=OPTIONS: query.read_sqlite(database, sql, "etl", options).flows
    if "SQLite3" not in pyodbc.drivers():
        pytest.skip("Needs SQLite's ODBC driver (libsqliteodbc).")
    link = f"Driver=SQLite3;Database={database}"
    return lambda sql, options=OPTIONS: query.read_odbc(link, sql, "etl", options).flows


def test_a_query_gives_flows_with_nulls_and_numbers(read):
    assert read(SELECT) == [Flow(name("a", "Größe 漢"), name("b", "2024")), Flow(name("a"), name("c"))]
    assert read(f"{SELECT} WHERE 0") == []


def test_a_feed_can_map_its_own_headers(read):
    own = ReadOptions(
        system="S", database="D", headers={"Up": "source.table_name", "Down": "target.table_name"}
    )
    assert read("SELECT a up, b down FROM m LIMIT 1", own) == [Flow(name("a"), name("b"))]


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT a, b FROM m", "gave the columns a, b"),
        ("SELECT * FROM gone", "no such table: gone"),
        (SELECT.replace("target_column", "target_colum"), "no target.column_name"),
        (SELECT.replace(" b ", " NULL "), r"row 1: target.table_name is empty.*\netl, row 2"),
        (SELECT.replace(" b ", " x'00ff' "), "binary data"),
    ],
)
def test_a_wrong_query_names_its_feed_and_cause(read, sql, cause):
    with pytest.raises(BadInput, match=f"^etl.*{cause}"):
        read(sql)


def test_a_query_changes_nothing(read):
    with pytest.raises(BadInput, match=r"no result|readonly"):
        read("DELETE FROM m")
    assert len(read(SELECT)) == 2


def test_a_sqlite_feed_creates_no_file(database, tmp_path):
    with pytest.raises(BadInput, match="does not exist"):
        query.read_sqlite(tmp_path / "new.db", SELECT, "etl", OPTIONS)
    with pytest.raises(BadInput, match="authoriz"):
        query.read_sqlite(database, f"VACUUM INTO '{tmp_path / 'new.db'}'", "etl", OPTIONS)
    assert not (tmp_path / "new.db").exists()


def test_a_missing_driver_is_named_with_those_that_exist():
    with pytest.raises(BadInput, match=r"Nonesuch.*The ODBC drivers here are"):
        query.read_odbc("Driver=Nonesuch", SELECT, "etl", OPTIONS)


@pytest.mark.parametrize("password", ["hunter2", "{hun;ter}}2}", "hun;ter2"])
def test_a_password_that_a_driver_repeats_is_left_out(monkeypatch, password):
    def connect(text, **_):
        raise pyodbc.Error("28000", f"Refused {text}")

    monkeypatch.setattr(pyodbc, "connect", connect)
    with pytest.raises(BadInput, match="Refused UID=me") as caught:
        query.read_odbc(f"UID=me;PWD={password}", SELECT, "etl", OPTIONS)
    assert "hun" not in str(caught.value) and "ter" not in str(caught.value)


class Batch:
    """A cursor over a batch's results, as pyodbc gives them: a row count has no description."""

    def __init__(self, results):
        self.results = list(results)

    @property
    def description(self):
        return [(column,) for column in self.results[0][0]] if self.results[0] else None

    def __iter__(self):
        return iter(self.results[0][1:])

    def nextset(self):
        del self.results[0]
        if self.results and isinstance(self.results[0], Exception):
            raise self.results[0]
        return bool(self.results)


def test_a_batch_is_read_past_its_row_counts_and_to_its_end(monkeypatch):
    results = [None, [["step"], [1]], None, [["source_table", "target_table"], ["a", "b"]], None]
    link = SimpleNamespace(execute=lambda _: Batch(results), close=lambda: None)
    monkeypatch.setattr(pyodbc, "connect", lambda *_, **__: link)
    assert query.read_odbc("", "", "etl", OPTIONS).flows == [Flow(name("a"), name("b"))]
    results.append(pyodbc.Error("22012", "Divide by zero"))
    with pytest.raises(BadInput, match="Divide by zero"):
        query.read_odbc("", "", "etl", OPTIONS)


@pytest.mark.slow
def test_the_import_of_graph_tables_passes_the_tsql_check():
    found = findings({"right": IMPORT, "wrong": IMPORT.replace("df.ProcessName", "df.Nonesuch")})
    assert found and all("Nonesuch" in finding for finding in found)


def test_the_import_of_graph_tables_gives_flows_once_its_match_is_a_join(database):
    with closing(sqlite3.connect(database)) as link:
        link.executescript(
            "CREATE TABLE DataEntity (SystemName, DatabaseName, TableName, ColumnName);"
            "INSERT INTO DataEntity VALUES ('S', 'D', 'a', 'x'), ('S', 'D', 'b', NULL);"
            "CREATE TABLE DataFlowsTo AS SELECT 1 AS a, 2 AS b, 'P' AS ProcessName;"
        )
    sql = IMPORT.replace("dbo.", "").replace("N'", "'")
    sql = sql.replace("MATCH(src-(df)->trgt)", "src.rowid = df.a AND trgt.rowid = df.b")
    assert query.read_sqlite(database, sql, "old", ReadOptions()).flows == [
        Flow(name("a", "x"), name("b"), "P")
    ]
