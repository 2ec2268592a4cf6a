"""The `lint` task."""

import re
import subprocess
import sys
from pathlib import Path

from invoke.context import Context
from invoke.tasks import task

from devtasks.tools import ROOT, newest_r, passes, program, run_checks

_TYPED = ("mssql_lineage", "devtasks", "benchmarks", "tasks.py", "bootstrap.py")
_LINTR = "found = lintr::lint_dir('r'); print(found); quit(status = as.integer(length(found) > 0))"


@task
def lint(context: Context) -> None:
    """Check the Python, the R, the shell scripts, the Dockerfile and the GitHub workflow.

    Example: python bootstrap.py lint
    """
    run_checks(
        {
            "ruff check": lambda: _module("ruff", "check", "."),
            "ruff format": lambda: _module("ruff", "format", "--check", "."),
            "mypy": _mypy,
            "lintr": _lintr,
            "shellcheck": lambda: passes([program("shellcheck"), *filter(_is_shell, _project_files())]),
            "hadolint": _hadolint,
            "actionlint": lambda: passes([program("actionlint"), "-shellcheck", program("shellcheck")]),
        }
    )


def _module(*arguments: str) -> bool:
    return passes([sys.executable, "-m", *arguments])


def _mypy() -> bool:
    with_python = {path.parts[0] for path in _project_files() if path.suffix == ".py"}
    return _module("mypy", "--strict", *(name for name in _TYPED if name in with_python))


def _hadolint() -> bool:
    return passes([Path(sys.executable).with_name("hadolint"), "docker/Dockerfile"])


def _lintr() -> bool:
    rscript = newest_r()
    return passes([rscript.path, "--vanilla", "-e", _LINTR], rscript.env)


def _project_files() -> list[Path]:
    """Every file that git does not ignore, relative to the checkout."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
    return [Path(name) for name in listed.split("\0") if (ROOT / name).is_file()]


def _is_shell(path: Path) -> bool:
    with (ROOT / path).open("rb") as file:
        return path.suffix == ".sh" or re.match(rb"#!.*\b(ba)?sh\b", file.readline(100)) is not None
