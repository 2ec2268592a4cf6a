"""Each reader's objects and usages."""

import pytest

from mssql_lineage import Lineage
from mssql_lineage.readers import code
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql.live_code import Snapshot, scripts_of
from tests.code_inputs.inputs import INT, SHOP, dacpac, write
from tests.helpers import HEADER, short
from tests.runtime.events import batch, ring
from tests.ssis.building import package, sql

pytestmark = pytest.mark.usefixtures("folder")


def described(objects):
    return {
        short(each.name): (each.kind, each.data_type, each.nullable, each.keys, each.description, each.tags)
        for each in objects
    }


def test_a_script_gives_types_keys_descriptions_and_tags():
    Lineage().load(SHOP, database="Shop")
    found = described(Lineage().objects())
    assert found["Buyer"] == ("table", "", None, (), "Those who've bought", ())
    assert found["Buyer.Id"] == ("column", "int", False, ("primary key",), "", ())
    assert found["Buyer.Email"][1:] == (
        "nvarchar(max)",
        True,
        (),
        "For receipts",
        ("Confidential", "Contact Info"),
    )
    assert (found["Buyer.Code"][3], found["Buyer.LastSale"][3]) == (("unique",), ("foreign key",))
    kinds = [
        found[each][0]
        for each in ("Big", "Copy", "Twice", "Sale_Audit", "Sales", "Ids", "Numbers", "OwnBuyers")
    ]
    assert kinds == ["view", "procedure", "function", "trigger", "synonym", "type", "sequence", "policy"]
    assert [short(each.name) for each in Lineage().objects(tag="contact*")] == ["Buyer.Email"]
    assert [short(each.name) for each in Lineage().objects("buyer.c*")] == ["Buyer.Code", "Buyer.Credit"]


def test_a_dacpac_gives_the_catalog_of_its_source():
    source, built = Lineage("source.db"), Lineage("built.db")
    source.load(SHOP, database="Shop")
    built.load(dacpac("x.dacpac"))
    expected = described(source.objects())
    # DacFx writes out a default precision, and the nullability that an alias type gives.
    expected["Buyer.Phone"] = ("column", "dbo.Phone", False, (), "", ())
    objects = [
        each._replace(data_type=each.data_type.replace("datetime2(7)", "datetime2"))
        for each in built.objects()
    ]
    assert described(objects) == expected
    # A dacpac's period is not written out.
    period = ("Since", "Until")
    uses = [
        {
            (each.name, each.use)
            for each in own.usages("SQL Server.Shop")
            if each.name.column not in ("", *period)
        }
        for own in (source, built)
    ]
    assert uses[0] == uses[1] != set()


def test_the_rows_of_a_server_give_a_catalog():
    snapshot = Snapshot(
        "DW",
        True,
        [],
        [
            ("dbo", "T", 0, "Id", False, False, 0, "", "", "int", 4, 10, 0, False),
            ("dbo", "T", 0, "Name", False, False, 0, "", "", "nvarchar", 100, 0, 0, True),
            ("dbo", "T", 0, "Boss", False, False, 0, "", *INT),
        ],
        [],
        indexes=[("dbo", "T", "PK", "PRIMARY KEY", None, "Id")],
        foreign_keys=[("dbo", "T", "FK", "dbo", "T", "Boss", "Id")],
        properties=[("dbo", "T", "Name", "MS_Description", "It's whole")],
        classifications=[("dbo", "T", "Name", "Confidential", "Name")],
    )
    reading = code.prepared(*scripts_of(snapshot, "S"), ReadOptions())()
    assert reading.problems == []
    assert described(each for each in reading.objects if each.name.column) == {
        "T.Id": ("column", "int", False, ("primary key",), "", ()),
        "T.Name": ("column", "nvarchar(50)", True, (), "It's whole", ("Confidential", "Name")),
        "T.Boss": ("column", "int", True, ("foreign key",), "", ()),
    }


def test_a_package_is_an_object_and_its_tasks_have_usages():
    write({"p/Load.dtsx": package(sql("Count", "SELECT COUNT(a) FROM src"))})
    Lineage().load("p")
    assert [each.name.table for each in Lineage().objects(kind="package")] == ["Load"]
    assert [(each.process, each.use) for each in Lineage().usages("src.a")] == [("Load / Count", "read")]


def test_a_query_that_was_seen_to_run_is_a_usage():
    write({"runs.xml": ring(batch("SELECT x FROM a"))})
    Lineage().load("runs.xml")
    (found,) = Lineage().usages("a.x")
    assert found.use == "read" and found.last_run


def test_a_mapping_s_row_is_its_line():
    write({"m.csv": f"{HEADER}\nS,D,dbo,a,x,S,D,dbo,b,x\n\nS,D,dbo,b,x,S,D,dbo,c,x\n"})
    Lineage().load("m.csv")
    assert [(each.use, each.file, each.line) for each in Lineage().usages("b.x")] == [
        ("write", "m.csv", 2),
        ("read", "m.csv", 4),
    ]
    assert [(short(each.name), each.line) for each in Lineage().objects(kind="table")] == [
        ("a", 2),
        ("b", 2),
        ("c", 4),
    ]


def test_definitions_with_no_flow_are_a_good_feed(run):
    write({"t.sql": "CREATE TABLE t (a int)"})
    assert run("load", "t.sql").code == run("check").code == 0
    assert "t.a" in run("objects").out
    assert "nothing loaded uses it" in run("impact", "t.a").err


def test_only_the_last_migration_s_code_uses_anything():
    create = "CREATE TABLE t (a int, b int)\nGO\nCREATE PROC p AS SELECT a FROM t"
    write({"m/V1__a.sql": create, "m/V2__b.sql": "ALTER PROC p AS SELECT b FROM t"})
    Lineage().load("m")
    assert (Lineage().usages("t.a"), [each.file for each in Lineage().usages("t.b")]) == ([], ["V2__b.sql"])


def test_a_file_that_cannot_be_read_keeps_its_usages():
    write({"dw/t.sql": "CREATE TABLE t (a int)", "dw/p.sql": "CREATE PROC p AS SELECT a FROM t"})
    Lineage().load("dw")
    write({"dw/p.sql": bytes(range(256)) * 3})
    Lineage().load("dw")
    assert [each.process for each in Lineage().usages("t.a")] == ["dbo.p"]
    assert [each.name.table for each in Lineage().objects(kind="procedure")] == ["p"]


def test_namesakes_in_two_feeds_are_two_processes_whichever_is_loaded_again():
    write({f"{own}.sql": "CREATE PROC etl.Fill AS INSERT b (x) SELECT x FROM a" for own in ("One", "Two")})
    for own in ("One", "Two", "One"):
        Lineage().load(f"{own}.sql", database=own)
    assert {(each.source.database, each.process) for each in Lineage().flows()} == {
        ("One", "One.etl.Fill"),
        ("Two", "Two.etl.Fill"),
    }
    assert [each.process for each in Lineage().usages("Two.dbo.a.x")] == ["Two.etl.Fill"]
