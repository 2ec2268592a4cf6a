"""Counts what makes a picture hard to read, from the geometry that `render --format json` writes."""

from collections import Counter
from typing import Any

from shapely import LineString, STRtree, box

Page = dict[str, Any]
SLACK = 2  # pixels by which a line may graze a box


def measure(pages: list[Page]) -> dict[str, int]:
    totals: Counter[str] = Counter(pages=len(pages))
    for page in pages:
        boxes = [box(b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"]) for b in page["boxes"]]
        cores = STRtree([b.buffer(-SLACK) for b in boxes])
        paths = [edge["points"] for edge in page["edges"]]
        lines = [LineString(points) for points in paths]
        canvas = box(0, 0, page["width"], page["height"]).buffer(SLACK)
        ends = [{e["source"], e["target"]} for e in page["edges"]]
        totals["boxes"] += len(boxes)
        totals["edges"] += len(lines)
        totals["off_page"] += sum(not canvas.contains(shape) for shape in boxes + lines)
        totals["overlaps"] += sum(int(i < j) for i, j in cores.query(cores.geometries, "intersects").T)
        if lines:
            totals["edges_through_boxes"] += len(set(cores.query(lines, "intersects")[0]))
            pairs = STRtree(lines).query(lines, "intersects").T
            totals["crossings"] += sum(int(i < j and not ends[i] & ends[j]) for i, j in pairs)
        totals["longest_side"] = max(totals["longest_side"], round(page["width"]), round(page["height"]))
    return dict(totals)
