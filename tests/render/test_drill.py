import itertools
import random
from xml.etree import ElementTree

import pytest
from shapely import LineString, Point, box

from benchmarks import estate
from benchmarks.legibility import measure
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.render import local
from mssql_lineage.render.picture import Picture
from tests.helpers import EXAMPLE, flow
from tests.render.drawn import assert_legible, draw, geometry, job, pages_of, read_flows
from tests.render.test_geometry import ODD, random_flows
from tests.render.test_in_database import run_batch

BI = "Business Intelligence System"


def drill(flows, folder, **options):
    (page,) = geometry(flows, folder, ["drill"], **options)["drill"]
    return page


def names(items):
    return sorted(item["name"] for item in items)


def area(item, height="height"):
    return box(item["x"], item["y"], item["x"] + item["width"], item["y"] + item[height])


def assert_nested(page):
    assert_legible([page])
    boxes = {each["name"]: area(each) for each in page["boxes"]}
    assert len(boxes) == len(page["boxes"])
    lines = [LineString(edge["points"]) for edge in page["edges"]]
    labels = [area(label).buffer(-1) for label in page["labels"]]
    assert not any(a.intersects(b) for a, b in itertools.combinations([*labels, *boxes.values()], 2))
    for edge in page["edges"]:
        first, last = edge["points"][0], edge["points"][-1]
        assert boxes[edge["source"]].distance(Point(first)) < 1 > boxes[edge["target"]].distance(Point(last))
        assert edge["back"] == (first[0] > last[0])
    for container in page["containers"]:
        whole, title, held = area(container), area(container, "title_height"), set(container["boxes"])
        assert box(0, 0, page["width"], page["height"]).contains(whole)
        assert not any(title.intersects(shape) for shape in [*lines, *labels, *boxes.values()])
        for name, shape in boxes.items():
            assert whole.contains(shape) if name in held else whole.disjoint(shape)
        for edge, line in zip(page["edges"], lines, strict=True):
            assert whole.intersects(line) == bool(held & {edge["source"], edge["target"]})
    for outer, inner in itertools.combinations(page["containers"], 2):
        if set(inner["boxes"]) <= set(outer["boxes"]):
            assert area(outer).contains(area(inner)) and area(outer, "title_height").disjoint(area(inner))
        else:
            assert area(outer).disjoint(area(inner))


def flows_on(page):
    return sum(edge["count"] for edge in page["edges"]) + sum(each["inside"] for each in page["boxes"])


def tangled_flows(seed):
    """Few systems and databases, so that containers are full and feed each other."""
    rng = random.Random(seed)
    tables = [Name(rng.choice("ABC"), rng.choice("xyz"), "", f"t{i}") for i in range(rng.randint(2, 60))]
    return [
        Flow(rng.choice(tables).with_column("c"), rng.choice(tables).with_column("c"), rng.choice(["", *ODD]))
        for _ in range(rng.randint(1, 90))
    ]


def test_random_graphs_nest_fit_and_keep_every_flow(tmp_path):
    jobs = []
    for seed in range(20):
        flows = (random_flows if seed % 2 else tangled_flows)(seed)
        parts = (0, 1, 2, 4, 5)[seed % 5]
        options = {"focus": Name(*flows[0].source[:parts]) if parts else None, "indirect": True}
        side = (1000, 4000, 30000)[seed % 3]
        jobs.append(job(flows, tmp_path / str(seed), ["drill"], format="json", max_side=side, **options))
        jobs.append(job(flows, tmp_path / str(seed), ["system"], format="json", max_side=30000, **options))
    drawn = local.draw_many(jobs)
    for each, nested, flat in zip(jobs[::2], drawn[::2], drawn[1::2], strict=True):
        (page,) = pages_of(nested)["drill"]
        assert_nested(page)
        assert max(page["width"], page["height"]) <= each.picture.max_side
        assert flows_on(page) == flows_on(pages_of(flat)["system"][0])
        assert any(unit["focus"] for unit in page["boxes"] + page["containers"]) == bool(each.picture.focus)


@pytest.mark.parametrize(
    ("focus", "containers", "marked"),
    [
        (None, [BI, "Finance", "HR"], []),
        (Name("HR"), ["HR"], ["HR"]),
        (Name("HR", "Payroll"), [BI, "HR", "HR.Payroll"], ["HR.Payroll"]),
        (Name("HR", "Payroll", "", "EMP"), [BI, f"{BI}.Staging", "HR", "HR.Payroll"], ["HR.Payroll.EMP"]),
    ],
)
def test_the_example_opens_around_the_focus(tmp_path, focus, containers, marked):
    page = drill(read_flows(EXAMPLE), tmp_path, focus=focus)
    assert_nested(page)
    assert names(page["containers"]) == containers
    assert names(unit for unit in page["boxes"] + page["containers"] if unit["focus"]) == marked
    assert measure([page])["crossings"] == 0


def test_what_has_no_room_becomes_one_box_and_the_caption_says_so(tmp_path):
    hub = Name("S", "D", "", "Hub")
    flows = [Flow(hub.with_column("c"), Name("S", "Mart", "", f"t{i}", "c"), "P") for i in range(500)]
    page = drill(flows, tmp_path, focus=hub, max_side=1000)
    more = 500 - sum(name.startswith("S.Mart.t") for name in names(page["boxes"]))
    assert 0 < more < 500 and flows_on(page) == 500
    assert [edge["count"] for edge in page["edges"] if edge["target"].endswith("more tables)")] == [more]
    (file,) = draw(flows, tmp_path, ["drill"], focus=hub, max_side=1000, format="svg")
    svg = ElementTree.parse(file).getroot()
    text = "".join(svg.itertext())
    assert f"and {more} more tables" in text and "Collapsed further to fit" in text
    groups = [each.get("data-name") for each in svg if each.get("class") == "container"]
    assert groups == ["S", "S.D", "S.Mart"]


def test_sources_and_targets_without_room_make_no_false_cycle(tmp_path):
    flows = [flow(*ends) for i in range(60) for ends in ((f"in{i}.c", "hub.c"), ("hub.c", f"out{i}.c"))]
    page = drill(flows, tmp_path, focus=Name("S", "D", "dbo", "hub"))
    assert sum("more tables" in name for name in names(page["boxes"])) == 2
    assert not any(edge["back"] for edge in page["edges"])


def test_the_longest_names_fit_the_smallest_page(tmp_path):
    tables = [Name(f"{i}{'W' * 300}", "W" * 300, "", "W" * 300, "c") for i in range(6)]
    flows = [Flow(a, b, "W" * 300) for a, b in itertools.permutations(tables, 2)]
    for some in (flows, flows[:1]):
        page = drill(some, tmp_path, focus=tables[0], max_side=1000)
        assert_nested(page)
        assert max(page["width"], page["height"]) <= 1000 and flows_on(page) == len(some)


def test_the_order_of_loading_does_not_change_a_byte(tmp_path):
    flows = list(read_flows(estate.write(tmp_path / "estate.csv", 100, 1)))
    focus = Name("Warehouse", "EDW")
    orders = (flows, random.Random(1).sample(flows, len(flows)))
    jobs = [job(order, tmp_path / str(n), ["drill"], focus=focus) for n, order in enumerate(orders)]
    (first,), (second,) = local.draw_many(jobs)
    assert first.name.startswith("DrillDataFlow-") and first.read_bytes() == second.read_bytes()


def test_the_r_sent_to_sql_server_draws_the_same_picture(tmp_path):
    flows, focus = read_flows(EXAMPLE), Name(BI, "Staging")
    (file,) = draw(flows, tmp_path / "local", ["drill"], focus=focus)
    ((name, content, _),) = run_batch(Picture(("drill",), focus=focus), flows, tmp_path, "")
    assert (name, content) == (file.name, file.read_bytes())
