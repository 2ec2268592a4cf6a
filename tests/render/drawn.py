"""Draws flows in tests, and checks the rules that every page must keep."""

import json

from benchmarks.legibility import measure
from mssql_lineage.model.names import Name
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.registry import read
from mssql_lineage.render import local
from mssql_lineage.render.picture import LEVELS, Picture


def read_flows(path):
    return read(path, ReadOptions()).flows


def job(flows, folder, levels=LEVELS, **options):
    places = {Name(*name[:2]) for flow in flows for name in flow[:2]}
    return local.Job(flows, places, Picture(tuple(levels), **options), folder)


def draw(flows, folder, levels=LEVELS, **options):
    return local.draw(*job(flows, folder, levels, **options))


def pages_of(files):
    """Each level's pages."""
    levels = (json.loads(file.read_text(encoding="utf-8")) for file in files)
    return {level["level"]: level["pages"] for level in levels}


def geometry(flows, folder, levels=LEVELS, **options):
    return pages_of(draw(flows, folder, levels, format="json", **options))


def pairs_on(pages):
    """Each pair, as often as it is a line or a note."""
    lines = [(edge["source"], edge["target"]) for page in pages for edge in page["edges"]]
    notes = {(hub, box["name"]) for page in pages for box in page["boxes"] for hub in box["also_from"]}
    return sorted([*lines, *notes])


def assert_legible(pages):
    found = measure(pages)
    assert [found.get(fault, 0) for fault in ("overlaps", "off_page", "edges_through_boxes")] == [0, 0, 0]
    assert min(page["font_px"] for page in pages) >= 11
