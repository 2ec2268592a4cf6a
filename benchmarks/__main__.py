"""`python -m benchmarks RUNS [NAME...]`"""

import compileall
import os
import platform
import sys
import tempfile
from pathlib import Path

import mssql_lineage
from benchmarks import nightly, pictures, store, tsql
from benchmarks.timing import Bench

BENCHMARKS = {
    "pictures": pictures.speed,
    "legibility": pictures.legibility,
    "store": store.speed,
    "tsql": tsql.speed,
    "nightly": nightly.speed,
}


def main(runs: str, *names: str) -> None:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"Unknown benchmark {', '.join(unknown)}. Choose from: {', '.join(BENCHMARKS)}.")
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, best of {runs}\n"
    )
    # As after an installation, even where Python is told to keep no byte code.
    compileall.compile_dir(Path(mssql_lineage.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        for name in names or BENCHMARKS:
            print(f"## {name}\n", flush=True)
            BENCHMARKS[name](Bench(Path(folder), int(runs)))


main(*sys.argv[1:])
