"""The tasks `test` and `quick`."""

import os
import sys
from collections.abc import Callable
from functools import partial

from invoke.context import Context
from invoke.tasks import task

from devtasks.lint import lint_checks, python_checks
from devtasks.tools import Check, Result, newest_r, oldest_r, private_r, run, run_aloud, run_checks
from mssql_lineage.render.rscript import Rscript, find_rscript

_PYTEST = (sys.executable, "-m", "pytest")
_IN_PARALLEL = ("-n", "auto", "--maxprocesses", "8")


@task(help={"all_r": "Also run tests/render on R 3.5 and on the newest R.", "lint": "Also run `lint`."})
def test(context: Context, all_r: bool = False, lint: bool = False) -> None:
    """Run the tests. What follows `--` goes to pytest.

    Example: python bootstrap.py test -- tests/render -k cycle
    """
    # Invoke's own remainder is one string, which loses the quoting of `-k "a and b"`.
    extra = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    checks: dict[str, Check] = {"tests": partial(_all_tests, private_r if all_r else find_rscript, extra)}
    if all_r:
        checks["renderer on R 3.5"] = partial(_renderer_tests, oldest_r, extra)
        checks["renderer on the newest R"] = partial(_renderer_tests, newest_r, extra)
    run_checks(checks | lint_checks() if lint else checks)


@task
def quick(context: Context) -> None:
    """The check for each commit: Python's linters, and the tests that start no R, browser, .NET or pip."""
    run_checks(
        {"tests": partial(run_aloud, [*_PYTEST, *_IN_PARALLEL, "-q", "-m", "not slow"])} | python_checks()
    )


def _with_r(find: Callable[[], Rscript]) -> dict[str, str]:
    """R is found first, so that its download shows progress and is not captured by a test."""
    return os.environ | {"LINEAGE_RSCRIPT": str(find().path)}


def _all_tests(find: Callable[[], Rscript], arguments: list[str]) -> Result:
    return run_aloud([*_PYTEST, *_IN_PARALLEL, *arguments], _with_r(find))


def _renderer_tests(find: Callable[[], Rscript], arguments: list[str]) -> Result:
    # Runs side by side would overwrite one another's list of failures.
    return run([*_PYTEST, "-q", "-p", "no:cacheprovider", "tests/render", *arguments], _with_r(find))
