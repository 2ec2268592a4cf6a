import pytest

from mssql_lineage.readers.runtime import event_session
from mssql_lineage.readers.runtime import statements as sql
from mssql_lineage.readers.sql import live_code, live_queries
from tests.runtime.events import CREATE_SESSION, FakeServer


@pytest.fixture
def server(monkeypatch):
    """Stands in for every connection: an Enterprise server with the database DW, no code and no capture."""
    fake = FakeServer(
        {
            sql.EDITION: [(3, "DW")],
            sql.DATABASE_NAME: lambda name: [
                (own,) for own in ("DW", "O'Hare") if own.lower() == name.lower()
            ],
            sql.MODULE_NAME: [(None, None, None)],
            live_queries.ACCESS: [("DW", 1)],
            **dict.fromkeys((*sql.DEFINED, *sql.TARGET, *sql.DROPPED), ()),
            **dict.fromkeys((CREATE_SESSION, *sql.START, *sql.DROP), ()),
            **dict.fromkeys((*live_queries.LISTS, *live_queries.JOB_LISTS), ()),
        }
    )
    monkeypatch.setattr(event_session, "Server", fake)
    monkeypatch.setattr(live_code, "Server", fake)
    return fake
