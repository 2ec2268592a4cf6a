import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.base.errors import StoreError
from mssql_lineage.render.in_database import procedure_script
from mssql_lineage.server.connection import Server
from mssql_lineage.server.doctor import examine
from mssql_lineage.server.install import install
from mssql_lineage.server.url import parse
from mssql_lineage.stores import open_store
from tests.helpers import EXAMPLE
from tests.stores.contract import StoreContract


class TestMssqlStore(StoreContract):
    pass


def test_an_embedded_store_moves_to_the_server_and_survives_a_second_install(location, tmp_path):
    embedded, server = Lineage(tmp_path / "lineage.db"), Lineage(location)
    embedded.load(EXAMPLE)
    embedded.export(tmp_path / "all.csv")
    server.load(tmp_path / "all.csv")
    install(parse(location), procedure_script())
    assert server.flows() == embedded.flows()
    assert [row[:5] for row in server.impact("JDE.F0411")] == [
        row[:5] for row in embedded.impact("JDE.F0411")
    ]


def test_install_leaves_other_peoples_tables_alone(location):
    address = parse(location)
    with Server(address) as server:
        server.run("DROP TABLE dbo.LineageVersion;")
        with pytest.raises(StoreError, match="did not create"):
            install(address, procedure_script())
        assert server.rows("SELECT OBJECT_ID(N'dbo.LineageVersion');") == [(None,)]


def test_a_newer_format_is_refused(location):
    with Server(parse(location)) as server:
        server.run("UPDATE dbo.LineageVersion SET LineageFormat = 99;")
    with pytest.raises(StoreError, match="format 99"):
        open_store(location)


def test_the_doctor_finds_nothing_wrong_with_the_container(location, volume):
    assert [found for found in examine(parse(location), "/var/opt/mssql/images") if not found.passed] == []
