import pytest

from mssql_lineage.readers import live_code
from mssql_lineage.server import capture
from mssql_lineage.server import capture_statements as sql
from tests.runtime.events import FakeServer


@pytest.fixture
def server(monkeypatch):
    """Stands in for every connection: an Enterprise server with the database DW, and no code."""
    fake = FakeServer(
        {
            sql.EDITION: [(3, "DW")],
            sql.DATABASE_NAME: lambda name: [
                (own,) for own in ("DW", "O'Hare") if own.lower() == name.lower()
            ],
            sql.MODULE_NAME: [(None, None, None)],
            live_code.ACCESS: [("DW", 1)],
        }
    )
    monkeypatch.setattr(capture, "Server", fake)
    monkeypatch.setattr(live_code, "Server", fake)
    return fake
