"""Finds an R that can draw, and installs a private one when the machine has none."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mssql_lineage.base.console import say
from mssql_lineage.base.errors import RenderError
from mssql_lineage.render import rinstall
from mssql_lineage.render.rprobe import fault_of

FONTS = ("font-ttf-dejavu", "font-ttf-opensans", "font-ttf-noto-cjk")
PRIVATE_NAME = "R"
# R 4.2 is what SQL Server runs, but conda-forge did not build it for every system: Windows has none.
PRIVATE_SPECS = ("r-base 4.2.*" if sys.platform == "linux" else "r-base >=4.2", "r-igraph", *FONTS)

_BY_HAND = (
    'Install R 3.5 or later with cairo, run install.packages("igraph") in it, '
    "and put its Rscript on PATH or name it in LINEAGE_RSCRIPT."
)
# What `conda activate` puts on PATH. On Windows, R's libraries are found through these.
_WINDOWS_FOLDERS = ("", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin")


@dataclass(frozen=True)
class Rscript:
    """A program, and the whole environment to run it with."""

    path: Path
    env: dict[str, str] = field(repr=False)


def find_rscript() -> Rscript:
    """The Rscript in LINEAGE_RSCRIPT, else one of the machine's that can draw, else the private one."""
    if named := os.environ.get("LINEAGE_RSCRIPT", "").strip().strip('"'):
        return _named(named)
    faults = []
    for path in _on_this_machine():
        rscript = rscript_at(path)
        fault = fault_of(rscript.path, rscript.env)
        if not fault:
            return rscript
        faults.append(f"{path} {fault}.")
    prefix = rinstall.installed_environment(PRIVATE_NAME, PRIVATE_SPECS)
    return rscript_in(prefix or _install_private(" ".join(faults) or "R was not found."))


def rscript_in(prefix: Path) -> Rscript:
    """The Rscript of a conda environment."""
    return rscript_at(prefix / ("Scripts/Rscript.exe" if _on_windows() else "bin/Rscript"))


def rscript_at(path: Path) -> Rscript:
    env = {key: value for key, value in os.environ.items() if key not in ("R_HOME", "R_DEFAULT_PACKAGES")}
    if not _on_windows():
        env["LC_ALL"] = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    prefix = _conda_prefix(path)
    return Rscript(path, _activated(env, prefix) if prefix else env)


def _on_windows() -> bool:
    return sys.platform == "win32"


def _conda_prefix(path: Path) -> Path | None:
    return next((folder for folder in path.resolve().parents if (folder / "conda-meta").is_dir()), None)


def _activated(env: dict[str, str], prefix: Path) -> dict[str, str]:
    """Packages built for another R crash a conda R, so it sees only its own library."""
    folders = _WINDOWS_FOLDERS if _on_windows() else ("bin",)
    fonts = prefix / ("Library/etc/fonts" if _on_windows() else "etc/fonts")
    return {key: value for key, value in env.items() if not key.startswith(("R_LIBS", "FONTCONFIG_"))} | {
        "PATH": os.pathsep.join([*(str(prefix / folder) for folder in folders), env.get("PATH", os.defpath)]),
        "R_LIBS_USER": str(prefix / "lib/R/library"),
        "FONTCONFIG_PATH": str(fonts),
        # On macOS, Pango would ask Core Text, which does not know the environment's fonts.
        "PANGOCAIRO_BACKEND": "fontconfig",
    }


def _named(named: str) -> Rscript:
    found = shutil.which(Path(named).expanduser())
    if not found:
        raise RenderError(f"LINEAGE_RSCRIPT is {named}, which is not a program. Give the path of Rscript.")
    rscript = rscript_at(Path(found).absolute())
    if fault := fault_of(rscript.path, rscript.env):
        raise RenderError(f"LINEAGE_RSCRIPT is {named}, which {fault}. {_BY_HAND}")
    return rscript


def _on_this_machine() -> Iterator[Path]:
    found = [shutil.which("Rscript", path=folder) for folder in os.get_exec_path() if folder]
    # /bin and /usr/bin are often one folder.
    yield from {Path(path).resolve(): Path(path).absolute() for path in found if path}.values()
    # R's Windows installer leaves PATH alone.
    for variable, folder in (("PROGRAMFILES", "R"), ("LOCALAPPDATA", "Programs/R")):
        if root := os.environ.get(variable):
            yield from sorted(Path(root, folder).glob("R-*/bin/Rscript.exe"), reverse=True)


def _install_private(reason: str) -> Path:
    if rinstall.download_forbidden():
        raise RenderError(f"{reason} LINEAGE_NO_DOWNLOAD forbids downloading R. {_BY_HAND}")
    cache = rinstall.cache_folder()
    # R starts through a shell script that has its own folder written in it, unquoted.
    if not _on_windows() and re.search(r"""[\s'"`$&;|<>()\\*?#:]""", str(cache)):
        raise RenderError(
            f"{reason} A private R cannot run from {cache}. "
            "Set LINEAGE_CACHE to a folder with no space, quote or other shell character in its path."
        )
    say(f"{reason} A private R with igraph and fonts will be installed from conda-forge, once.")
    try:
        return rinstall.install_environment(PRIVATE_NAME, PRIVATE_SPECS)
    except RenderError as error:
        raise RenderError(f"{error}\nOr use an R of your own. {_BY_HAND}") from error
