import pytest

from mssql_lineage.stores.mssql import store
from tests.stores import stand_in


@pytest.fixture
def new_server(tmp_path, monkeypatch):
    """Makes an empty store on the stand-in, and gives its URL."""
    monkeypatch.setattr(store, "Server", lambda address: stand_in.StandIn(tmp_path / address.database))

    def new_server(database="Lineage"):
        stand_in.create(tmp_path / database)
        return f"mssql://stand-in/{database}"

    return new_server
