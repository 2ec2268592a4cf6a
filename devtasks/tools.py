"""The programs that the checks need, installed from conda-forge on first use, and the way to run checks."""

import os
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from invoke.exceptions import Exit

from mssql_lineage.base.console import say
from mssql_lineage.base.errors import LineageError
from mssql_lineage.render.rinstall import install_environment
from mssql_lineage.render.rscript import FONTS, PRIVATE_NAME, PRIVATE_SPECS, Rscript, rscript_in

ROOT = Path(__file__).resolve().parent.parent


def oldest_r() -> Rscript:
    """What SQL Server 2019 runs."""
    return rscript_in(install_environment("R-3.5", ("r-base 3.5.*", "r-igraph 1.2.*", *FONTS)))


def private_r() -> Rscript:
    """What users get. On Linux it is R 4.2, which SQL Server 2022 and 2025 run."""
    return rscript_in(install_environment(PRIVATE_NAME, PRIVATE_SPECS))


def newest_r() -> Rscript:
    specs = ("r-base >=4.5", "r-igraph >=2.2", "r-lintr 3.3.*", *FONTS)
    return rscript_in(install_environment("R-newest", specs))


def program(name: str) -> str:
    """The path of a program whose conda-forge package has the same name."""
    prefix = install_environment(name, (name,))
    folders = os.pathsep.join(str(prefix / folder) for folder in ("bin", "Library/bin", "Scripts"))
    if found := shutil.which(name, path=folders):
        return found
    raise LineageError(f"{prefix} has no program called {name}.")


class Result(NamedTuple):
    passed: bool
    output: str


Check = Callable[[], Result]


def run(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Result:
    done = subprocess.run(
        command,
        cwd=ROOT,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    return Result(done.returncode == 0, done.stdout)


def run_aloud(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Result:
    """For the one check that shows its progress."""
    return Result(subprocess.call(command, cwd=ROOT, env=env) == 0, "")


def run_checks(checks: Mapping[str, Check]) -> None:
    """Run the checks side by side, even if one fails, and end with the names of those that failed."""
    failed = []
    # One more than the cores, as a check may be waiting for a download.
    with ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
        for name, result in zip(checks, pool.map(_run_check, checks.values()), strict=True):
            say(f"== {name}\n{result.output}".rstrip())
            if not result.passed:
                failed.append(name)
    if failed:
        raise Exit(f"Failed: {', '.join(failed)}", code=1)
    say(f"Passed: {', '.join(checks)}")


def _run_check(check: Check) -> Result:
    try:
        return check()
    except LineageError as error:
        return Result(False, str(error))
