"""Sets up .venv in this checkout, then runs a task in it: `python bootstrap.py demo`.

It uses the standard library only, and old Pythons must be able to parse it to be told that they are old.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "bootstrap-stamp.txt"
UNFINISHED = "unfinished"
DEVELOPER_TASKS = {"quick", "test", "lint", "bench"}


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        found = ".".join(map(str, sys.version_info[:2]))
        sys.exit("mssql-lineage needs Python 3.11 or later, and this is Python " + found + ".")
    try:
        prepare(dev=not DEVELOPER_TASKS.isdisjoint(arguments))
        return run_task(arguments or ["--list"])
    except OSError as error:
        sys.exit(f"Cannot set up {VENV}: {error}")
    except KeyboardInterrupt:
        return 130


def prepare(dev: bool) -> None:
    """The stamp says where the environment was made, from which pyproject.toml, and with which extra."""
    place = ascii((str(ROOT), sys.base_prefix, sys.version_info[:2]))
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = STAMP.read_text(encoding="ascii").splitlines() if STAMP.exists() else None
    usable = stamp is not None and stamp[:1] == [place] and PYTHON.exists()
    had_dev = stamp is not None and "dev" in stamp
    if usable and stamp is not None and digest in stamp and (had_dev or not dev):
        return
    print(f"Setting up {VENV}", file=sys.stderr, flush=True)
    if not usable:
        # A .venv with no stamp is the user's own, so what is in it stays.
        make_environment(clear=stamp is not None)
    STAMP.write_text(UNFINISHED, encoding="ascii")
    install(dev or had_dev)
    STAMP.write_text("\n".join([place, digest, "dev" if dev or had_dev else "plain"]), encoding="ascii")


def make_environment(clear: bool) -> None:
    step(
        [sys.executable, "-m", "venv", *(["--clear"] if clear else []), str(VENV)],
        "Could not make the virtual environment. On Debian and Ubuntu, install the python3-venv package.",
    )


def install(dev: bool) -> None:
    step(
        [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", ".[dev]" if dev else "."],
        "Could not install the Python packages; pip gave the cause above. Run the command again to retry.",
    )


def step(command: "list[str]", failure: str) -> None:
    # Standard output is kept for the task's results.
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr) != 0:
        sys.exit(failure)


def run_task(arguments: "list[str]") -> int:
    # -P keeps Python files in the current folder from hiding installed modules.
    command = [str(PYTHON), "-P", "-m", "invoke", "--search-root", str(ROOT), *arguments]
    if os.name != "nt":
        # The task takes over this process, so signals reach it.
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
