"""An SVG's curves follow the points that the PNG is painted from."""

import json
import re
from xml.etree import ElementTree

import pytest

from mssql_lineage.render import local
from mssql_lineage.render.picture import Picture
from tests.helpers import flow

FLOWS = [
    *(flow(f"s{number}.x", f"m{number % 3}.c{number}", f"P{number % 2}") for number in range(9)),
    *(flow("m0.c0", "t.x"), flow("s8.x", "t.y"), flow("t.x", "s0.x"), flow("t.x", "t.y")),
]


def points_of(data):
    (_, start), *steps = re.findall("([Mhlc])([^hlc]*)", data)
    numbers = re.compile(r"-?[\d.]+").findall
    at, points = complex(*map(float, numbers(start))), []
    for command, text in steps:
        values = [*map(float, numbers(text)), 0]
        handles = [complex(*pair) for pair in zip(values[::2], values[1::2], strict=False)]
        first, second, end = handles if command == "c" else [handles[0] * n / 3 for n in (1, 2, 3)]
        points += [
            at + 3 * (1 - t) ** 2 * t * first + 3 * (1 - t) * t**2 * second + t**3 * end
            for t in (n / 1000 for n in range(1001))
        ]
        at += end
    return points


@pytest.mark.parametrize("level", ["table", "column"])
def test_each_line_passes_through_its_routed_points(level, tmp_path):
    svg, geometry = (
        local.draw(FLOWS, [], Picture((level,), format=each), tmp_path)[0] for each in ("svg", "json")
    )
    edges = ElementTree.parse(svg).iterfind(".//*[@class='edge']")
    paths = {(each.get("data-source"), each.get("data-target")): each[1].get("d") for each in edges}
    (page,) = json.loads(geometry.read_text("utf-8"))["pages"]
    zoom = page["width"] / int(ElementTree.parse(svg).getroot().get("width"))
    assert len(paths) == len(page["edges"]) > 10 and any("c" in data for data in paths.values())
    for edge in page["edges"]:
        drawn = points_of(paths[edge["source"], edge["target"]])
        # The last point is the arrowhead's tip.
        for x, y in edge["points"][:-1]:
            assert min(abs(complex(x, y) / zoom - each) for each in drawn) < 0.7
