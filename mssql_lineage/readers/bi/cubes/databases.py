"""Finds the files of each multidimensional database: those that a project lists, or those of a folder."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.cubes.documents import distinct_names, root_of, text_of
from mssql_lineage.readers.code_folder import CodeFolder, ending, joined

_ROOTS = {
    ".database": "Database",
    ".ds": "DataSource",
    ".dsv": "DataSourceView",
    ".dim": "Dimension",
    ".cube": "Cube",
    ".partitions": "Cube",
}


class Part(NamedTuple):
    file: str
    element: Element

    @property
    def name(self) -> str:
        return text_of(self.element, "Name") or text_of(self.element, "ID")


@dataclass
class Database:
    file: str
    name: str
    #: Those that it may be deployed under.
    other_names: list[str] = field(default_factory=list)
    #: By the ending that such a part's file has, then by its folded ID.
    parts: dict[str, dict[str, Part]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, kind: str, part: Part) -> bool:
        return self.parts[kind].setdefault(fold(text_of(part.element, "ID")), part) is part

    def part(self, kind: str, identifier: str) -> Part | None:
        return self.parts[kind].get(fold(identifier))


def _stem(file: str) -> str:
    return posixpath.splitext(posixpath.basename(file))[0]


def _with_files(database: Database, files: list[str], folder: CodeFolder, *, whole: bool = True) -> Database:
    copies = []
    for file in files:
        with folder.errors_as_problems(file):
            part = Part(file, root_of(folder, file, _ROOTS[ending(file)]))
            copies += [] if database.add(ending(file), part) else [file]
    folder.note_skipped(copies, "another file of the database has the same ID")
    # The flows of one file depend on the others.
    if not whole or any(fold(file) in folder.kept for file in files):
        folder.kept.update(map(fold, files))
    for part in database.parts[".database"].values():
        database.other_names.append(database.name)
        database.name = part.name or database.name
    return database


def _of_project(file: str, folder: CodeFolder) -> Database:
    root, home = root_of(folder, file, "Project"), posixpath.dirname(file)
    written = [each.text or "" for each in root.iter("FullPath")]
    written += [each.get("Include", "") for each in root.iterfind("ItemGroup/*")]
    listed = dict.fromkeys(joined(home, each) for each in written if ending(each.strip()) in _ROOTS)
    files = [found for each in listed if (found := folder.named(each, file))]
    targets = [each.text for each in root.iter("TargetDatabase") if each.text]
    return _with_files(Database(file, _stem(file), targets), files, folder, whole=len(files) == len(listed))


def _of_build(file: str, folder: CodeFolder) -> Database:
    root = root_of(folder, file, "Database")
    database = Database(file, text_of(root, "Name") or _stem(file))
    for kind in (".ds", ".dsv", ".dim", ".cube"):
        for element in root.iterfind(f"{_ROOTS[kind]}s/{_ROOTS[kind]}"):
            database.add(kind, Part(file, element))
    return database


def _of_loose(home: str, named: str, folder: CodeFolder) -> Database:
    """Of two files with one ID, the shorter name is taken for the original."""
    beside = [posixpath.join(home, each.name) for each in (folder.root / home).iterdir()]
    files = sorted((each for each in beside if ending(each) in _ROOTS), key=lambda each: (len(each), each))
    if named:
        files = [named, *(each for each in files if ending(each) not in (".cube", ending(named)))]
    return _with_files(Database(named or home, (folder.root / home).resolve().name), files, folder)


def databases_of(folder: CodeFolder, named: str) -> list[Database]:
    def files(kind: str) -> list[str]:
        return [named] * (ending(named) == kind) if named else folder.files(kind)

    found, projects = [], files(".dwproj")
    for file in projects:
        with folder.errors_as_problems(file, posixpath.dirname(file)):
            found.append(_of_project(file, folder))
    for file in files(".asdatabase"):
        with folder.errors_as_problems(file):
            # That of a tabular model is JSON.
            if not folder.read(file).lstrip().startswith("{"):
                found.append(_of_build(file, folder))
    homes = set(map(posixpath.dirname, projects))
    loose = [file for file in files(".cube") + files(".dim") if file not in folder.used]
    folder.note_skipped([each for each in loose if posixpath.dirname(each) in homes], "no .dwproj lists them")
    for home in sorted(set(map(posixpath.dirname, loose)) - homes):
        found.append(_of_loose(home, named, folder))
    names = distinct_names({each.file: each.name for each in found}, "Cube databases", folder)
    for each in found:
        each.other_names.append(each.name)
        each.name = names[each.file]
    return found
