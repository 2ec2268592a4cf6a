"""The embedded store's upgrade from format 1."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from mssql_lineage import Lineage
from mssql_lineage.stores import open_store

RELEASED = Path(__file__).with_name("format-1.db")
KILLED = """
import sys
from mssql_lineage.stores import open_store
from mssql_lineage.stores.sqlite import store

def upgrade_and_wait(db, location, upgrade=store.upgrade):
    db.execute("PRAGMA cache_size = 1")
    upgrade(db, location)
    print("not yet committed", flush=True)
    input()

store.upgrade = upgrade_and_wait
open_store(sys.argv[1])
"""


@pytest.fixture
def path(folder):
    return shutil.copy(RELEASED, "lineage.db")


def contents(path):
    """Its format, and every row that format 1 has."""
    with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=rw", uri=True)) as db:
        tables = [
            db.execute(f"SELECT * FROM {table}").fetchall() for table in ("node", "flow", "publication")
        ]
        feeds = [row[:9] for row in db.execute("SELECT * FROM feed")]
        return db.execute("PRAGMA user_version").fetchone()[0], [feeds, *tables]


def test_every_row_stays_history_included(path):
    version, before = contents(path)
    open_store(path).close()
    assert version == 1 and any(flow[-1] for flow in before[2])
    assert contents(path) == (2, before)


def test_a_kill_during_the_upgrade_loses_nothing(path):
    before, command = contents(path), [sys.executable, "-c", KILLED, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as upgrade:
        assert upgrade.stdout.readline() == "not yet committed\n"
        upgrade.kill()
    assert contents(path) == before
    open_store(path).close()
    assert contents(path) == (2, before[1])


def test_a_store_that_may_only_be_read_answers_and_is_left_alone(path, monkeypatch):
    expected, connect = Lineage(shutil.copy(path, "copy.db")).flows(), sqlite3.connect

    def read_only(file, **options):
        """File modes do not bind the root user."""
        return connect(f"file:{file}?mode=ro", uri=True, **options) if file else connect(file, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert Lineage(path).flows() == expected
    assert Path(path).read_bytes() == RELEASED.read_bytes()


def test_code_that_has_only_flows_is_never_said_to_use_nothing(path, run):
    said = run("impact", "report.Margin.Margin").err
    assert "kept only flows. Load it again." in said and "nothing loaded uses it" not in said
