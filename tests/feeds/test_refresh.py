import inspect
import json
import re
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from mssql_lineage import Flow, Lineage, LineageError, Name
from mssql_lineage.base.resources import resource
from mssql_lineage.config.settings import read_config, with_secrets
from mssql_lineage.questions import check
from tests.helpers import EXAMPLE, flow, short, write_mapping


@pytest.fixture
def settings(folder):
    return lambda text: (folder / "lineage.toml").write_text(text, encoding="utf-8")


@pytest.fixture
def two_feeds(folder, settings):
    write_mapping(folder / "a.csv", [flow("a.x", "b.x")])
    write_mapping(folder / "b.csv", [flow("b.x", "c.x")])
    settings('[feeds.first]\npath = "a.csv"\n[feeds.second]\npath = "b.csv"')


def test_init_writes_a_file_whose_examples_are_valid_and_never_replaces_one(run, folder, settings):
    assert run("init").code == 0
    text = (folder / "lineage.toml").read_text(encoding="utf-8")
    assert not read_config().feeds
    settings(re.sub(r"(?m)^# (?=\[|\w+ = )", "", text))
    config = read_config()
    assert {"mappings", "etl"} <= set(config.feeds)
    assert config.aliases("tcp:SQL01.corp,1433") == "Finance"
    assert run("init").code == 1
    assert read_config().feeds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('stor = "x"', "Did you mean 'store'"),
        ('[feeds.a]\npth = "x"', "[feeds.a]: Unknown key 'pth'. Did you mean 'path'"),
        ('[pictures.a]\nfocsu = "x"', "Did you mean 'focus'"),
        ('[feeds]\npath = "x"', "must be a table"),
        ('[[feeds]]\npath = "x"', "feeds must be a table"),
        ("[feeds.a]\npath = 1", "path must be text"),
        ('[feeds.a]\npath = "c:\\temp"', "single quotes"),
        ('[feeds.a]\npath = "c:\\Users"', "single quotes"),
        ('[feeds.a]\nquery = "x"', "connection or sqlite"),
        ('[feeds.a]\nquery = "x"\nconnection = "PWD=hunter2"', "environment"),
        ('[feeds.a]\npath = "x"\n[feeds.A]\npath = "y"', "differ by more than case"),
        ('[feeds.a]\npath = "x"\nheaders = {a = 1}', "a must be text"),
        ('[pictures."../x"]', "folder"),
        ('[aliases]\nA = ["x"]\nB = ["X:1433"]', "both A and B"),
        ("[aliases]\nA = 1", "write A ="),
        ("store = ", "lineage.toml: Invalid value"),
    ],
)
def test_a_mistake_in_the_settings_is_named(run, settings, text, message):
    settings(text)
    result = run("refresh")
    assert result.code == 1
    assert message in result.err
    assert "hunter2" not in result.err


@pytest.mark.parametrize(
    ("written", "filled"),
    [
        ("PWD=${S};A=1", "PWD={a;b}}};A=1"),
        ("PWD={${S}}", "PWD={a;b}}}"),
        ("${S}", "a;b}"),
        ("Server=${H},1433;UID=${H}", "Server=h,1433;UID=h"),
    ],
)
def test_secrets_come_from_the_environment_and_stay_one_value(monkeypatch, written, filled):
    monkeypatch.setenv("S", "a;b}")
    monkeypatch.setenv("H", "h")
    assert with_secrets(written) == filled


def test_a_failed_feed_keeps_its_flows_while_the_others_load(run, folder, two_feeds):
    assert run("refresh").code == 0
    (folder / "a.csv").unlink()
    write_mapping(folder / "b.csv", [flow("b.x", "d.x")])
    result = run("refresh")
    assert result.code == 1
    assert "'first' failed" in result.err
    assert [short(row.name) for row in Lineage().impact("a.x")] == ["b.x", "d.x"]
    first, second = json.loads(run("feeds", "--format", "json").out)
    assert (first["flows"], second["failure"]) == (1, "")
    assert "does not exist" in first["failure"]
    write_mapping(folder / "a.csv", [flow("a.x", "b.x")])
    assert run("refresh", "--feed", "FIRST").code == 0
    assert not Lineage().feeds()[0].failure


def test_a_missing_secret_fails_only_its_feed(run, settings):
    settings(
        f"[feeds.q]\nquery = 'x'\nconnection = 'PWD=${{NOT_SET_ANYWHERE}}'\n[feeds.e]\npath = '{EXAMPLE}'"
    )
    assert "NOT_SET_ANYWHERE is not set" in run("refresh").err
    assert re.search(r"e +38 +20\d\d.*\nq +0 +never", run("feeds").out)


def test_aliases_join_a_query_feed_to_a_file(run, folder, settings):
    write_mapping(folder / "a.csv", [flow("a.x", "b.x")])
    with closing(sqlite3.connect(folder / "etl.db")) as db:
        db.executescript("CREATE TABLE m (f, t); INSERT INTO m VALUES ('b', 'c')")
    settings(
        """[aliases]
        S = "sql01.corp:1433"
        [feeds.file]
        path = "a.csv"
        [feeds.etl]
        sqlite = "etl.db"
        query = "SELECT 'dbo' AS source_schema, f, 'dbo' AS target_schema, t FROM m"
        system = "SQL01.corp"
        database = "D"
        headers = { f = "source.table_name", t = "target.table_name" }"""
    )
    assert run("refresh").code == 0
    assert [short(row.name) for row in Lineage().impact("[sql01.corp].D.dbo.a.x")] == ["b.x", "c"]


def test_loading_a_configured_file_uses_its_feed(run, two_feeds):
    assert "feed 'first'" in run("load", "a.csv").err


def test_a_removed_feed_goes_and_can_come_back(run, two_feeds):
    run("refresh")
    assert "Did you mean 'first'" in run("remove-feed", "frist").err
    assert run("remove-feed", "first").code == 0
    assert [feed.name for feed in Lineage().feeds()] == ["second"]
    assert len(Lineage().flows()) == 1
    run("refresh")
    assert [feed.flows for feed in Lineage().feeds()] == [1, 1]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_filled_template_loads_back_unchanged(run, two_feeds, ending):
    run("refresh")
    assert run("template", "--feed", "first", "--output", f"t.{ending}").code == 0
    assert (
        "1 flow as feed 'first' into lineage.db: 0 added" in run("load", f"t.{ending}", "--feed", "first").err
    )
    assert "exists" in run("template", "--output", f"t.{ending}").err


def test_an_empty_template_needs_no_store(run, folder):
    assert run("template").out.startswith("source.server_name,")
    assert not list(folder.iterdir())


def test_a_named_picture_is_drawn_into_its_folder(example, folder, settings):
    settings('[pictures.ap]\nlevel = "table"\nfocus = "JDE.F0411"\ndepth = 1\nformat = "json"')
    assert example("render", "--picture", "ap").code == 0
    (file,) = (folder / "output" / "ap").glob("*.json")
    assert len(json.loads(file.read_bytes())["pages"][0]["boxes"]) == 2
    assert example("render", "--picture", "ap", "--level", "column").code == 1


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("S/D/dbo/Order Lines", "S/D/dbo/Order_Lines", True),
        ("S/D//Orders", "S/D/dbo/Orders", True),
        ("S/D//dbo.Orders", "S/D/dbo/Orders", True),
        ("sql01.corp:1433/D/dbo/T", "SQL01/D/dbo/T", True),
        ("S/D/dbo/Café", "S/D/dbo/Cafe", True),
        ("S/D/stg/Orders", "S/D/dbo/Orders", False),
        ("10.0.0.1/D/dbo/T", "10.0.0.2/D/dbo/T", False),
        ("S/D/dbo/T1", "S/D/dbo/T2", False),
        ("Finance/D/dbo/T", "sql01/D/dbo/T", False),
    ],
)
def test_lookalikes(first, second, alike):
    first, second, end = Name(*first.split("/")), Name(*second.split("/")), Name("X", "X", "", "End")
    assert bool(list(check.lookalikes([Flow(first, end), Flow(second, end)]))) == alike
    assert not list(check.lookalikes([Flow(first, second)]))


def test_a_chain_that_breaks_between_two_systems_is_a_lookalike():
    a, z = Name("X", "X", "", "A"), Name("X", "X", "", "Z")
    ends = [Name("Finance", "D", "dbo", "T"), Name("sql01", "D", "dbo", "T")]
    assert [each.names for each in check.lookalikes([Flow(a, ends[0]), Flow(ends[1], z)])] == [ends]


def test_cycles_are_found_once_each_however_long():
    ring = [flow(f"t{i}.x", f"t{(i + 1) % 3000}.x") for i in range(3000)]
    rest = [flow("a.x", "a.x"), flow("a.x", "t1.x"), flow("t1.x", "b.x"), flow("b.x", "a.x", kind="indirect")]
    assert [len(each.names) for each in check.cycles(rest + ring)] == [3000]


def test_check_reports_stale_feeds_and_gates_on_request(example, settings):
    assert example("check", "--exit-code").code == 0
    (feed,) = Lineage().feeds()
    (stale,) = check.stale_or_failed([feed], [], 7, feed.loaded + timedelta(9))
    assert "9 days ago" in stale.message
    settings('[feeds.new]\npath = "x"')
    assert example("check").code == 0
    result = example("check", "--exit-code")
    assert (result.code, "'new' was never loaded" in result.out) == (2, True)


def test_the_api_page_names_every_method_and_its_example_runs(folder, capsys):
    page = resource("docs", "api.md").read_text(encoding="utf-8")
    methods = [name for name, each in inspect.getmembers(Lineage) if callable(each) and name[0] != "_"]
    assert [name for name in methods if f"`{name}(" not in page] == []
    (folder / "mappings.csv").write_bytes(EXAMPLE.read_bytes())
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert len(capsys.readouterr().out.splitlines()) == 4
    with pytest.raises(LineageError):
        Lineage().impact("nothing")
