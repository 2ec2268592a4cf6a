"""Finds the packages of a folder or an .ispac, each with its project's connections and parameters."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from mssql_lineage.base.archives import open_zip
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import decode, read_text
from mssql_lineage.model.external_names import SSIS
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Problem
from mssql_lineage.readers.code_folder import CodeFolder, ending, joined
from mssql_lineage.readers.ssis.documents import properties
from mssql_lineage.readers.xml_documents import parse

#: The package format of SQL Server 2012.
_OLDEST_FORMAT = 6

_ROOTS = {".conmgr": "ConnectionManager", ".params": "Parameters", ".dtproj": "Project"}
_Files = dict[str, Callable[[], str]]


class Project(NamedTuple):
    connections: list[Element]
    parameters: list[Element]


class Package(NamedTuple):
    file: str
    #: What its processes start with.
    name: str
    root: Element
    project: Project


def _listed(folder: CodeFolder, file: str, root: Element) -> list[str]:
    """The connections that a .dtproj lists. Each of its files that is missing is a problem."""
    paths = (".//Packages/Package", ".//ConnectionManagers/ConnectionManager")
    names = [each.get("Name", "") for path in paths for each in root.iterfind(path)]
    names += [each.text or "" for each in root.iterfind(".//DtsPackage/FullPath")]
    listed = [joined(posixpath.dirname(file), name) for name in names if name]
    for path in listed:
        folder.named(path, file)
    return [path for path in listed if ending(path) == ".conmgr"]


def _uses_parameters(files: _Files) -> bool:
    with suppress(BadInput, OSError):
        return any("$Project::" in read() for read in files.values())
    return True


def _project(folder: CodeFolder, files: _Files) -> Project:
    project = Project([], [])
    needed = [file for file in files if ending(file) in (".conmgr", ".params")]
    for file, read in files.items():
        if tag := _ROOTS.get(ending(file)):
            with folder.errors_as_problems(file):
                root = parse(read(), str(folder.root / file))
                if root.tag not in (tag, "EncryptedData"):
                    raise BadInput(f"{folder.root / file} is XML, but not what SSIS writes in such a file.")
                project.connections.extend([root] if root.tag == "ConnectionManager" else [])
                project.parameters.extend(root.iterfind("Parameter"))
                needed += _listed(folder, file, root)
    endings = {ending(file): file for file in files}
    if ".dtproj" in endings and ".params" not in endings and _uses_parameters(files):
        needed.append(joined(posixpath.dirname(endings[".dtproj"]), "Project.params"))
        folder.named(needed[-1], endings[".dtproj"])
    if any(fold(file) in folder.state.damaged for file in needed):
        # Without it, the packages beside it would give other flows.
        folder.state.damaged.update(fold(file) for file in files if ending(file) == ".dtsx")
    return project


def _fault(root: Element) -> str:
    if root.tag == "EncryptedData":
        return "the package is encrypted. Save it with the protection level DontSaveSensitive."
    version = properties(root).get("packageformatversion", "").strip()
    if version.isdecimal() and int(version[:4]) < _OLDEST_FORMAT:
        return "the package is older than SQL Server 2012. Upgrade it in Visual Studio."
    return ""


def _package(folder: CodeFolder, file: str, text: str, project: Project) -> list[Package]:
    root = parse(text, str(folder.root / file))
    if cause := _fault(root):
        folder.note_unread(file, Problem(file, "", cause))
        return []
    if root.tag != "Executable":
        raise BadInput(f"{folder.root / file} is not an SSIS package.")
    return [Package(file, PurePosixPath(file).stem, root, project)]


def _of_files(folder: CodeFolder, files: _Files) -> Iterator[Package]:
    project = _project(folder, files)
    for file, read in files.items():
        if ending(file) == ".dtsx":
            with folder.errors_as_problems(file):
                yield from _package(folder, file, read(), project)


def _member(archive: ZipFile, name: str, label: str) -> str:
    return decode(archive.read(name), label)


def of_archive(folder: CodeFolder, file: str) -> list[Package]:
    with open_zip(folder.root / file) as archive:
        paths = {f"{file}/{unquote(name)}": name for name in sorted(archive.namelist())}
        if not any(ending(path) == ".dtsx" for path in paths):
            raise BadInput(f"{folder.root / file} holds no SSIS package.")
        files: _Files = {
            p: partial(_member, archive, name, str(folder.root / p)) for p, name in paths.items()
        }
        return list(_of_files(folder, files))


def of_file(folder: CodeFolder, file: str) -> list[Package]:
    """One package, with the connections and parameters that lie beside it."""
    beside = {each.name: partial(read_text, each) for each in sorted(folder.root.iterdir()) if each.is_file()}
    return _package(
        folder,
        file,
        folder.read(file),
        _project(folder, {name: read for name, read in beside.items() if ending(name) != ".dtproj"}),
    )


def of_folder(folder: CodeFolder) -> list[Package]:
    homes: dict[str, _Files] = {}
    for kind in (".dtsx", *_ROOTS):
        for file in folder.files(kind):
            homes.setdefault(posixpath.dirname(file), {})[file] = partial(read_text, folder.root / file)
    packages = [package for files in homes.values() for package in _of_files(folder, files)]
    if folder.files(".dtsx"):
        folder.note_skipped(folder.files(".ispac"), "ispacs beside packages")
    for file in [] if folder.files(".dtsx") else folder.files(".ispac"):
        with folder.errors_as_problems(file):
            packages += of_archive(folder, file)
    # Packages of one name are told apart by their folders.
    counts = Counter(fold(package.name) for package in packages)
    return [p if counts[fold(p.name)] == 1 else p._replace(name=p.file[: -len(".dtsx")]) for p in packages]


def catalog_name(file: str, folder: CodeFolder) -> Name:
    path = PurePosixPath(file)
    return Name(SSIS, path.parent.name or folder.root.resolve().name, "", path.stem)
