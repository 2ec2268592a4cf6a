"""Finds the models of a folder, and names each by its path."""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.code_files import holders
from mssql_lineage.readers.bi.tabular.elements import of_json
from mssql_lineage.readers.code_folder import CodeFolder, ending, joined

_ITEM = re.compile(r"(.+)\.(?:SemanticModel|Dataset)", re.I)
_DEPLOYED = re.compile(r"<DeploymentServerDatabase>([^<]+)<")
_ROOT_FILES = ("model.tmdl", "database.tmdl")


class Saved(NamedTuple):
    #: Its one file, or its folder of TMDL.
    place: str
    files: list[str]
    name: str
    #: What a report's path leads to.
    path: Path
    in_power_bi: bool
    other_names: tuple[str, ...] = ()


def _saved(folder: CodeFolder, place: str, files: list[str]) -> Saved:
    path = (folder.root / place).resolve()
    if path.is_file() and ending(place) in (".pbix", ".pbit"):
        return Saved(place, files, path.stem, path, in_power_bi=True)
    home = path.parent if path.is_file() or path.name.lower() == "definition" else path
    if item := _ITEM.fullmatch(home.name):
        return Saved(place, files, item[1], home, in_power_bi=True)
    if not path.is_file():
        return Saved(place, files, home.name, home, (home / "definition.pbism").exists())
    if path.stem.lower() != "model":
        return Saved(place, files, path.stem, path, in_power_bi=False)
    if project := min(home.glob("*.smproj"), default=None):
        deployed = tuple(_DEPLOYED.findall(folder.read(joined(posixpath.dirname(place), project.name))))
        return Saved(place, files, project.stem, path, False, deployed)
    return Saved(place, files, home.name, home, (home / "definition.pbism").exists())


def _is_tmdl_root(path: Path) -> bool:
    return path.name.lower() == "definition" or any((path / name).is_file() for name in _ROOT_FILES)


def _in_folder(folder: CodeFolder) -> dict[str, list[str]]:
    """Text comes first, so that it keeps its name beside a .pbix of the same model."""
    found: dict[str, list[str]] = {}
    scripts = []
    for file in folder.files(".tmdl"):
        above = sorted({"", *holders(file)} - {file}, key=len, reverse=True)
        if (root := next((each for each in above if _is_tmdl_root(folder.root / each)), None)) is None:
            scripts.append(file)
        else:
            found.setdefault(root, []).append(file)
    folder.note_skipped(scripts, "TMDL with no model.tmdl beside or above it")
    return found | {file: [file] for kind in (".bim", ".pbix", ".pbit") for file in folder.files(kind)}


def _within(folder: CodeFolder, place: str) -> dict[str, list[str]]:
    """The models of a folder that the named file leads to."""
    inner = CodeFolder(folder.root / place)
    return {
        posixpath.normpath(posixpath.join(place, root)): [joined(place, file) for file in files]
        for root, files in _in_folder(inner).items()
    }


def _of_project(folder: CodeFolder, file: str) -> dict[str, list[str]]:
    """A .pbip names its reports, and each of those the folder of its model, unless that is published."""
    found: dict[str, list[str]] = {}
    for artifact in of_json(folder.read(file), file).children("artifacts"):
        report = joined("", artifact.child("report").text("path"))
        link = joined(report, "definition.pbir")
        with folder.errors_as_problems(link, ""):
            by_path = of_json(folder.read(link), link).child("datasetReference").child("byPath").text("path")
            if by_path and not (folder.root / joined(report, by_path)).is_dir():
                raise BadInput(f"the folder of its model, {by_path}, is missing.")
            if by_path:
                found |= _within(folder, joined(report, by_path))
    return found


def _of_file(folder: CodeFolder, file: str) -> dict[str, list[str]]:
    if ending(file) == ".pbip":
        return _of_project(folder, file)
    if ending(file) == ".tmdl":
        home = folder.root.resolve()
        if root := next(filter(_is_tmdl_root, (home, home.parent)), None):
            return _within(folder, Path(os.path.relpath(root, home)).as_posix())
    return {file: [file]}


def find(folder: CodeFolder, file: str) -> list[Saved]:
    """Those that a named file leads to, or all."""
    found = []
    with folder.errors_as_problems(file, ""):
        for place, files in (_of_file(folder, file) if file else _in_folder(folder)).items():
            with folder.errors_as_problems(place):
                found.append(_saved(folder, place, files))
    return found
