"""Our pictures beside Graphviz's."""

import csv
import json
import shutil
import sys
from collections import Counter
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.graphviz import dot_page, dot_source
from benchmarks.legibility import measure
from benchmarks.timing import Bench, Cost, cost_of, ours, print_table

_CHANGES = count(1)
_LEVELS = ("table", "column")
_MEASURES = ("pages", "longest_side", "crossings", "overlaps", "edges_through_boxes", "off_page")


def _require_dot() -> None:
    if not shutil.which("dot"):
        sys.exit("This benchmark needs Graphviz's dot on PATH.")


def _change_one_flow(mapping: Path, store: Path) -> None:
    """A second feed has the mapping's first flow, into a new column each time."""
    header, row = list(csv.reader(mapping.read_text(encoding="utf-8").splitlines()[:2]))
    row[9] = f"New {next(_CHANGES)}"
    extra = mapping.with_name("one-flow.csv")
    with extra.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, row])
    cost_of(ours("load", extra, "--store", store))


def speed(bench: Bench) -> None:
    _require_dot()
    output = bench.folder / "pictures"
    # The first picture after an installation also sets R up.
    cost_of(
        ours("render", "--level", "system", "--store", bench.store(bench.mapping(50)), "--output", output)
    )
    dot = []
    for level in _LEVELS:
        source = bench.folder / f"{level}.dot"
        source.write_text(dot_source(level, bench.mapping(1000)), encoding="utf-8")
        dot.append(bench.best(["dot", "-Tpng", "-O", source]))
    peer = Cost(sum(cost.seconds for cost in dot), max(cost.megabytes for cost in dot))
    rows = [["1,000", "`dot -Tpng`, table and column pictures", *peer.cells()]]
    for tables in (1000, 10_000):
        store = Path(shutil.copy(bench.store(bench.mapping(tables)), bench.folder / f"changing-{tables}.db"))
        render = ours("render", "--all-levels", "--store", store, "--output", output)
        first = bench.best(render, lambda: shutil.rmtree(output, ignore_errors=True))
        rows.append([f"{tables:,}", "`render --all-levels`, empty folder", *first.cells()])
        rows.append([f"{tables:,}", "the same again", *bench.best(render).cells()])
        changed = bench.best(render, partial(_change_one_flow, bench.mapping(tables), store))
        rows.append([f"{tables:,}", "after one changed flow", *changed.cells()])
    print_table(("tables", "command", "time", "memory"), rows)


def _our_measures(bench: Bench, mapping: Path, level: str, max_side: int) -> dict[str, int]:
    output = bench.folder / "geometry"
    flags = ("--format", "json", "--all-lines", "--max-side", max_side, "--output", output)
    cost_of(ours("render", "--level", level, "--store", bench.store(mapping), *flags))
    return measure(json.loads((output / f"{level.title()}DataFlow.json").read_bytes())["pages"])


def _total(measures: list[dict[str, int]]) -> list[str]:
    total: Counter[str] = sum(map(Counter, measures), Counter())
    total["longest_side"] = max(each["longest_side"] for each in measures)
    return [f"{total[name]:,}" for name in _MEASURES]


def legibility(bench: Bench) -> None:
    _require_dot()
    rows = []
    # The layout was tuned on seeds 1 to 20.
    for tables, seeds, max_side in ((50, range(501, 521), 30_000), (1000, (1,), 4000)):
        mappings = [bench.mapping(tables, seed) for seed in seeds]
        for level in _LEVELS:
            peer = [measure([dot_page(dot_source(level, mapping))]) for mapping in mappings]
            own = [_our_measures(bench, mapping, level, max_side) for mapping in mappings]
            size = f"{len(seeds)} x {tables:,}"
            ratio = sum(each["crossings"] for each in own) / sum(each["crossings"] for each in peer)
            rows.append([size, level, "Graphviz", *_total(peer), ""])
            rows.append([size, level, "ours", *_total(own), f"{ratio:.2f}"])
    names = (name.replace("_", " ") for name in _MEASURES)
    print_table(("tables", "level", "tool", *names, "crossings / Graphviz's"), rows)
