import pytest

from mssql_lineage.base.errors import RenderError
from mssql_lineage.model.names import Name
from tests.helpers import EXAMPLE, flow, name
from tests.render.drawn import geometry, read_flows

FLOWS = [
    flow("a.x", "b.x", "First"),
    flow("a.y", "b.y", "First"),
    flow("b.x", "c.x", "Été"),
    flow("c", "d", "Third"),
    flow("k.x", "b", "Join", "indirect"),
]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "a.x>b.x a.y>b.y b.x>c.x c>d"),
        ({"focus": name("b.x")}, "a.x>b.x b.x>c.x c>d"),
        ({"focus": name("b.x"), "direction": "up"}, "a.x>b.x"),
        ({"focus": name("b.x"), "direction": "up", "indirect": True}, "a.x>b.x k.x>b"),
        ({"focus": name("a"), "direction": "down", "depth": 1}, "a.x>b.x a.y>b.y"),
        ({"process": "ÉTÉ"}, "b.x>c.x"),
    ],
)
def test_a_filter_selects_its_flows(tmp_path, options, expected):
    (page,) = geometry(FLOWS, tmp_path, ["column"], **options)["column"]
    drawn = sorted(f"{edge['source']}>{edge['target']}".replace("S.D.dbo.", "") for edge in page["edges"])
    assert drawn == expected.split()


def test_only_indirect_flows_are_not_drawn_as_an_empty_picture(tmp_path):
    with pytest.raises(RenderError, match="--indirect"):
        geometry(FLOWS, tmp_path, process="Join")


def test_the_focus_stands_out_and_colours_stay(tmp_path):
    flows = read_flows(EXAMPLE)
    (whole,) = geometry(flows, tmp_path, ["table"])["table"]
    (part,) = geometry(flows, tmp_path, ["table"], focus=Name("HR", "Payroll", "", "EMP"))["table"]
    colours = {box["name"]: box["colour"] for box in whole["boxes"]}
    assert len(set(colours.values())) == 3
    assert all(box["colour"] == colours[box["name"]] for box in part["boxes"])
    assert [box["name"] for box in part["boxes"] if box["focus"]] == ["HR.Payroll.EMP"]
