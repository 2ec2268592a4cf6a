"""`python -m benchmarks.nightly [TABLES...]`: `nightly --png levels` beside the released commit's `nightly`.

A first night and one with no change, the size of the site, and its search.
"""

import csv
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.search import key_times
from benchmarks.timing import RELEASED, ROOT, Bench, Cost, cost_of, ours, print_table, unpacked

_TABLES = (1000, 10_000)


class _Nights(NamedTuple):
    first: Cost
    unchanged: Cost
    megabytes: float
    #: Seconds for each letter of a search.
    letters: list[float]


def _nights(bench: Bench, tables: int, source: Path, *flags: str) -> _Nights:
    mapping, home = bench.mapping(tables), bench.folder / "night"
    with mapping.open(encoding="utf-8", newline="") as file:
        *_, last = csv.reader(file)

    def clear() -> None:
        shutil.rmtree("output", ignore_errors=True)
        Path("night.db").unlink(missing_ok=True)

    home.mkdir()
    with chdir(home), patch.dict(os.environ, PYTHONPATH=str(source)):
        # What is done once on a machine, such as compiling the renderer, is not timed.
        cost_of(ours("load", bench.mapping(50), "--store", "small.db"))
        cost_of(ours("render", "--level", "system", "--store", "small.db"))
        Path("lineage.toml").write_text(f"[feeds.estate]\npath = '{mapping}'\n")
        nightly = ours("nightly", "--store", "night.db", *flags)
        first, unchanged = bench.best(nightly, clear), bench.best(nightly)
    site = home / "output" / "site"
    size = sum(file.stat().st_size for file in site.rglob("*") if file.is_file())
    letters = key_times(site / "index.html", f"{last[4]} {last[3]}")
    shutil.rmtree(home)
    return _Nights(first, unchanged, size / 1e6, letters)


def _row(tables: int, label: str, nights: _Nights, released: _Nights) -> list[str]:
    first, *later = nights.letters
    return [
        *(
            f"{tables:,}",
            label,
            *nights.first.cells(),
            f"{nights.first.seconds / released.first.seconds:.2f}",
        ),
        *(f"{nights.unchanged.seconds:.2f} s", f"{nights.megabytes:,.1f} MB"),
        *(f"{first * 1000:.0f} ms", f"{max(later) * 1000:.0f} ms"),
    ]


def speed(bench: Bench, counts: Sequence[int] = _TABLES) -> None:
    source = unpacked(RELEASED, bench.folder / "released")
    night = ("first night", "memory", "share of time", "no change", "site")
    for tables in counts:
        released, now = _nights(bench, tables, source), _nights(bench, tables, ROOT, "--png", "levels")
        print_table(
            ("tables", "`nightly`", *night, "search: first letter", "slowest later letter"),
            [
                _row(tables, f"commit {RELEASED}", released, released),
                _row(tables, "`--png levels`", now, released),
            ],
        )


def main(*counts: str) -> None:
    if not all(count.isdecimal() for count in counts):
        sys.exit("Give numbers of tables, such as 1000 10000.")
    print(f"{os.cpu_count()} cores\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        speed(Bench(Path(folder), 1), list(map(int, counts)) or _TABLES)


if __name__ == "__main__":
    main(*sys.argv[1:])
