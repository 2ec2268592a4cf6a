"""The `lint` task."""

import re
import subprocess
import sys
from pathlib import Path

from invoke.context import Context
from invoke.tasks import task

from devtasks.tools import ROOT, Check, Result, newest_r, program, run, run_checks

_TYPED = ("mssql_lineage", "devtasks", "benchmarks", "tasks.py", "bootstrap.py")
_LINTR = "found = lintr::lint_dir('r'); print(found); quit(status = as.integer(length(found) > 0))"


def python_checks() -> dict[str, Check]:
    return {
        "mypy": _mypy,
        "ruff check": lambda: _module("ruff", "check", "."),
        "ruff format": lambda: _module("ruff", "format", "--check", "."),
        "import-linter": lambda: run(
            [Path(sys.executable).with_name("lint-imports"), "--no-logo", "--no-cache"]
        ),
    }


def lint_checks() -> dict[str, Check]:
    return python_checks() | {
        "lintr": _lintr,
        "shellcheck": lambda: run([program("shellcheck"), *filter(_is_shell, _project_files())]),
        "hadolint": _hadolint,
        "actionlint": lambda: run([program("actionlint"), "-shellcheck", program("shellcheck")]),
    }


@task
def lint(context: Context) -> None:
    """Check the Python and its layers, the R, the shell scripts, the Dockerfile and the GitHub workflows.

    Example: python bootstrap.py lint
    """
    run_checks(lint_checks())


def _module(*arguments: str) -> Result:
    return run([sys.executable, "-m", *arguments])


def _mypy() -> Result:
    with_python = {path.parts[0] for path in _project_files() if path.suffix == ".py"}
    return _module("mypy", "--strict", *(name for name in _TYPED if name in with_python))


def _hadolint() -> Result:
    return run([Path(sys.executable).with_name("hadolint"), "docker/Dockerfile"])


def _lintr() -> Result:
    rscript = newest_r()
    return run([rscript.path, "--vanilla", "-e", _LINTR], rscript.env)


def _project_files() -> list[Path]:
    """Every file that git does not ignore, relative to the checkout."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
    return [Path(name) for name in listed.split("\0") if (ROOT / name).is_file()]


def _is_shell(path: Path) -> bool:
    with (ROOT / path).open("rb") as file:
        return path.suffix == ".sh" or re.match(rb"#!.*\b(ba)?sh\b", file.readline(100)) is not None
