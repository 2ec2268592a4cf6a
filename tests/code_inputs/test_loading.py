"""Code through `load` and `refresh`, to flows."""

import csv
from pathlib import Path

import pytest

from mssql_lineage import Lineage
from mssql_lineage.readers import code
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql.live_code import scripts_of
from tests.code_inputs.inputs import NOT_TEXT, SHOP, dacpac, sdk, write
from tests.code_inputs.test_server_code import SNAPSHOT
from tests.helpers import short

pytestmark = pytest.mark.usefixtures("folder")

TABLES = "CREATE TABLE a (x int)\nCREATE TABLE b (y int)\n"
COPY = "CREATE PROC p AS\nINSERT b SELECT * FROM a"


def direct(flows=None):
    flows = Lineage().flows() if flows is None else flows
    return sorted(f"{short(f.source)} > {short(f.target)}" for f in flows if f.kind == "direct")


def test_a_folder_gives_flows_with_their_file_and_line_whatever_the_order(run):
    write({"dw/procs/p.sql": COPY, "dw/tables/t.sql": TABLES})
    assert "1 understood, 0 partly understood, 0 not understood" in run("load", "dw").err
    (found,) = Lineage().flows()
    assert (str(found.source), str(found.target)) == ("SQL Server.dw.dbo.a.x", "SQL Server.dw.dbo.b.y")
    assert found.evidence[:3] == ("code", "procs/p.sql", 2)


def test_an_unreadable_file_keeps_its_flows_and_a_deleted_one_loses_them(run):
    write({"dw/p.sql": COPY, "dw/t.sql": TABLES, "dw/v.sql": "CREATE VIEW v AS SELECT y FROM b"})
    run("load", "dw")
    write({"dw/p.sql": NOT_TEXT})
    Path("dw/v.sql").unlink()
    assert "p.sql: it is not text" in run("load", "dw").err
    assert direct() == ["a.x > b.y"]


def test_migrations_give_the_state_after_the_last(run):
    write({"m/V1__t.sql": TABLES, "m/V2__p.sql": COPY, "m/V3__v.sql": "CREATE VIEW v AS SELECT y FROM b"})
    write({"m/V10__drop.sql": "DROP VIEW v", "m/U2__p.sql": "DROP PROC p"})
    run("load", "m")
    assert direct() == ["a.x > b.y"]


def test_a_project_reads_through_its_reference_and_loads_only_its_own_flows(run):
    item = '<ProjectReference Include="../s/Stage.sqlproj" DatabaseSqlCmdVariable="Src" />'
    write({"s/Stage.sqlproj": sdk(), "s/t.sql": TABLES, "s/p.sql": COPY})
    write({"dw/DW.sqlproj": sdk(item), "dw/v.sql": "CREATE VIEW v AS SELECT * FROM [$(Src)].dbo.a"})
    run("load", "dw/DW.sqlproj", "--system", "S")
    assert [(str(f.source), str(f.target)) for f in Lineage().flows()] == [
        ("S.Stage.dbo.a.x", "S.DW.dbo.v.x")
    ]


def test_a_dacpac_gives_the_flows_of_its_source():
    source, package = Lineage("source.db"), Lineage("package.db")
    assert source.load(SHOP, database="Shop").problems == package.load(dacpac("x.dacpac")).problems == []
    assert {"Sale.Total > Odd]Name.Amount", "Sale.Id > Big.SaleId"} <= set(direct(package.flows()))
    assert {f[:2] + f[3:4] for f in source.flows()} == {f[:2] + f[3:4] for f in package.flows()}


def test_the_rows_of_a_server_give_flows():
    view = ("dbo", "V", "CREATE VIEW Old AS SELECT [a b] FROM S", 0, None, None)
    reading = code.prepared(*scripts_of(SNAPSHOT._replace(modules=[view]), "S"), ReadOptions())()
    assert direct(reading.flows) == ["T]1.Id > T]1.Next", "T]1.a b > V.a b"]


def test_variables_come_from_the_flag_and_then_the_settings(run):
    write({"a.sql": "INSERT $(To) (y) SELECT x FROM $(From)"})
    write({"lineage.toml": "[feeds.a]\npath = 'a.sql'\nvariables = { To = 'b', From = 'no' }"})
    assert run("load", "a.sql", "--variable", "from=a", "--variable", "Other=c=d").code == 0
    assert direct() == ["a.x > b.y"]
    assert "NAME=VALUE" in run("load", "a.sql", "--variable", "a").err


@pytest.mark.parametrize("words", [["refresh"], ["refresh", "--feed", "etl"], ["load", "etl.sql"]])
def test_code_feeds_see_each_others_definitions(run, words):
    feeds = "".join(f"[feeds.{n}]\npath = '{n}.sql'\ndatabase = 'DW'\n" for n in ("etl", "tables"))
    write({"lineage.toml": feeds, "etl.sql": COPY, "tables.sql": TABLES})
    assert run(*words).code == 0
    assert direct() == ["a.x > b.y"]
    Path("tables.sql").unlink()
    assert "without the definitions of the feed 'tables'" in run(*words).err


def test_coverage_lists_each_statement_and_impact_warns_of_the_unread_one(run):
    write({"dw/=t.sql": f"{TABLES}INSERT b SELECT x FROM a;\nUPDATE b SET y = = FROM WHERE;"})
    assert "=t.sql, line 4" in run("load", "dw", "--coverage", "out/c.csv").err
    assert list(csv.reader(Path("out/c.csv").read_text(encoding="utf-8").splitlines())) == [
        ["status", "statement", "process", "file", "line"],
        ["understood", "INSERT", "'=t.sql", "'=t.sql", "3"],
        ["not understood", "UPDATE", "'=t.sql", "'=t.sql", "4"],
    ]
    assert "b: in dw, =t.sql, line 4" in run("impact", "a.x").err


@pytest.mark.parametrize("file", ["a.sql", "lineage.db", "m.csv"])
def test_coverage_never_replaces_the_input_or_the_store(run, file):
    write({"m.csv": "kept"})
    assert "a .csv file of its own" in run("load", "m.csv", "--coverage", file).err
    assert Path("m.csv").read_text(encoding="utf-8") == "kept"


def test_an_included_file_gives_flows_for_each_value_and_moves_its_includer(run):
    main = ":setvar T b\n:r copy.sql\n:setvar T c\n:r copy.sql\n:r move.sql\nINSERT d (y) SELECT x FROM a"
    write({"dw/main.sql": main, "dw/copy.sql": "INSERT $(T) (y) SELECT x FROM a"})
    write({"dw/move.sql": ":connect Far\nUSE There"})
    run("load", "dw", "--system", "S", "--database", "D")
    assert sorted((str(f.target), *f.evidence[1:3]) for f in Lineage().flows()) == [
        ("Far.There.dbo.d.y", "main.sql", 6),
        ("S.D.dbo.b.y", "copy.sql", 1),
        ("S.D.dbo.c.y", "copy.sql", 1),
    ]


@pytest.mark.parametrize("order", [("s", "dw"), ("dw", "s")])
def test_a_project_that_is_both_a_feed_and_a_reference_keeps_its_flows(order):
    item = '<ProjectReference Include="../s/Stage.sqlproj" DatabaseSqlCmdVariable="Src" />'
    write({"s/Stage.sqlproj": sdk(), "s/t.sql": f"{TABLES}CREATE TABLE c (x int, y AS x)", "s/p.sql": COPY})
    write({"dw/DW.sqlproj": sdk(item), "dw/v.sql": "CREATE VIEW v AS SELECT * FROM [$(Src)].dbo.a"})
    write({"lineage.toml": "".join(f"[feeds.{name}]\npath = '{name}'\n" for name in order)})
    assert {each.feed: (each.flows, each.problems) for each in Lineage().refresh().loaded} == {
        "s": (2, []),
        "dw": (1, []),
    }


def test_a_project_that_can_no_longer_be_read_keeps_its_flows(run):
    write({"all/s/Stage.sqlproj": sdk(), "all/s/t.sql": TABLES, "all/s/p.sql": COPY})
    run("load", "all")
    write({"all/s/Stage.sqlproj": "<<<<<<< HEAD"})
    assert "s/Stage.sqlproj: it is not the XML" in run("load", "all").err
    assert direct() == ["a.x > b.y"]
