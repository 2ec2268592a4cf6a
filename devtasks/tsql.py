"""Checks T-SQL with Microsoft's parser and name binder for SQL Server 2019. Nothing is executed.

    python -m devtasks.tsql [FILE...]

The files are bound together with all of sql/. The check knows syntax and names. It does not know the
rules of graph queries, types, GROUP BY, or the columns of temporary tables and system views.
"""

import hashlib
import json
import os
import platform
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from filelock import FileLock

from devtasks.tools import ROOT
from mssql_lineage.base.errors import LineageError
from mssql_lineage.base.files import read_text
from mssql_lineage.render.rinstall import cache_folder, download_forbidden, install_environment

SUPPORTED = (sys.platform, platform.machine()) == ("linux", "x86_64")
UNSUPPORTED = "Microsoft's T-SQL binder is installed on Linux x86-64 only."

# The binder needs .NET Core 3.1, which needs these two. All are past their end of life: never ship them.
_RUNTIME = ("dotnet-runtime ==3.1.32", "openssl ==1.1.1w", "icu ==69.1")
_WHEEL = "mssql-cli==1.0.0"
_WHEEL_SHA256 = "edb3850ab8ffa077c64270f27263f6377fdb5bd5bb5c5b4990c5fb08f49627b6"
_ASSEMBLIES = (
    "Microsoft.SqlServer.TransactSql.ScriptDom Microsoft.SqlServer.Dac* Microsoft.SqlServer.Types "
    "Microsoft.Data.Tools.* Microsoft.Build* System.Data.SqlClient System.IO.Packaging "
    "System.ComponentModel.Composition System.Composition.* System.Security.Permissions"
).split()


def project_scripts() -> dict[str, str]:
    return {path.relative_to(ROOT).as_posix(): read_text(path) for path in sorted(ROOT.glob("sql/**/*.sql"))}


def findings(scripts: Mapping[str, str]) -> list[str]:
    """What is wrong with these scripts and sql/, as one database. A name such as sql/x.sql replaces it."""
    return _ask_binder({**project_scripts(), **scripts})


def references(scripts: Mapping[str, str]) -> list[tuple[list[str], list[str]]]:
    """The parts of each module's name, with those of each column that it refers to."""
    return _ask_binder(scripts, "references")


def _ask_binder(scripts: Mapping[str, str], *mode: str) -> list[Any]:
    if not SUPPORTED:
        raise LineageError(UNSUPPORTED)
    runtime = install_environment("dotnet-3.1", _RUNTIME)
    run = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("tsql_binder.py"), _assemblies(), *mode],
        input=json.dumps(scripts),
        env=os.environ | {"DOTNET_ROOT": str(runtime / "lib/dotnet")},
        capture_output=True,
        encoding="utf-8",
    )
    if run.returncode != 0:
        raise LineageError(f"The T-SQL check stopped with exit code {run.returncode}.\n{run.stderr}")
    return list(json.loads(run.stdout))


def _assemblies() -> Path:
    folder = cache_folder() / f"tsql-{_WHEEL_SHA256[:12]}"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _unpack(_download(Path(scratch)), Path(scratch, "lib")).rename(folder)
    return folder


def _download(folder: Path) -> Path:
    if download_forbidden():
        raise LineageError(f"LINEAGE_NO_DOWNLOAD forbids downloading {_WHEEL}.")
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:"]
    if subprocess.call([*pip, "--dest", str(folder), _WHEEL]) != 0:
        raise LineageError(f"pip could not download {_WHEEL}.")
    (wheel,) = folder.glob("*.whl")
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != _WHEEL_SHA256:
        raise LineageError(f"{wheel.name} does not have the expected SHA-256.")
    return wheel


def _unpack(wheel: Path, folder: Path) -> Path:
    folder.mkdir()
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if any(fnmatch(name, f"mssqlcli/mssqltoolsservice/bin/{each}.dll") for each in _ASSEMBLIES):
                (folder / Path(name).name).write_bytes(archive.read(name))
    return folder


def main(files: list[str]) -> int:
    try:
        found = findings(
            {Path(os.path.relpath(file, ROOT)).as_posix(): read_text(Path(file)) for file in files}
        )
    except (LineageError, OSError) as error:
        found = [str(error)]
    print("\n".join(found) or "No findings.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
