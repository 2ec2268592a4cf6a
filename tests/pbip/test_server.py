"""The model's queries, run on the stand-in for SQL Server, against the files of the same lineage."""

import re
import sqlite3
from contextlib import closing

import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Problem
from mssql_lineage.stores import open_store
from mssql_lineage.writers.pbip import model, tables
from tests.helpers import flow, name, put
from tests.pbip.helpers import contents, rows, tangle
from tests.stores import stand_in
from tests.stores.conftest import new_server  # noqa: F401
from tests.tsql_check import findings

_REWRITES = [
    (r"(SET NOCOUNT|DROP TABLE|DECLARE) [^;]*;", ""),
    ("CREATE TABLE #", "CREATE TEMP TABLE #"),
    ("#", "temp_"),
    ("CROSS APPLY OPENJSON", ", json_each"),
]


def _run(db: sqlite3.Connection, script, variables):
    cursor = None
    for statement in stand_in._statements(script):
        if setting := re.fullmatch(r"SET @(\w+) = (.*)", statement):
            variables[setting[1]] = db.execute(f"SELECT {setting[2]}", variables).fetchone()[0]
        else:
            cursor = db.execute(stand_in._rewritten(statement), variables)
    return cursor


def served(path, table):
    script, variables = model.query(table), {}
    for pattern, replacement in _REWRITES:
        script = re.sub(pattern, replacement, script)
    with closing(stand_in._connect(path)) as db:
        db.create_function("CONCAT_WS", -1, lambda dot, *parts: dot.join(p for p in parts if p is not None))
        if loop := re.fullmatch(r"(?s)(.*)WHILE (.*)\nBEGIN(.*)\nEND;(.*)", script):
            before, condition, body, script = loop.groups()
            _run(db, before, variables)
            while db.execute(f"SELECT {condition}", variables).fetchone()[0]:
                _run(db, body, variables)
        cursor = _run(db, script, variables)
        assert tuple(column[0] for column in cursor.description) == tables.COLUMNS[table]
        return [dict(zip(tables.COLUMNS[table], map(str, row), strict=True)) for row in cursor]


def by_name(found):
    """The rows of each table, with names in place of their numbers."""
    names = {row["ID"]: row["Name"] for row in found["Objects"]}
    return {
        table: sorted(
            [names[cell] if key.endswith("ID") else cell for key, cell in row.items()] for row in each
        )
        for table, each in found.items()
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_views_give_the_rows_that_the_files_have(new_server, store, folder, seed):  # noqa: F811
    more = {
        "objects": [
            CatalogObject(name("a.q"), "column", "int", "=Q"),
            CatalogObject(Name("F", table="f"), "file"),
        ],
        "usages": [Usage(name("a"), "R", "read", "r.sql", certain=False), Usage(name("b.x"), "R", "filter")],
        "problems": [Problem("r.sql", "line 3", "Not parsed", "R")],
    }
    with open_store(new_server()) as server:
        for each in (server, store):
            put(each, "feed", flow("ended.x", "a.x"))
            put(each, "feed", *tangle(seed), force=True, **more)
    Lineage(store.location).export("out", "pbip")
    files = by_name({table: rows("out", table) for table in tables.COLUMNS})
    assert all(files.values())
    assert by_name({table: served(folder / "Lineage", table) for table in tables.COLUMNS}) == files


def test_the_views_cut_a_hub_as_the_files_do(new_server, store, folder, monkeypatch):  # noqa: F811
    for module in (tables, model):
        monkeypatch.setattr(module, "MAX_REACH_ROWS", 90)
    flows = [flow("in.x", "hub.x"), *(flow("hub.x", f"out{i}.x") for i in range(40))]
    with open_store(new_server()) as server:
        for each in (server, store):
            put(each, "feed", *flows)
    Lineage(store.location).export("out", "pbip")
    wanted = ("Objects", "Downstream")
    found = by_name({table: served(folder / "Lineage", table) for table in wanted})
    assert found == by_name({table: rows("out", table) for table in wanted})
    assert ["S.D.dbo.in.x", "S.D.dbo.in.x", "1", "8"] in found["Downstream"]


@pytest.mark.parametrize(
    ("location", "server"),
    [
        ("mssql://etl:Tr0ub4dor@stand-in:1500/Lineage?instance=DW", "stand-in\\DW,1500"),
        (
            "odbc:Driver=x;Server=tcp:stand-in,1500;Database=Lineage;UID=etl;PWD=Tr0ub4dor",
            "tcp:stand-in,1500",
        ),
    ],
)
def test_a_server_is_named_without_its_login(new_server, folder, location, server):  # noqa: F811
    with open_store(new_server()) as store:
        put(store, "feed", flow("a.x", "b.x"))
    Lineage(location).export("out", "pbip")
    files = contents(folder / "out")
    assert (
        f'expression Server = "{server}"'.encode()
        in files["Lineage.SemanticModel/definition/expressions.tmdl"]
    )
    assert not re.search(rb"Tr0ub4dor|\betl\b|\.csv", b"".join(files.values()))


@pytest.mark.parametrize(
    ("location", "as_of"), [("mssql://stand-in/Lineage", "2999-01-01"), ("odbc:DSN=x;Database=Lineage", "")]
)
def test_the_past_and_a_data_source_name_are_exported_as_files(new_server, folder, location, as_of):  # noqa: F811
    with open_store(new_server()) as store:
        put(store, "feed", flow("a.x", "b.x"))
    Lineage(location, as_of=as_of).export("out", "pbip")
    assert [row["Source"] for row in rows("out", "Flows")] == ["S.D.dbo.a.x"]


@pytest.mark.slow
def test_microsofts_parser_and_binder_accept_the_queries():
    scripts = {table: f"CREATE PROCEDURE dbo.Get{table} AS\n{model.query(table)}" for table in tables.COLUMNS}
    assert findings(scripts) == []
