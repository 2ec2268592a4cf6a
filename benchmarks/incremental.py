"""`python -m benchmarks.incremental FOLDER [COMMIT [SEED]]`: cold and repeated loads, beside a commit."""

import os
import random
import re
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from benchmarks.timing import RELEASED, ROOT, Cost, cost_of, ours, print_table, unpacked

_PROCEDURE = re.compile(rb"^\s*CREATE\s+(?:OR\s+ALTER\s+)?PROC(?:EDURE)?\b", re.IGNORECASE | re.MULTILINE)
_EDITS, _RUNS = 5, 3


def _refresh(source: Path, store: str) -> tuple[Cost, float]:
    """Also gives the processor time, with that of any workers."""
    with patch.dict(os.environ, PYTHONPATH=str(source), LINEAGE_CACHE="cache", LINEAGE_NO_CACHE=""):
        before = sum(os.times()[2:4])
        return cost_of(ours("refresh", "--store", store)), sum(os.times()[2:4]) - before


def _cold(source: Path, store: str) -> tuple[Cost, float]:
    Path(store).unlink(missing_ok=True)
    shutil.rmtree("cache", ignore_errors=True)
    return _refresh(source, store)


def _after_editing(path: Path) -> tuple[Cost, float]:
    """A new line in its head changes its text, and moves all its flows and usages."""
    path.write_bytes(_PROCEDURE.sub(rb"\g<0> -- edited\n", path.read_bytes(), count=1))
    return _refresh(ROOT, "new.db")


def _measure(commit: str, seed: int) -> None:
    released = unpacked(commit, Path("released"))
    Path("lineage.toml").write_text('[feeds.code]\npath = "code"\n')
    procedures = [
        path for path in sorted(Path("code").rglob("*.sql")) if _PROCEDURE.search(path.read_bytes())
    ]
    if not procedures:
        sys.exit("The folder has no procedure to edit.")
    sample = random.Random(seed).sample(procedures, min(_EDITS, len(procedures)))
    sample.append(max(procedures, key=lambda path: path.stat().st_size))
    runs = [
        [
            *(_cold(released, "old.db"), _cold(ROOT, "new.db"), _refresh(ROOT, "new.db")),
            *map(_after_editing, sample),
        ]
        for _ in range(_RUNS)
    ]
    old, cold, unchanged, *edits, longest = map(min, zip(*runs, strict=True))
    edits.sort()
    rows = [
        (f"cold, commit {commit}", old, old, "itself"),
        ("cold", cold, old, commit),
        ("unchanged", unchanged, cold, "cold"),
        (f"one changed procedure, median of {len(edits)}", edits[len(edits) // 2], cold, "cold"),
        (f"one changed procedure, slowest of {len(edits)}", edits[-1], cold, "cold"),
        ("the longest procedure changed", longest, cold, "cold"),
    ]
    print(f"{os.cpu_count()} cores, best of {_RUNS}\n")
    print_table(
        ("`refresh`", "time", "memory", "processor time", "share of time"),
        (
            [label, *cost.cells(), f"{busy:.1f} s", f"{cost.seconds / base.seconds:.2f} of {name}"]
            for label, (cost, busy), (base, _), name in rows
        ),
    )


def main(folder: str, commit: str = RELEASED, seed: str = "1") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(folder, Path(scratch, "code"), ignore=shutil.ignore_patterns(".git"))
        with chdir(scratch):
            _measure(commit, int(seed))


if __name__ == "__main__":
    main(*sys.argv[1:])
