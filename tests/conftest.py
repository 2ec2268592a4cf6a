import os

import pytest
from hypothesis import settings

from mssql_lineage.cli import main
from mssql_lineage.stores import open_store
from tests.helpers import EXAMPLE, Result

pytest.register_assert_rewrite("tests.stores.contract")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
# A test of the cache turns it on, in a folder of its own.
os.environ["LINEAGE_NO_CACHE"] = "1"
_SLOW_FOLDERS = ("live", "render", "setup", "site")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name in _SLOW_FOLDERS:
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder, with no store set."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LINEAGE_STORE", raising=False)
    return tmp_path


@pytest.fixture
def run(folder, capfd):
    """Run a task as the installed command does."""

    def run(*words):
        code = 0
        try:
            main(["mssql-lineage", *map(str, words)])
        except SystemExit as stop:
            code = stop.code
        return Result(code, *capfd.readouterr())

    return run


@pytest.fixture
def example(run):
    """`run`, with the example loaded."""
    assert run("load", EXAMPLE).code == 0
    return run


@pytest.fixture
def store(tmp_path):
    with open_store(str(tmp_path / "store.db"), create=True) as opened:
        yield opened
