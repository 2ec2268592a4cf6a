"""The project's files, and what a second export does to them."""

import itertools
import json
import re
import shutil
from pathlib import Path

import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.writers.pbip import folder as project_folder
from mssql_lineage.writers.pbip.model import m_text
from tests.helpers import flow, name, put
from tests.pbip.helpers import contents, rows

EXPORT = ("export", "--format", "pbip", "--output", "out")
PAGES = Path("out/Lineage.Report/definition/pages")
MODEL = Path("out/Lineage.SemanticModel/definition")


@pytest.fixture
def exported(example):
    assert (
        example(*EXPORT).err == f"Open {Path('out/Lineage.pbip')} in Power BI Desktop, and choose Refresh.\n"
    )
    return example


def _fields():
    return {
        (kind.title(), file.stem, field)
        for file in MODEL.glob("tables/*.tmdl")
        for kind, field in re.findall(r"(?m)^\t(column|measure) '(.*?)'", file.read_text())
    }


def test_every_field_of_a_visual_a_measure_or_a_relationship_is_in_the_model(exported):
    shown = {
        each
        for file in PAGES.rglob("visual.json")
        for each in re.findall(
            r'"field":{"(\w+)":.*?"Entity":"(.*?)"}},"Property":"(.*?)"',
            json.dumps(json.loads(file.read_text()), separators=",:"),
        )
    }
    assert (
        {("Column", "Objects", part) for part in ("System", "Database", "Table", "Column")}
        < shown
        <= _fields()
    )
    text = "".join(file.read_text() for file in MODEL.rglob("*.tmdl"))
    named = re.findall(r"'(\w+)'\[(.*?)]", text) + re.findall(r"(?:from|to)Column: (\w+)\.'?([\w ]+)", text)
    assert len(named) > 12
    assert {("Column", *each) for each in named} <= _fields()


def test_visuals_are_built_in_and_lie_apart_on_their_page(exported):
    for page in json.loads((PAGES / "pages.json").read_text())["pageOrder"]:
        visuals = [json.loads(file.read_text()) for file in (PAGES / page).rglob("visual.json")]
        assert {each["visual"]["visualType"] for each in visuals} <= {
            "textbox",
            "slicer",
            "tableEx",
            "clusteredBarChart",
        }
        boxes = [
            (p["x"], p["y"], p["x"] + p["width"], p["y"] + p["height"])
            for p in (v["position"] for v in visuals)
        ]
        assert max(box[2] for box in boxes) <= 1280 and max(box[3] for box in boxes) <= 720
        for a, b in itertools.combinations(boxes, 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_names_stay_text_and_only_in_the_data(store, folder):
    odd = ["=1+1", "'quoted", 'a,"b"\nc', "#(lf)", "@x", "Größe 表", "007"]
    put(store, "feed", *(Flow(Name(*[text] * 5), name("b.x"), text) for text in odd))
    Lineage(store.location).export("out", "pbip")
    assert {row["Column"] for row in rows("out", "Objects")} == {*odd, "x"}
    assert {row["Process"] for row in rows("out", "Flows")} == set(odd)
    files = contents(folder / "out")
    assert not re.search(rb',"?[=@]', files["data/Objects.csv"])
    assert {path for path, content in files.items() if b"quoted" in content} == {
        "data/Objects.csv",
        "data/Flows.csv",
    }


def test_a_parameter_is_one_line_of_text():
    assert m_text('C:\\a "b" #(lf) #1\n\tx') == '"C:\\a ""b"" #(0023)(lf) #1#(000A)#(0009)x"'


def test_the_same_lineage_gives_the_same_bytes(store, folder):
    flows = [flow("a.x", "b.x"), flow("b", "c"), flow("c.x", "a.x")]
    put(store, "feed", *flows)
    Lineage(store.location).export("out", "pbip")
    first = contents(folder / "out")
    put(store, "feed", flow("z.x", "a.x"), force=True)
    Lineage(store.location).export("out", "pbip")
    assert contents(folder / "out") != first
    put(store, "feed", *reversed(flows), force=True)
    Lineage(store.location).export("out", "pbip")
    assert contents(folder / "out") == first


@pytest.mark.parametrize(
    ("edit", "part"),
    [
        (lambda: (PAGES / "upstream/page.json").write_text("{}"), "Lineage.Report"),
        (lambda: (PAGES / "mine.json").write_text("{}"), "Lineage.Report"),
        (lambda: shutil.rmtree(PAGES / "catalog"), "Lineage.Report"),
        (lambda: (MODEL / "expressions.tmdl").write_text("mine"), "Lineage.SemanticModel"),
    ],
)
def test_an_edited_part_is_left_whole_and_the_data_is_still_written(exported, edit, part):
    first = contents("out")
    edit()
    edited = contents(f"out/{part}")
    for _ in range(2):
        Path("out/data/Flows.csv").unlink()
        assert f"{part} was edited, so it is left as it is" in exported(*EXPORT).err
        assert contents(f"out/{part}") == edited
    shutil.rmtree(f"out/{part}")
    exported(*EXPORT)
    assert contents("out") == first


def test_desktops_cache_and_gits_line_ends_are_no_edits(exported):
    cache = MODEL.parent / ".pbi/cache.abf"
    cache.parent.mkdir()
    cache.write_text("rows")
    (MODEL / "model.tmdl").write_bytes((MODEL / "model.tmdl").read_bytes().replace(b"\n", b"\r\n"))
    assert Lineage().export("out", "pbip").kept == []
    assert cache.read_text() == "rows"


def test_a_run_that_was_stopped_is_finished_by_the_next(exported, monkeypatch):
    whole, real, calls = contents("out"), project_folder.replacing, itertools.count()
    shutil.rmtree("out")

    def failing(path):
        if next(calls) == 30:
            raise OSError("No space left")
        return real(path)

    monkeypatch.setattr(project_folder, "replacing", failing)
    with pytest.raises(OSError, match="No space"):
        Lineage().export("out", "pbip")
    assert Lineage().export("out", "pbip").kept == []
    assert contents("out") == whole


@pytest.mark.parametrize(
    ("path", "cause"),
    [("data/Flows.csv", "Flows.csv was edited"), (".lineage-export.json", "is damaged")],
)
def test_edited_data_or_a_damaged_record_stops_the_export(exported, path, cause):
    Path("out", path).write_text("mine")
    before = contents("out")
    result = exported(*EXPORT)
    assert result.code and cause in result.err
    assert contents("out") == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--format", "pbip", "--output", "mine"), "has files that `export` did not write"),
        (("--format", "pbip", "--output", "mine/Lineage.pbip"), "is a file"),
        (("--format", "pbip"), "Name one with --output"),
        (("--output", "mine/Lineage.pbip"), "Give --format pbip"),
    ],
)
def test_what_the_user_made_is_not_written_over(example, words, cause):
    Path("mine").mkdir()
    Path("mine/Lineage.pbip").write_text("mine")
    result = example("export", *words)
    assert result.code and cause in result.err
    assert contents("mine") == {"Lineage.pbip": b"mine"}


def test_our_readers_follow_the_project_from_its_files_to_its_visuals(exported):
    assert exported("load", "out", "--store", "again.db").code == 0
    again = Lineage("again.db")
    assert [feed.problems for feed in again.feeds()] == [[]]
    pages = {row.name.table for row in again.impact("[Upstream.csv].Steps") if row.name.schema == "report"}
    assert pages == {"Upstream"}
