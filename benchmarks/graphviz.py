"""The peer: Graphviz's picture of a mapping, and its geometry in the shape of ours."""

import csv
import html
import json
import subprocess
from collections import defaultdict
from pathlib import Path

from benchmarks.legibility import Page


def dot_source(level: str, mapping: Path) -> str:
    tables: dict[tuple[str, ...], int] = {}
    columns: dict[int, dict[str, int]] = defaultdict(dict)
    edges = set()
    for row in list(csv.reader(mapping.read_text(encoding="utf-8").splitlines()))[1:]:
        ends = []
        for part, side in ((row[:5], "e"), (row[5:10], "w")):
            table = tables.setdefault(tuple(part[:4]), len(tables))
            port = columns[table].setdefault(part[4], len(columns[table]))
            ends.append(f"n{table}" if level == "table" else f"n{table}:p{port}:{side}")
        edges.add("->".join(ends))
    lines = ['digraph{rankdir=LR;node[fontname="DejaVu Sans",fontsize=10]']
    for path, table in tables.items():
        title = f"{html.escape(path[1])}<br/>{html.escape(path[3])}"
        if level == "table":
            lines.append(f"n{table}[shape=box,label=<{title}>]")
            continue
        rows = "".join(f'<tr><td port="p{p}">{html.escape(c)}</td></tr>' for c, p in columns[table].items())
        grid = f'<table border="0" cellborder="1" cellspacing="0"><tr><td>{title}</td></tr>{rows}</table>'
        lines.append(f"n{table}[shape=plain,label=<{grid}>]")
    return "\n".join([*lines, *sorted(edges), "}"])


def dot_page(source: str) -> Page:
    run = subprocess.run(["dot", "-Tjson0"], input=source, capture_output=True, text=True, check=True)
    graph = json.loads(run.stdout)
    left, bottom, right, top = map(float, graph["bb"].split(","))

    def point(text: str) -> tuple[float, float]:
        x, y = map(float, text.split(","))
        return x - left, y - bottom

    def curve(pos: str) -> list[list[float]]:
        c = [point(p) for p in pos.split() if p[0] not in "es"]
        return [
            [
                (1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * d + t**3 * e
                for a, b, d, e in zip(*c[i : i + 4], strict=True)
            ]
            for i in range(0, len(c) - 1, 3)
            for t in (step / 12 for step in range(13))
        ]

    boxes = []
    for node in graph["objects"]:
        (x, y), width, height = point(node["pos"]), float(node["width"]) * 72, float(node["height"]) * 72
        boxes.append({"x": x - width / 2, "y": y - height / 2, "width": width, "height": height})
    edges = [
        {
            "source": (e["tail"], e.get("tailport", "").split(":")[0]),
            "target": (e["head"], e.get("headport", "").split(":")[0]),
            "points": curve(e["pos"]),
        }
        for e in graph["edges"]
    ]
    return {"width": right - left, "height": top - bottom, "boxes": boxes, "edges": edges}
