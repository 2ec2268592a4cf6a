"""The `bench` task."""

import sys

from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import task

from devtasks.tools import run_aloud


@task(help={"only": "One benchmark's name. Default: all.", "runs": "Runs of each command; the best counts."})
def bench(context: Context, only: str = "", runs: int = 3) -> None:
    """Measure time, memory and legibility beside a peer, and print Markdown tables.

    Example: python bootstrap.py bench --only pictures
    """
    peers = [sys.executable, "-m", "pip", "install", "--quiet", "--editable", ".[bench]"]
    benchmarks = [sys.executable, "-m", "benchmarks", str(runs), *only.split()]
    if not (run_aloud(peers).passed and run_aloud(benchmarks).passed):
        raise Exit(code=1)
