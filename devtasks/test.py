"""The `test` task."""

import os
import sys
from collections.abc import Callable
from functools import partial

from invoke.context import Context
from invoke.tasks import task

from devtasks.tools import Check, newest_r, oldest_r, passes, private_r, run_checks
from mssql_lineage.render.rscript import Rscript, find_rscript


@task(help={"all_r": "Also run tests/render on R 3.5 and on the newest R."})
def test(context: Context, all_r: bool = False) -> None:
    """Run the tests. What follows `--` goes to pytest.

    Example: python bootstrap.py test -- tests/render -k cycle
    """
    # Invoke's own remainder is one string, which loses the quoting of `-k "a and b"`.
    extra = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    checks: dict[str, Check] = {"tests": partial(_pytest, private_r if all_r else find_rscript, extra)}
    if all_r:
        checks["renderer on R 3.5"] = partial(_pytest, oldest_r, ["tests/render", *extra])
        checks["renderer on the newest R"] = partial(_pytest, newest_r, ["tests/render", *extra])
    run_checks(checks)


def _pytest(find: Callable[[], Rscript], arguments: list[str]) -> bool:
    # R is found first, so that its download shows progress and is not captured by a test.
    env = os.environ | {"LINEAGE_RSCRIPT": str(find().path)}
    return passes([sys.executable, "-m", "pytest", "-n", "auto", "--maxprocesses", "8", *arguments], env)
