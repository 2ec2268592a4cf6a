"""A store of 75,000 tables: its load beside Python's csv module, and its answers beside the example's."""

import csv
import shutil
import sys

from benchmarks.timing import Bench, ours, print_table
from mssql_lineage.base.resources import resource
from mssql_lineage.model.names import Name

_READ_CSV = "import csv, sys; rows = list(csv.reader(open(sys.argv[1], newline='', encoding='utf-8')))"


def speed(bench: Bench) -> None:
    mapping, big = bench.mapping(75_000), bench.folder / "big.db"
    load = bench.best(ours("load", mapping, "--store", big), lambda: big.unlink(missing_ok=True))
    rows = [
        [
            "`list(csv.reader(...))`",
            "75,000 tables",
            *bench.best([sys.executable, "-c", _READ_CSV, mapping]).cells(),
        ],
        ["`load`", "75,000 tables", *load.cells()],
    ]
    with mapping.open(encoding="utf-8", newline="") as file:
        reader = csv.reader(file)
        next(reader)
        first_column = str(Name(*next(reader)[:5]))
    example = bench.store(resource("examples", "finance-hr.csv"))
    output = bench.folder / "focus"
    for label, store, column in (
        ("the example", example, "JDE.F0411.RPDIVJ"),
        ("75,000 tables", big, first_column),
    ):
        render = ours("render", "--level", "column", "--focus", column, "--store", store, "--output", output)
        drawn = bench.best(render, lambda: shutil.rmtree(output, ignore_errors=True))
        for task in ("impact", "usages", "objects"):
            answer = bench.best(ours(task, column, "--store", store))
            rows.append([f"`{task}` of a column", label, *answer.cells()])
        rows.append(["its column picture", label, *drawn.cells()])
    print_table(("command", "store", "time", "memory"), rows)
