"""Reads what a .sqlproj lists, in the classic or the SDK style. Conditions and imports are not evaluated."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.names import fold
from mssql_lineage.readers.code_folder import CodeFolder, ending, joined

_SCRIPT_ITEMS = ("PreDeploy", "Build", "PostDeploy", "None")
_OWN_FOLDER = re.compile(r"\A\$\((MSBuildProjectDirectory|MSBuildThisFileDirectory|ProjectDir)\)[\\/]?", re.I)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Reference(NamedTuple):
    """Another project, a dacpac or a package. With none of the last three, it is in the same database."""

    file: str
    literal: str
    database_variable: str
    server_variable: str


@dataclass
class Project:
    file: str
    #: For each kind of item, the paths that it lists, by their folded form.
    items: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    variables: dict[str, str] = field(default_factory=dict)
    references: list[Reference] = field(default_factory=list)

    @property
    def name(self) -> str:
        """As its dacpac is named. The project's own Name property has `_` for each `-` and space."""
        return PurePosixPath(self.file).stem


def _value(item: Element, name: str) -> str:
    return (item.get(name) or item.findtext(f"{{*}}{name}") or "").strip()


def _paths(folder: CodeFolder, home: str, listed: str) -> dict[str, str]:
    paths = []
    for written in filter(str.strip, listed.split(";")):
        path = joined(home, unquote(_OWN_FOLDER.sub("", written.strip())))
        if re.search("[*?]", path) and not path.startswith("../"):
            pieces = re.split(r"(\*\*/|\*\*|\*|\?)", fold(path))
            pattern = re.compile("".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces))
            paths += [file for file in folder.files(".sql") if pattern.fullmatch(fold(file))]
        else:
            paths.append(path)
    return {fold(path): path for path in paths}


def _reference(item: Element, kind: str, home: str) -> Reference:
    written = _value(item, "HintPath") or item.get("Include", "")
    file = f"{written}.nupkg" if kind == "PackageReference" else joined(home, unquote(written))
    variables = (_value(item, f"{part}SqlCmdVariable").casefold() for part in ("Database", "Server"))
    return Reference(file, _value(item, "DatabaseVariableLiteralValue"), *variables)


def _root(folder: CodeFolder, file: str) -> Element:
    try:
        root: Element = fromstring(folder.read(file).lstrip())
    except (ParseError, ValueError) as error:
        raise BadInput(f"{folder.root / file} is not the XML of a project: {error}.") from None
    if root.tag.rpartition("}")[2] != "Project":
        raise BadInput(f"{folder.root / file} is XML, but not a project.")
    return root


def read_project(folder: CodeFolder, file: str) -> Project:
    root, project, home = _root(folder, file), Project(file), posixpath.dirname(file)
    sdk = root.get("Sdk") or any(root.find(path) is not None for path in ("{*}Sdk", "{*}Import[@Sdk]"))
    if sdk and root.findtext("{*}PropertyGroup/{*}EnableDefaultSqlItems", "").strip().lower() != "false":
        project.items["Build"] = _paths(folder, home, "**/*.sql")
    for item in root.iterfind(".//{*}ItemGroup/*"):
        kind = item.tag.rpartition("}")[2]
        if kind in _SCRIPT_ITEMS:
            added, excluded, removed = (
                _paths(folder, home, item.get(a, "")) for a in ("Include", "Exclude", "Remove")
            )
            project.items[kind] |= {
                k: p for k, p in added.items() if k not in excluded and ending(p) == ".sql"
            }
            for key in removed:
                project.items[kind].pop(key, None)
        elif kind == "SqlCmdVariable":
            # Value is most often $(SqlCmdVar__1), which stands for one developer's own setting.
            values = (_value(item, "DefaultValue"), _value(item, "Value"))
            if value := next((value for value in values if value and "$(" not in value), ""):
                project.variables[item.get("Include", "").casefold()] = unquote(value)
        elif kind in ("ProjectReference", "ArtifactReference", "PackageReference"):
            project.references.append(_reference(item, kind, home))
    for key in project.items["None"] if sdk else ():
        project.items["Build"].pop(key, None)
    return project
