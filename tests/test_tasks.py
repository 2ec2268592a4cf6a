import csv
import io
import json
import re
import shutil

import pytest

from mssql_lineage import Lineage
from mssql_lineage.render import local
from tests.helpers import EXAMPLE, flow, write_mapping


def exported(run, *words):
    return json.loads(run("export", "--format", "json", *words).out)


def test_impact_of_the_julian_date(example):
    rows = json.loads(example("impact", "Finance.JDE.F0411.RPDIVJ", "--format", "json").out)
    assert [(row["depth"], row["name"]["database"], row["name"]["column"]) for row in rows] == [
        (1, "Staging", "RPDIVJ"),
        (2, "EDW", "Invoice Date - Gregorian"),
        (2, "EDW", "Invoice Date - Julian"),
        (3, "SSAS Accounts Payable Model", "Invoice Date"),
    ]
    assert rows[3]["processes"] == [
        "Load F0411",
        "Load Fact Accounts Payable",
        "Process SSAS Accounts Payable Model",
    ]
    assert [step["database"] for step in rows[3]["path"]][:3] == ["JDE", "Staging", "EDW"]


def test_origin_as_csv_stops_at_the_depth(example):
    rows = csv.DictReader(
        io.StringIO(example("origin", "EDW.Dim Employee.Tenure", "--depth", 1, "--format", "csv").out)
    )
    assert [(row["database"], row["column"]) for row in rows] == [("Staging", "HIREDT")]


def test_a_process_lists_its_columns(example):
    uses = json.loads(example("process", "load dim employee", "--format", "json").out)
    assert [use["access"] for use in uses] == ["reads"] * 3 + ["writes"] * 4
    assert len(json.loads(example("processes", "--format", "json").out)) == 5


def test_export_then_load_gives_the_same_flows(example):
    example("export", "--output", "all.csv")
    example("load", "all.csv", "--store", "other.db")
    assert exported(example, "--store", "other.db") == exported(example)
    assert len(exported(example)) == 38


@pytest.mark.slow
def test_demo_draws_four_pictures_and_leaves_the_users_store_alone(run, folder, monkeypatch):
    monkeypatch.setenv("LINEAGE_STORE", "mine.db")
    assert run("demo").code == 0
    for level in ("System", "Database", "Table", "Column"):
        assert (folder / "output" / f"{level}DataFlow.png").read_bytes().startswith(b"\x89PNG")
    assert not (folder / "mine.db").exists()
    reached = run("impact", "Shop.dbo.Product.UnitCost", "--store", "output/demo.db").out
    assert "Power BI.Takings.report.Overview.Profit by category" in reached


@pytest.mark.slow
def test_r_starts_only_when_the_store_or_a_picture_has_changed(example, folder, monkeypatch):
    starts, draw = [], local.draw
    monkeypatch.setattr(local, "draw", lambda *job: starts.append(1) or draw(*job))

    def starts_r():
        starts.clear()
        assert example("render", "--level", "system").out.strip().endswith("SystemDataFlow.png")
        return bool(starts)

    assert starts_r()
    example("load", EXAMPLE)
    assert not starts_r()
    (folder / "output" / "SystemDataFlow.png").unlink()
    assert starts_r()
    example("load", write_mapping(folder / "more.csv", [flow("a.x", "b.x")]))
    assert starts_r()


@pytest.mark.slow
def test_a_damaged_picture_is_mended_though_its_neighbours_are_taken_on_trust(example, folder):
    example("render", "--all-levels")
    damaged, neighbour = (folder / "output" / f"{level}DataFlow.png" for level in ("System", "Table"))
    whole, drawn_at = damaged.read_bytes(), neighbour.stat().st_mtime_ns
    damaged.write_bytes(bytes(len(whole)))
    example("render", "--all-levels")
    assert damaged.read_bytes() == whole and neighbour.stat().st_mtime_ns == drawn_at


@pytest.mark.slow
def test_a_focused_picture_has_its_own_file_and_only_its_own_path(example, folder):
    words = ["--focus", "Staging.EMP.HIREDT", "--direction", "down", "--depth", 1, "--format", "json"]
    (file,) = example("render", "--level", "column", *words).out.splitlines()
    assert not file.endswith("ColumnDataFlow.json")
    (page,) = json.loads((folder / file).read_text(encoding="utf-8"))["pages"]
    assert sorted(edge["target"].split(".")[-1] for edge in page["edges"]) == ["Hire Date", "Tenure"]


def test_two_files_of_one_name_are_two_feeds(run, folder):
    for team in ("hr", "sales", "hr"):
        run("load", write_mapping(folder / team / "map.csv", [flow(f"{team}.x", "b.x", "")]))
    assert [(each["source"]["table"], each["process"]) for each in exported(run)] == [
        ("hr", "map"),
        ("sales", "map.csv"),
    ]


def test_a_file_keeps_its_feed_when_the_project_folder_moves(run, folder):
    run("load", write_mapping(folder / "old" / "m.csv", [flow("a.x", "b.x")]), "--store", "old/l.db")
    shutil.move("old", "new")
    run("load", write_mapping(folder / "new" / "m.csv", [flow("a.y", "b.y")]), "--store", "new/l.db")
    assert [each["source"]["column"] for each in exported(run, "--store", "new/l.db")] == ["y"]


def test_a_broken_file_leaves_the_store_as_it_was(example, folder):
    before = (folder / "lineage.db").read_bytes()
    (folder / "bad.csv").write_text(EXAMPLE.read_text() + "Finance,JDE\n")
    result = example("load", "bad.csv", "--feed", "finance-hr")
    assert result.code == 1 and "bad.csv, line 40" in result.err
    assert (folder / "lineage.db").read_bytes() == before


def test_a_dry_run_creates_no_store(run, folder):
    assert "Would load 38 flows" in run("load", EXAMPLE, "--dry-run").err
    assert list(folder.iterdir()) == []


def test_the_store_is_the_flag_else_the_variable_else_the_setting(run, folder, monkeypatch):
    (folder / "lineage.toml").write_text('store = "set.db"')
    assert "set.db" in run("load", EXAMPLE).err
    monkeypatch.setenv("LINEAGE_STORE", "variable.db")
    assert "variable.db" in run("load", EXAMPLE).err
    assert "flag.db" in run("load", EXAMPLE, "--store", "flag.db").err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["impact", "x", "--store", "none.db"], "does not exist"),
        (["render", "--all-levels", "--store", "none.db"], "does not exist"),
        (["export", "--store", EXAMPLE], "not a lineage store"),
        (["export", "--output", "lineage.db"], "the store itself"),
        (["export", "--format", "pdf"], "Unknown format 'pdf'"),
        (["impact", "F0411.RPDIV"], "Did you mean"),
        (["impact", "Tenure", "--depth", "two"], "--depth must be"),
        (["render"], "--all-levels"),
        (["render", "--level", "row"], "Unknown level 'row'"),
        (["render", "--all-levels", "--process", "Load EPM"], "Load EMP"),
        pytest.param(
            ["render", "--all-levels", "--output", "lineage.db/in"], "lineage.db", marks=pytest.mark.slow
        ),
        (["render", "--all-levels", "--output", "picture.png"], "names the folder"),
        (["load", "none.csv"], "does not exist"),
        (["laod"], "Unknown task 'laod'"),
        (["load", "a.csv", "--sytem"], "`load` does not take '--sytem'. `load --help`"),
        (["origin", "Fact", "Accounts"], "Quote a name that has spaces"),
        (["remove-feed", "finance-hr", "--dry"], "has no dry run"),
        (["refresh"], "has no lineage.toml"),
    ],
)
def test_a_mistake_gets_one_message_and_a_failing_exit(example, words, message):
    result = example(*words)
    assert (result.code, result.out) == (1, "")
    assert message in result.err and "Traceback" not in result.err


@pytest.mark.parametrize("task", ["load", "impact", "remove-feed", "capture-start", "render"])
def test_help_may_follow_a_task(run, task):
    shown = run(task, "--help")
    assert shown == run(task, "-h") == run("--help", task)
    assert shown.code == 0 and re.search(r"--(store|file)=STRING +\w", shown.out)


def test_invoke_s_dry_flag_is_a_dry_run(run, folder):
    assert "Would load 38 flows" in run("load", EXAMPLE, "--dry").err
    assert not (folder / "lineage.db").exists()


def test_a_url_given_for_a_file_is_not_repeated(run):
    said = run("load", "mssql://me:hunter2@db/DW").err
    assert "A live database is a feed" in said and "hunter2" not in said


@pytest.mark.parametrize("words", [["export", "--output"], ["load", "a.sql", "--coverage"]])
def test_a_feed_s_file_is_never_written_over(run, folder, words):
    (folder / "a.sql").write_text("INSERT b (x) SELECT x FROM a")
    mapping = write_mapping(folder / "m.csv", [flow("a.x", "b.x")])
    before = mapping.read_bytes()
    run("load", mapping)
    assert "what the feed 'm' is loaded from" in run(*words, "m.csv").err
    assert mapping.read_bytes() == before
    assert [run(*words, "other.csv").code for _ in range(2)] == [0, 0]


def test_a_second_feed_of_one_file_and_a_sheet_in_a_folder_are_remarked_on(run, folder):
    (folder / "a.sql").write_text("INSERT b (x) SELECT x FROM a")
    run("load", write_mapping(folder / "m.csv", [flow("a.x", "b.x")]))
    assert "The feed 'm' is from m.csv too" in run("load", "m.csv", "--feed", "new").err
    assert "loaded one by one: 1 (m.csv)" in run("load", ".").err


def test_the_api_takes_its_own_names_and_one_level(example):
    lineage = Lineage()
    *_, last = lineage.impact("JDE.F0411.RPDIVJ")
    assert [row.name for row in lineage.origin(last.name)] == last.path[-2::-1]
    assert lineage.picture("table", focus=last.name).levels == ("table",)


def test_the_terminal_obeys_nothing_in_a_name(run, folder):
    run("load", write_mapping(folder / "m.csv", [flow("a.x", "b.[red]\x1b[2Jy")]))
    shown = run("impact", "a.x").out + run("impact", "b.[red]").err
    assert "\x1b" not in shown and "\\x1b[2Jy" in shown and "[red]" in shown
