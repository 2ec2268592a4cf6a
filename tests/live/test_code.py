from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql import live_code
from mssql_lineage.server.connection import Server
from mssql_lineage.server.url import parse
from tests.code_inputs.inputs import SHOP
from tests.helpers import short


def test_a_database_gives_the_flows_of_its_code_under_present_names(location):
    with Server(parse(location)) as server:
        for batch in SHOP.read_text(encoding="utf-8").split("\nGO\n"):
            server.run(batch)
        server.run("EXEC sp_rename N'dbo.Big', N'Renamed';")
        server.run("CREATE PROCEDURE dbo.Secret WITH ENCRYPTION AS DELETE dbo.Audit;")
    reading = live_code.prepare_server(location, ReadOptions(system="S"))()
    found = {(short(each.source), short(each.target)) for each in reading.flows}
    assert found >= {
        ("Sale.Total", "Odd]Name.Amount"),
        ("Sale.Id", "Renamed.SaleId"),
        ("Sale.Price", "Sale.Total"),
        ("Sale.Qty", "Audit.Qty"),
    }
    assert [p.file.split("/")[1] for p in reading.problems if "encrypted" in p.cause] == ["dbo.Secret"]
