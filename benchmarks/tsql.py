"""Lineage from T-SQL: our `load` beside sqllineage, on the same files."""

import os
import sys
from pathlib import Path
from unittest.mock import patch

from benchmarks import warehouse
from benchmarks.timing import Bench, Cost, ours, print_table

_SQLLINEAGE = """
import sys, warnings
from pathlib import Path
from charset_normalizer import from_path
from sqllineage.config import SQLLineageConfig
from sqllineage.runner import LineageRunner

warnings.simplefilter("ignore")
for path in sorted(Path(sys.argv[1]).rglob("*.sql")):
    try:
        with SQLLineageConfig(TSQL_NO_SEMICOLON=True):
            LineageRunner(str(from_path(path).best()), dialect="tsql", silent_mode=True).get_column_lineage()
    except Exception:
        continue
"""


def _load(bench: Bench, folder: Path) -> Cost:
    store = bench.folder / "code.db"
    with patch.dict(os.environ, LINEAGE_NO_CACHE="1"):
        return bench.best(ours("load", folder, "--store", store), lambda: store.unlink(missing_ok=True))


def speed(bench: Bench) -> None:
    """LINEAGE_BENCH_CODE may name one more folder, such as a real warehouse."""
    small, large = (warehouse.write(bench.folder / f"code-{count}", count) for count in (200, 2000))
    compared = {"200 procedures": small}
    if real := os.environ.get("LINEAGE_BENCH_CODE"):
        compared[Path(real).name] = Path(real)
    rows = []
    for label, folder in compared.items():
        rows.append([label, "sqllineage", *bench.best([sys.executable, "-c", _SQLLINEAGE, folder]).cells()])
        rows.append([label, "`load`", *_load(bench, folder).cells()])
    rows.append(["2,000 procedures", "`load`", *_load(bench, large).cells()])
    print_table(("files", "tool", "time", "memory"), rows)
