"""The programs that the checks need, installed from conda-forge on first use, and the way to run checks."""

import os
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from invoke.exceptions import Exit

from mssql_lineage.base.console import say
from mssql_lineage.base.errors import LineageError
from mssql_lineage.render.rinstall import install_environment
from mssql_lineage.render.rscript import FONTS, PRIVATE_NAME, PRIVATE_SPECS, Rscript, rscript_in

ROOT = Path(__file__).resolve().parent.parent

Check = Callable[[], bool]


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


def passes(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> bool:
    return subprocess.call(command, cwd=ROOT, env=env) == 0


def run_checks(checks: Mapping[str, Check]) -> None:
    """Run every check, even after one fails, and end with the names of those that failed."""
    failed = [name for name, check in checks.items() if not _run_check(name, check)]
    if failed:
        raise Exit(f"Failed: {', '.join(failed)}", code=1)
    say(f"Passed: {', '.join(checks)}")


def _run_check(name: str, check: Check) -> bool:
    say(f"== {name}")
    try:
        return check()
    except LineageError as error:
        say(str(error))
        return False
