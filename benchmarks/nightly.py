"""A first `nightly`, and one with no change, beside `render --all-levels`; and the search of its site."""

import csv
import shutil
from contextlib import chdir

from benchmarks.search import key_times
from benchmarks.timing import Bench, ours, print_table


def speed(bench: Bench) -> None:
    rows, searches = [], []
    for tables in (1000, 10_000):
        mapping, home = bench.mapping(tables), bench.folder / f"night-{tables}"
        home.mkdir()
        (home / "lineage.toml").write_text(f"[feeds.estate]\npath = '{mapping}'\n")
        render = ours("render", "--all-levels", "--store", bench.store(mapping))

        def clear() -> None:
            shutil.rmtree("output", ignore_errors=True)
            (bench.folder / "night.db").unlink(missing_ok=True)

        with chdir(home):
            nightly = ours("nightly", "--store", bench.folder / "night.db")
            costs = {
                "`render --all-levels`": bench.best(render, clear),
                "first `nightly`": bench.best(nightly, clear),
                "`nightly`, no change": bench.best(nightly),
            }
        size = sum(file.stat().st_size for file in (home / "output" / "site").rglob("*") if file.is_file())
        for label, cost in costs.items():
            rows.append([f"{tables:,}", label, *cost.cells(), f"{size / 1e6:,.0f} MB" * ("first" in label)])
        with mapping.open(encoding="utf-8", newline="") as file:
            *_, last = csv.reader(file)
        first, *later = key_times(home / "output" / "site" / "index.html", f"{last[4]} {last[3]}")
        searches.append([f"{tables:,}", f"{first * 1000:.0f} ms", f"{max(later) * 1000:.0f} ms"])
    print_table(("tables", "command", "time", "memory", "site"), rows)
    print_table(("tables", "search: first letter", "slowest later letter"), searches)
