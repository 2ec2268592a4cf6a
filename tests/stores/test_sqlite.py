import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from mssql_lineage.base.errors import StoreError
from mssql_lineage.stores import open_store
from mssql_lineage.stores.sqlite.format import INDEXES
from tests.helpers import current, flow, put
from tests.stores.contract import StoreContract


@pytest.fixture
def location(tmp_path):
    return str(tmp_path / "store.db")


class TestSqliteStore(StoreContract):
    pass


def execute(location, statement):
    with closing(sqlite3.connect(location)) as db:
        db.execute(statement)


def test_the_revision_changes_with_the_flows_or_their_spelling_and_not_otherwise(store):
    revisions = []
    for source in ("a.x", "a.x", "A.x", "a.y"):
        put(store, "f", flow(source, "b.x"))
        revisions.append(store.revision())
    assert revisions[0] == revisions[1] and len(set(revisions)) == 3


def test_a_load_big_enough_to_rebuild_the_indexes_keeps_them(store, location):
    put(store, "f", *(flow(f"a.c{i}", f"b.c{i}") for i in range(10_050)))
    with closing(sqlite3.connect(location)) as db:
        assert {name for (name,) in db.execute("SELECT name FROM sqlite_master")} >= set(INDEXES)
    assert len(current(store)) == 10_050


def test_a_newer_format_is_refused(store, location):
    execute(location, "PRAGMA user_version = 99")
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        open_store(location)


@pytest.mark.parametrize("content", [b"x", b"name,age\n" * 200, None])
def test_a_file_that_is_not_a_store_is_refused_and_left_alone(tmp_path, location, content):
    path = tmp_path / "store.db"
    if content:
        path.write_bytes(content)
    else:
        execute(location, "CREATE TABLE invoices (id)")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="not a lineage store"):
        open_store(location, create=True)
    assert path.read_bytes() == before


def test_a_question_creates_no_store(tmp_path, location):
    with pytest.raises(StoreError, match="is empty"):
        open_store(location)
    assert list(tmp_path.iterdir()) == []


def test_a_killed_load_loses_nothing(store, location, tmp_path):
    put(store, "f", flow("a.x", "b.x"))
    size = (tmp_path / "store.db").stat().st_size
    script = """
import datetime, sys
from mssql_lineage.model import Flow, Name
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores import open_store
store = open_store(sys.argv[1])
store._db.execute("PRAGMA cache_size = 5")
flows = [Flow(Name("S", "D", "", "c", str(i)), Name("S", "D", "", "d", str(i)), "P") for i in range(5000)]
with store.writing() as writer:
    writer.replace("f", "", Reading(flows), datetime.datetime.now(datetime.UTC))
    print("written", flush=True)
    input()
"""
    command = [sys.executable, "-c", script, location]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as load:
        assert load.stdout.readline() == "written\n"
        assert (tmp_path / "store.db").stat().st_size > size
        load.kill()
    with open_store(location) as again:
        assert current(again) == [flow("a.x", "b.x")]
