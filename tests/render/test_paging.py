"""A level that does not fit becomes an overview and pages."""

import random
from xml.etree import ElementTree

import pytest
from PIL import Image

from benchmarks import estate
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.render import local
from tests.helpers import flow
from tests.render.drawn import assert_legible, draw, geometry, job, pages_of, pairs_on, read_flows
from tests.render.test_geometry import random_flows

PARTS = {"system": 1, "database": 2, "table": 4, "column": 5}
WIDE = [flow(f"wide.c{n}", f"copy.c{n}") for n in range(1000)]
DIMENSION = [flow("dim.key", f"fact{n}.key", f"Load {n}") for n in range(500)]
GATHERED = [flow(f"part{n}.key", "all.key") for n in range(300)]
RENAMED = [flow(f"wide.c{n}", f"copy.c{n * 373 % 1000}") for n in range(1000)]
CHAIN = [flow(f"t{n}.x", f"t{n + 1}.x") for n in range(100)]
SHAPES = {"wide": WIDE, "renamed": RENAMED, "dimension": DIMENSION, "gathered": GATHERED, "chain": CHAIN}


def assert_paged_well(pages, flows, level, max_side):
    assert_legible(pages)
    assert max(max(page["width"], page["height"]) for page in pages) <= max_side
    by_file = {page["file"]: page for page in pages}
    assert len({file.lower() for file in by_file}) == len(pages)
    assert pages[0]["file"] == f"{level.title()}DataFlow.png"
    assert pages[0]["kind"] == ("whole" if len(pages) == 1 else "overview")

    content = [page for page in pages if page["kind"] != "overview"]
    pairs = {tuple(str(Name(*end[: PARTS[level]])) for end in each[:2]) for each in flows}
    assert pairs_on(content) == sorted(pair for pair in pairs if level == "column" or pair[0] != pair[1])
    for stub in (box for page in pages for box in page["boxes"] if box["stub"]):
        assert stub["name"] in {box["name"] for box in by_file[stub["page"]]["boxes"] if not box["stub"]}
    assert listed_from(pages[0], by_file) == set(by_file)


def listed_from(overview, by_file):
    """The files that a reader can reach through overviews alone."""
    reached, waiting = set(), [overview["file"]]
    while waiting:
        page = by_file[waiting.pop()]
        reached.add(page["file"])
        if page["kind"] == "overview":
            waiting += {each["page"] for box in page["boxes"] for each in (box, *box["rows"])} - reached
    return reached


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return read_flows(estate.write(tmp_path_factory.mktemp("estate") / "estate.csv", 200, 1))


def test_a_warehouse_is_cut_along_its_subject_areas(tmp_path, warehouse):
    levels = geometry(warehouse, tmp_path, ["table", "column"], max_side=2500)
    for level, pages in levels.items():
        assert_paged_well(pages, warehouse, level, 2500)
        areas = {box["name"] for box in pages[1]["boxes"]}
        assert areas == {each.target.schema for each in warehouse if each.target.database == "Staging"}


@pytest.mark.parametrize("max_side", [1000, 4000])
@pytest.mark.parametrize("shape", SHAPES)
def test_extreme_shapes_are_paged(tmp_path, shape, max_side):
    flows = SHAPES[shape]
    levels = geometry(flows, tmp_path, ["table", "column"], max_side=max_side)
    assert len(levels["column"]) > 1
    for level, pages in levels.items():
        assert_paged_well(pages, flows, level, max_side)


def test_random_graphs_with_odd_names_are_paged_at_every_level(tmp_path):
    cases = [random_flows(seed) for seed in range(20)]
    options = {"format": "json", "indirect": True, "max_side": 1000}
    jobs = [job(flows, tmp_path / str(n), **options) for n, flows in enumerate(cases)]
    for flows, files in zip(cases, local.draw_many(jobs), strict=True):
        for level, pages in pages_of(files).items():
            assert_paged_well(pages, flows, level, 1000)


def test_an_overview_that_does_not_fit_is_paged_too(tmp_path):
    def table(area, number):
        return Name(f"System {area}", f"Base{area}", "dbo", f"t{number}", "x")

    flows = [Flow(table(area, 0), table(area, n), "P") for area in range(120) for n in range(1, 7)]
    levels = geometry(flows, tmp_path, ["system", "database", "table"], max_side=1000)
    assert sum(page["kind"] == "overview" for page in levels["table"]) > 2
    for level, pages in levels.items():
        assert len(pages) > 1
        assert_paged_well(pages, flows, level, 1000)


def test_a_new_table_leaves_the_pages_of_other_areas_and_the_name_of_its_own(tmp_path, warehouse):
    def tables_by_page(flows):
        pages = geometry(flows, tmp_path, ["column"])["column"][1:]
        return {page["file"]: [box["name"] for box in page["boxes"]] for page in pages}

    staged = next(each.target for each in warehouse if each.target[1:3] == ("Staging", "Sales"))
    new = Flow(staged, staged._replace(table="AAA new"), "P")
    before, after = tables_by_page(warehouse), tables_by_page([*warehouse, new])
    changed = {file for file in before | after if before.get(file) != after.get(file)}
    assert {file.split(".")[1] for file in changed} == {"Sales"}
    assert "ColumnDataFlow.Sales.png" in before.keys() & after.keys()


def test_the_order_of_loading_does_not_change_a_page(tmp_path, warehouse):
    orders = [warehouse, random.Random(1).sample(warehouse, len(warehouse))]
    jobs = [job(flows, tmp_path / str(n), ["column"], format="svg") for n, flows in enumerate(orders)]
    first, second = ({file.name: file.read_bytes() for file in files} for files in local.draw_many(jobs))
    assert len(first) > 4 and first == second


def test_json_describes_the_png_files(tmp_path):
    pages = geometry(CHAIN[:12], tmp_path, ["table"], max_side=1000)["table"]
    files = draw(CHAIN[:12], tmp_path, ["table"], max_side=1000)
    described = [(page["file"], (page["width"], page["height"])) for page in pages]
    assert len(files) > 2 and [(file.name, Image.open(file).size) for file in files] == described


def test_a_stub_in_svg_names_its_table_and_leads_to_its_page(tmp_path):
    files = draw(CHAIN[:12], tmp_path, ["table"], format="svg", max_side=1000)
    trees = {file.name: ElementTree.parse(file) for file in files}
    stubs = [stub for tree in trees.values() for stub in tree.iterfind(".//*[@class='box stub']")]
    assert len(stubs) >= 2
    for stub in stubs:
        there = trees[stub.get("data-page")]
        assert there.find(f".//*[@class='box'][@data-name='{stub.get('data-name')}']") is not None
        texts = [text.text for text in stub.iterfind("{*}text")]
        assert texts[0] == stub.get("data-name").removeprefix("S.D.")
        assert texts[-1] == there.findtext("{*}title").replace("Table data flow:", "›")
    listed = {each.get("data-page") for each in trees[files[0].name].iterfind(".//*[@data-page]")}
    assert listed == {file.name for file in files[1:]}


def test_a_hub_that_nothing_feeds_counts_the_boxes_that_only_name_it(tmp_path):
    flows = [*CHAIN[:40], flow("dates.x", "t0.x"), *(flow("dates.y", f"t{n}.y") for n in range(1, 14))]
    files = draw(flows, tmp_path, ["table"], format="svg", max_side=1000)
    found = ".//*[@data-name='S.D.dbo.dates']"
    (chip,) = (chip for file in files for chip in ElementTree.parse(file).iterfind(found))
    assert chip.findall("{*}text")[-1].text == "+13"


def test_unconnected_tables_are_not_spread_over_one_very_large_page(tmp_path):
    def copy(source, target):
        return flow(f"{source}_with_a_long_name.x", f"{target}_with_a_long_name.x", f"Load {target}")

    flows = [copy(f"a{n}", f"b{n}") for n in range(240)] + [copy(f"c{n}", f"c{n + 1}") for n in range(6)]
    pages = geometry(flows, tmp_path, ["table"])["table"]
    assert_paged_well(pages, flows, "table", 4000)
    assert max(page["width"] * page["height"] for page in pages) < 5e6


def test_a_gap_widens_where_many_lines_cross(tmp_path):
    def gap(target_of):
        flows = [flow(f"a{n}.x", f"b{target_of(n, k)}.x", "") for n in range(6) for k in range(6)]
        boxes = geometry(flows, tmp_path, ["table"])["table"][0]["boxes"]
        left = boxes[0]["x"] + boxes[0]["width"]
        return (max(box["x"] for box in boxes) - left) / boxes[0]["width"]

    assert gap(lambda n, k: k) > 2 * gap(lambda n, k: n)


def test_the_overview_says_where_each_page_of_a_wide_table_starts(tmp_path):
    flows = [flow(f"wide.c{n:03}", f"copy.c{n:03}") for n in range(100)]
    overview = draw(flows, tmp_path, ["column"], format="svg", max_side=1000)[0]
    assert ">1: dbo.copy (from c000) and 1 more<" in overview.read_text(encoding="utf-8")


def test_the_overview_of_a_lone_area_joins_its_pages(tmp_path):
    overview, *pages = geometry(CHAIN[:12], tmp_path, ["table"], max_side=1000)["table"]
    assert sorted(box["page"] for box in overview["boxes"]) == sorted(page["file"] for page in pages)
    assert len(overview["edges"]) >= len(pages) - 1


def test_a_database_that_only_feeds_is_on_the_map_and_needs_no_page(tmp_path):
    ends = [[Name("S", database, "dbo", f"t{n}", "x") for database in ("Shop", "Mart")] for n in range(30)]
    front, *pages = geometry([Flow(*pair, "P") for pair in ends], tmp_path, ["table"], max_side=1000)["table"]
    assert sorted(each["name"] for each in front["containers"]) == ["S.Mart", "S.Shop"]
    assert [(edge["source"], edge["target"]) for edge in front["edges"]] == [("S.Shop.dbo", "S.Mart.dbo")]
    assert {page["file"].split(".")[1] for page in pages} - {"_Contents"} == {"Mart"}


def test_a_long_name_wraps_between_its_words(tmp_path):
    (file,) = draw(
        [flow("a.x", "b.x", "MigrateStagedStockHoldingDataAgain")], tmp_path, ["table"], format="svg"
    )
    texts = [text.text for text in ElementTree.parse(file).iterfind(".//{*}text")]
    first = next(at for at, text in enumerate(texts) if text.startswith("Migrate"))
    assert (
        texts[first + 1][0].isupper()
        and texts[first] + texts[first + 1] == "MigrateStagedStockHoldingDataAgain"
    )
