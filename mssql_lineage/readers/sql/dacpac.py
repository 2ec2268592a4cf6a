"""Turns a .dacpac's model back into scripts, one for each object."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath, PureWindowsPath
from typing import IO
from xml.etree.ElementTree import Element, ParseError
from zipfile import ZipFile

from defusedxml.ElementTree import iterparse, parse

from mssql_lineage.base.archives import open_zip
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import decode
from mssql_lineage.model.reading import Problem
from mssql_lineage.readers.code_folder import CodeFolder, system_of
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql import ddl
from mssql_lineage.readers.sql.dacpac_model import additions, definition, parts_of
from mssql_lineage.readers.sql.includes import folded
from mssql_lineage.tsql.syntax.scripts import Script


def _variables(data: Element) -> dict[str, str]:
    """A dacpac keeps the names of variables, and seldom a value. A reference's is the name of its dacpac."""
    values = {each.get("Name", ""): each.get("Value", "") for each in data}
    if data.get("Category") == "SqlCmdVariables":
        return values
    found = re.search(r"\$\(([\w-]+)\)\]?\Z", values.get("ExternalParts", ""))
    return {found[1]: PureWindowsPath(values.get("LogicalName", "")).stem} if found else {}


def _entries(model: IO[bytes]) -> Iterator[Element]:
    """The children of Header and Model, each dropped once it has been used."""
    above: list[Element] = []
    for event, element in iterparse(model, ("start", "end")):
        if event == "start":
            above.append(element)
            continue
        above.pop()
        if len(above) == 2:
            yield element
            above[-1].clear()


def _contents(
    archive: ZipFile, folder: CodeFolder, file: str
) -> tuple[list[tuple[str, str]], dict[str, str]]:
    """Each object's label and text, and the variables."""
    objects: list[tuple[str, str]] = []
    variables: dict[str, str] = {}
    added: dict[str, list[str]] = defaultdict(list)

    def label_of(name: str) -> str:
        return f"{file}/{'.'.join(parts_of(name))}"

    with archive.open("model.xml") as model:
        for element in _entries(model):
            for owner, statement in additions(element):
                added[label_of(owner)].append(statement)
            if element.get("Category"):
                variables |= {
                    name: value or variables.get(name, "") for name, value in _variables(element).items()
                }
            elif (text := definition(element)) is not None:
                label = label_of(element.get("Name", ""))
                if text:
                    objects.append((label, text))
                else:
                    folder.note_unread(
                        label,
                        Problem(label, "", "the dacpac has no T-SQL for it: it may be encrypted, or CLR."),
                    )
    objects = [(label, ddl.script(text, added[label])) for label, text in objects]
    for member, at in (("postdeploy.sql", len(objects)), ("predeploy.sql", 0)):
        if member in archive.namelist():
            with folder.errors_as_problems(label := f"{file}/{member}"):
                objects.insert(at, (label, decode(archive.read(member), "it")))
    return objects, variables


def scripts(folder: CodeFolder, file: str, options: ReadOptions, database: str = "") -> list[Script]:
    path = folder.root / file
    with open_zip(path) as archive:
        if "model.xml" not in archive.namelist():
            raise BadInput(f"{path} is not a dacpac: it has no model.xml.")
        try:
            if not database and "DacMetadata.xml" in archive.namelist():
                with archive.open("DacMetadata.xml") as metadata:
                    database = parse(metadata).findtext("{*}Name", "").strip()
            objects, declared = _contents(archive, folder, file)
        except (ParseError, ValueError, LookupError) as error:
            raise BadInput(f"{path} holds XML that cannot be read: {error}.") from None
    database = database or PurePosixPath(file).stem
    known = {name: value for name, value in declared.items() if value}
    variables = {"databasename": database} | folded(known) | folded(options.variables)
    if unset := [name for name in declared if name.casefold() not in variables]:
        folder.remarks.append(f"{file} has no value for {', '.join(unset)}. Set variables in lineage.toml.")
    system = system_of(options)
    return [
        Script(label, text, system, database, options.process or label, variables) for label, text in objects
    ]
