"""Turns a .dacpac's model back into scripts, one for each object."""

import re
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
from mssql_lineage.readers.sql.includes import folded
from mssql_lineage.tsql.syntax.scripts import Script

_TABLES = ("SqlTable", "SqlExternalTable", "SqlTableType")
_MODULE = re.compile(
    r"Sql(View|Procedure|DmlTrigger|DatabaseDdlTrigger|ScalarFunction|\w+TableValuedFunction)"
)


def _parts(name: str) -> list[str]:
    return [part.replace("]]", "]") for part in re.findall(r"\[((?:[^\]]|\]\])*)\]", name)] or [name]


def _property(element: Element, name: str) -> str:
    found = element.find(f"{{*}}Property[@Name='{name}']")
    return "" if found is None else found.get("Value") or found.findtext("{*}Value", "")


def _related(element: Element, name: str) -> list[Element]:
    """The first child of each entry: an element, or a reference to one."""
    entries = element.iterfind(f"{{*}}Relationship[@Name='{name}']/{{*}}Entry")
    return [entry[0] for entry in entries if len(entry)]


def _column(element: Element) -> ddl.Column:
    types = {
        each.get("Name") for kind in _related(element, "TypeSpecifier") for each in _related(kind, "Type")
    }
    return ddl.Column(
        _parts(element.get("Name", ""))[-1],
        identity=_property(element, "IsIdentity") == "True",
        hidden=_property(element, "IsHidden") == "True",
        generated=bool(types & {"[rowversion]", "[timestamp]"})
        or _property(element, "GeneratedAlwaysType") not in ("", "0"),
        formula=_property(element, "ExpressionScript"),
    )


def _module(element: Element) -> str:
    """Empty if the model lacks its text."""
    holder = next(iter(_related(element, "FunctionBody")), element)
    body = _property(holder, "BodyScript") or _property(holder, "QueryScript")
    note = holder.find("{*}Annotation[@Type='SysCommentsObjectAnnotation']")
    if note is None or not body or not (header := _property(note, "HeaderContents")):
        return ""
    parent = "".join(each.get("Name", "") for each in _related(element, "Parent"))
    return (
        f"{ddl.renamed(header, element.get('Name', ''), parent)} {body} {_property(note, 'FooterContents')}"
    )


def _definition(element: Element) -> str | None:
    """None for an object that has no part in lineage."""
    kind, name = element.get("Type", ""), element.get("Name", "")
    if kind in _TABLES and (columns := _related(element, "Columns")):
        return ddl.table(name, map(_column, columns), kind == "SqlTableType")
    if kind == "SqlSynonym":
        return ddl.synonym(name, _property(element, "ForObjectScript"))
    return _module(element) if _MODULE.fullmatch(kind) else None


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
    with archive.open("model.xml") as model:
        for element in _entries(model):
            if element.get("Category"):
                variables |= {
                    name: value or variables.get(name, "") for name, value in _variables(element).items()
                }
            elif (text := _definition(element)) is not None:
                label = f"{file}/{'.'.join(_parts(element.get('Name', '')))}"
                if text:
                    objects.append((label, text))
                else:
                    folder.note_unread(
                        label,
                        Problem(label, "", "the dacpac has no T-SQL for it: it may be encrypted, or CLR."),
                    )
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
