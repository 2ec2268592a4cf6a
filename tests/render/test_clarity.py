"""What keeps a large picture readable: the map, hubs, junctions, fans, groups, exclusion and slides."""

from itertools import pairwise
from pathlib import Path

import pytest
from PIL import Image

from mssql_lineage import Lineage
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from tests.helpers import flow
from tests.render.drawn import assert_legible, draw, geometry, pages_of, pairs_on

STAMPED = [flow(f"s{n}.{c}", f"t{n}.{c}") for n in range(12) for c in "xy"]
STAMPED += [flow("audit.id", f"t{n}.id") for n in range(12)]
FAN = [flow("hub.x", f"t{n}.x") for n in range(28)]


def of(schema, table):
    return Name("S", "D", schema, table, "x")


def stages(*names, tables=50):
    """Each stage is a schema, and the start of its tables' names."""
    steps = list(pairwise(names))
    return [Flow(of(a, f"{p}{n}"), of(b, f"{q}{n}"), "P") for (a, p), (b, q) in steps for n in range(tables)]


WAREHOUSE = stages(("src", "t"), ("dw", "stg_"), ("dw", "D_"), ("mart", "t"))


def table_pages(flows, folder, **options):
    pages = geometry(flows, folder, ["table"], **options)["table"]
    assert_legible(pages)
    return pages


def lines(page):
    return sorted((edge["source"], edge["target"]) for edge in page["edges"])


def test_a_hub_is_a_note_unless_all_lines_are_asked_for(tmp_path):
    (noted,), (wired,) = (table_pages(STAMPED, tmp_path, all_lines=each) for each in (False, True))
    assert (len(noted["edges"]), len(wired["edges"])) == (12, 24)
    assert pairs_on([noted]) == lines(wired)


def test_a_hub_that_is_a_table_s_main_source_stays_wired(tmp_path):
    (page,) = table_pages([*STAMPED, *(flow(f"audit.{c}", f"t0.{c}") for c in "abc")], tmp_path)
    assert [pair for pair in lines(page) if "audit" in pair[0]] == [("S.D.dbo.audit", "S.D.dbo.t0")]


def test_a_process_is_labelled_once_and_its_target_keeps_its_height(tmp_path):
    (page,) = table_pages([flow(f"s{n}.x", "t.x", "PQ"[n % 2]) for n in range(10)], tmp_path)
    assert sorted(label["text"] for label in page["labels"]) == ["P", "Q"]
    assert len({box["height"] for box in page["boxes"]}) == 1
    assert len({tuple(edge["points"][-1]) for edge in page["edges"]}) == 2


def test_a_wide_fan_wraps_into_columns_along_one_trunk(tmp_path):
    (page,) = table_pages(FAN, tmp_path)
    assert len({box["x"] for box in page["boxes"]}) == 4 and page["width"] > page["height"]
    assert len({tuple(edge["points"][0]) for edge in page["edges"]}) == 1


def test_the_map_names_a_cube_once(tmp_path):
    cube = [
        Flow(of("mart", f"t{n}"), Name("Analysis Services", "Cube", "", f"m{n}", "x"), "P") for n in range(5)
    ]
    front = table_pages([*WAREHOUSE, *cube], tmp_path)[0]
    assert [each["name"] for each in front["containers"]] == ["S.D"]
    assert "Cube" in [box["name"] for box in front["boxes"]]


def test_each_kind_of_box_is_told_apart(tmp_path):
    chain = [
        Name("file", "C:", "in", "a.csv"),
        of("dbo", "t"),
        of("dbo", "v"),
        Name("Power BI", "Sales", "", "t", "x"),
        Name("Power BI", "Sales", "report", "Page", "x"),
    ]
    (page,) = table_pages(
        [Flow(a, b, f"dbo.{b.table}" if b.table == "v" else "P") for a, b in pairwise(chain)], tmp_path
    )
    kinds = [box["kind"] for box in sorted(page["boxes"], key=lambda box: box["x"])]
    assert kinds == ["file", "table", "view", "model", "report"]


def test_the_map_shows_the_stages_by_schema_and_name_family(tmp_path):
    front, *pages = table_pages(WAREHOUSE, tmp_path)
    assert lines(front) == [("dw.D_*", "mart"), ("dw.stg_*", "dw.D_*"), ("src", "dw.stg_*")]
    assert front["width"] <= 1920 and front["height"] <= 1080
    assert len(pairs_on(page for page in pages if page["kind"] == "page")) == 150


def test_a_map_of_many_schemas_has_sixteen_boxes_at_most(tmp_path):
    flows = [Flow(of("src", f"t{s}x{n}"), of(f"s{s}", f"t{n}"), "P") for s in range(25) for n in range(6)]
    front = table_pages(flows, tmp_path)[0]
    assert 4 < len([box for box in front["boxes"] if box["name"] != "Contents"]) <= 16


def test_groups_shape_the_map_and_the_pages(tmp_path):
    front, *pages = table_pages(WAREHOUSE, tmp_path, groups=(("Core", ("DW.*",)),))
    assert lines(front) == [("Core", "mart"), ("src", "Core")]
    assert "TableDataFlow.Core.png" in [page["file"] for page in pages]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [("A", 2), ("dbo.[a b]", 2), ("d.a*", 1), ("c.y", 2), ("Lo?d", 2), ("etl.*", 2), ("(", 3), ("x.y", 3)],
)
def test_a_pattern_excludes_names_and_processes(tmp_path, pattern, left):
    flows = [flow("a.x", "z.x"), flow("a b.x", "z.x"), flow("c.y", "z.x", "etl.Load")]
    assert len(table_pages(flows, tmp_path, exclude=(pattern,))[0]["edges"]) == left


def test_what_is_excluded_is_counted(tmp_path):
    (file,) = draw(STAMPED, tmp_path, ["table"], format="svg", exclude=("audit",))
    assert "Left out: 12 flows, by excluding audit" in file.read_text(encoding="utf-8")


@pytest.mark.parametrize("level", ["table", "column", "schema", "process", "drill"])
def test_a_slide_is_one_page_of_1920_by_1080(tmp_path, level):
    (page,) = geometry(WAREHOUSE + FAN, tmp_path, [level], fit="slide")[level]
    assert_legible([page])
    assert (page["width"], page["height"]) == (1920, 1080)


def test_a_slide_folds_what_is_far_from_its_focus_and_counts_it(tmp_path):
    flows, hub = [flow("hub.x", f"t{n}.x") for n in range(300)], flow("hub", "t").source
    (png,), (svg,) = (
        draw(flows, tmp_path, ["table"], format=f, fit="slide", focus=hub) for f in ("png", "svg")
    )
    text = svg.read_text(encoding="utf-8")
    assert Image.open(png).size == (1920, 1080)
    shown = text.count('<g class="box')
    assert shown > 20 and f"Folded to fit: {301 - shown} more tables" in text


def test_the_schema_level_joins_the_tables_of_each_schema(tmp_path):
    (page,) = geometry(WAREHOUSE, tmp_path, ["schema"])["schema"]
    assert lines(page) == [("S.D.dw", "S.D.mart"), ("S.D.src", "S.D.dw")]


def test_the_process_level_shows_which_feeds_and_which_calls(folder):
    bodies = {"Fill": "INSERT b (x) SELECT x FROM a", "Copy": "INSERT c (x) SELECT x FROM b"}
    bodies |= {"Other": "INSERT c (y) SELECT y FROM b", "Run": "EXEC Fill", "Night": "EXEC Run"}
    Path("a.sql").write_text("\nGO\n".join(f"CREATE PROC {name} AS {body}" for name, body in bodies.items()))
    Lineage().load("a.sql")
    (page,) = pages_of(Lineage().render(Lineage().picture("process", format="json")))["process"]
    assert sorted((edge["source"], edge["target"], edge["kind"]) for edge in page["edges"]) == [
        ("dbo.Fill", "dbo.Copy", "direct"),
        ("dbo.Night", "dbo.Run", "indirect"),
        ("dbo.Run", "dbo.Fill", "indirect"),
    ]


def test_a_named_picture_takes_a_group_as_its_focus(example):
    settings = """[groups]\nPayables = ["JDE.F0411"]
        [pictures.p]\nlevel = "table"\nfocus = "payables"\nformat = "json"
        fit = "slide"\nexclude = ["EDW"]"""
    Path("lineage.toml").write_text(settings)
    (page,) = pages_of([Path(example("render", "--picture", "p").out.strip())])["table"]
    assert [box["name"] for box in page["boxes"] if box["focus"]] == ["Finance.JDE.F0411"]
    assert [name for pair in lines(page) for name in pair if "EDW" in name] == []


@pytest.mark.parametrize("text", ["[groups]\nA = []", "[groups]\nA = [1]", "[groups]\nA = 'x'\na = 'y'"])
def test_a_bad_group_is_refused(example, text):
    Path("lineage.toml").write_text(text)
    assert "[groups]" in example("render", "--all-levels").err


def test_a_near_tie_between_lines_leaves_the_most_of_them_straight(tmp_path):
    kept = [flow(f"a.c{n}", f"b.c{n}") for n in (0, 1, 2, 3, 7, 8, 9)]
    feeding = [flow(f"s.c{n}", f"a.c{n}") for n in range(10)]
    [page] = geometry(kept + feeding, tmp_path, ["column"])["column"]
    heights = [{y for _, y in edge["points"]} for edge in page["edges"] if ".b." in edge["target"]]
    assert sum(len(each) == 1 for each in heights) == 4
