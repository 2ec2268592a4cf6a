"""The `bench` task."""

import sys

from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import task

from devtasks.tools import passes


@task(help={"only": "One benchmark's name. Default: all.", "runs": "Runs of each command; the best counts."})
def bench(context: Context, only: str = "", runs: int = 3) -> None:
    """Measure time, memory and legibility beside a peer, and print Markdown tables.

    Example: python bootstrap.py bench --only pictures
    """
    peers = [sys.executable, "-m", "pip", "install", "--quiet", "--editable", ".[bench]"]
    if not passes(peers) or not passes([sys.executable, "-m", "benchmarks", str(runs), *only.split()]):
        raise Exit(code=1)
