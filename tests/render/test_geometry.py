import random

import pytest

from benchmarks import estate
from benchmarks.legibility import measure
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.render import local
from tests.helpers import EXAMPLE, flow
from tests.render.drawn import assert_legible, geometry, job, pages_of, read_flows

ODD = [
    "O'Hara",
    'a"b',
    "50%s",
    "a\\b",
    "Ünï",
    "売上",
    "NA",
    "NULL",
    "x.y",
    "<&>",
    "W" * 300,
    "long name " * 20,
]


def random_flows(seed):
    """Cycles, self-flows, whole tables, parallel processes and unconnected parts all come up."""
    rng = random.Random(seed)
    tables = [
        Name(
            rng.choice(ODD[:4]),
            rng.choice(ODD),
            rng.choice(["", "dbo"]),
            f"{rng.choice(ODD)}{i or ''}".strip(),
        )
        for i in range(rng.randint(1, 14))
    ]

    def end():
        return rng.choice(tables).with_column(rng.choice(["", *ODD]))

    kinds = ["direct", "direct", "indirect"]
    return [Flow(end(), end(), rng.choice(ODD), rng.choice(kinds)) for _ in range(rng.randint(1, 30))]


def test_random_graphs_are_legible_and_complete(tmp_path):
    cases = [random_flows(seed) for seed in range(25)]
    options = {"format": "json", "indirect": True, "max_side": 30000}
    jobs = [job(flows, tmp_path / str(n), **options) for n, flows in enumerate(cases)]
    for flows, files in zip(cases, local.draw_many(jobs), strict=True):
        levels = pages_of(files)
        for level, parts in (("system", 1), ("database", 2), ("table", 4), ("column", 5)):
            assert_legible(levels[level])
            (page,) = levels[level]
            pairs = {(str(Name(*each.source[:parts])), str(Name(*each.target[:parts]))) for each in flows}
            drawn = sorted((edge["source"], edge["target"]) for edge in page["edges"])
            assert drawn == sorted(pair for pair in pairs if level == "column" or pair[0] != pair[1])
            boxes = {str(Name(*end[: min(parts, 4)])) for each in flows for end in each[:2]}
            assert sorted(box["name"] for box in page["boxes"]) == sorted(boxes)


def test_the_example_shows_everything_with_no_crossing(tmp_path):
    levels = geometry(read_flows(EXAMPLE), tmp_path)
    assert [len(page["boxes"]) for (page,) in levels.values()] == [3, 5, 8, 8]
    (page,) = levels["column"]
    assert (sum(len(box["rows"]) for box in page["boxes"]), len(page["edges"])) == (51, 38)
    assert measure([page])["crossings"] == 0


def test_a_warehouse_has_fewer_crossings_than_graphviz_gives_it(tmp_path):
    crossings = {"table": 0, "column": 0}
    for seed in (1, 2, 3):
        flows = read_flows(estate.write(tmp_path / "estate.csv", 50, seed))
        for level, pages in geometry(flows, tmp_path, crossings, max_side=30000, all_lines=True).items():
            assert_legible(pages)
            crossings[level] += measure(pages)["crossings"]
    # Graphviz 2.43's counts for these seeds.
    assert crossings["table"] <= 0.85 * 215 and crossings["column"] <= 0.45 * 28_917


def test_an_untangled_picture_does_not_depend_on_the_order_of_its_flows(tmp_path):
    flows = list(read_flows(estate.write(tmp_path / "estate.csv", 50, 4)))
    first = geometry(flows, tmp_path / "first", ["table"], max_side=30000, all_lines=True)
    assert geometry(flows[::-1], tmp_path / "second", ["table"], max_side=30000, all_lines=True) == first


def test_untangling_never_widens_a_picture_past_its_page(tmp_path):
    flows = read_flows(estate.write(tmp_path / "estate.csv", 50, 4))
    pages = geometry(flows, tmp_path, ["table"], max_side=2600, all_lines=True)["table"]
    assert_legible(pages)
    assert len(pages) == 1 and measure(pages)["longest_side"] <= 2600


@pytest.mark.parametrize("level", ["table", "column"])
def test_data_runs_left_to_right_but_for_the_way_back(tmp_path, level):
    flows = [flow(f"{a}.{c}", f"{b}.{c}") for a, b in ("ab", "bc") for c in "xy"] + [flow("c.x", "a.x")]
    (page,) = geometry(flows, tmp_path, [level])[level]
    for edge in page["edges"]:
        leftwards = edge["points"][0][0] > edge["points"][-1][0]
        assert edge["back"] == leftwards == edge["source"].startswith("S.D.dbo.c")


def test_a_line_counts_its_columns_and_processes_and_a_box_its_inner_flows(tmp_path):
    flows = [flow("a.x", "b.x", "One"), flow("a.y", "b.y", "Two"), flow("b.x", "b.y"), flow("b.x", "c.x")]
    (page,) = geometry(flows, tmp_path, ["table"])["table"]
    assert [(edge["count"], edge["label"]) for edge in page["edges"]] == [(2, "2 processes"), (1, "P")]
    assert [box["inside"] for box in page["boxes"]] == [0, 1, 0]


@pytest.mark.parametrize(("processes", "labels"), [("ABAB", 1), ("ABCD", 2)])
def test_lines_share_a_label_only_for_the_same_processes(tmp_path, processes, labels):
    flows = [flow(f"{table}.x", "c.x", process) for table, process in zip("aabb", processes, strict=True)]
    (page,) = geometry(flows, tmp_path, ["table"])["table"]
    assert [label["text"] for label in page["labels"]] == ["2 processes"] * labels


@pytest.mark.parametrize("rings", [25, 26])
def test_each_ring_has_one_way_back_on_both_sides_of_the_size_that_takes_igraph(tmp_path, rings):
    steps = ["ab", "bc", "ca", "cd"]
    flows = [flow(f"{source}{n}.x", f"{target}{n}.x") for n in range(rings) for source, target in steps]
    (page,) = geometry(flows, tmp_path, ["table"])["table"]
    assert_legible([page])
    back = [(edge["source"], edge["target"]) for edge in page["edges"] if edge["back"]]
    assert len(back) == len({source.removeprefix("S.D.dbo.")[1:] for source, _ in back}) == rings
    assert not any(target.startswith("S.D.dbo.d") for _, target in back)
