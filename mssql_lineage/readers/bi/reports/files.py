"""Finds the reports of a feed, and opens each."""

import posixpath
from pathlib import PurePosixPath
from zipfile import is_zipfile

from mssql_lineage.base.archives import open_zip
from mssql_lineage.model.external_names import POWER_BI
from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.reports import legacy, links, pbir
from mssql_lineage.readers.bi.reports.documents import Documents, document, errors_as_problems, member
from mssql_lineage.readers.bi.reports.report import Link, Report
from mssql_lineage.readers.code_folder import CodeFolder, ending, holders, joined

_ZIPS = (".pbix", ".pbit")


def _homes(folder: CodeFolder, file: str) -> list[str]:
    """The zip file or the folder of each report."""
    if ending(file) in _ZIPS:
        return [file]
    if ending(file) == ".pbip":
        with errors_as_problems(folder, file, ""):
            paths = [each["report"]["path"].text() for each in document(folder.read(file), file)["artifacts"]]
            return [home for path in paths if path and (home := folder.named(joined("", path), file))]
        return []
    if file:
        return [""] if file.lower() in ("definition.pbir", "report.json") else []
    homes = [posixpath.dirname(each) for each in folder.files(".pbir")]
    for each in folder.files(".json"):
        home, _, name = each.lower().removesuffix("/definition/report.json").rpartition("/")
        if name.endswith(".report"):
            homes.append(posixpath.dirname(posixpath.dirname(each)))
        elif name == "report.json" and home.endswith(".report"):
            homes.append(posixpath.dirname(each))
    return [*(each for kind in _ZIPS for each in folder.files(kind)), *dict.fromkeys(homes)]


def _names(folder: CodeFolder, homes: list[str]) -> dict[str, str]:
    """A report whose name is taken has its path in its name, as a model does."""
    names, taken = {}, set[str]()
    for home in homes:
        path = PurePosixPath(home or folder.root.resolve().name)
        names[home] = name = (path.stem if ending(path.name) in (*_ZIPS, ".report") else path.name).strip()
        if fold(name) in taken:
            names[home] = f"{name} ({home})"
            folder.remarks.append(f"Two reports are called {name}, so one is loaded as {names[home]}.")
        taken.add(fold(name))
    return names


def _of_zip(folder: CodeFolder, file: str, name: str) -> Report | None:
    if fold(file) in folder.state.damaged and not is_zipfile(folder.root / file):
        # The reader of models has said why.
        return None
    with errors_as_problems(folder, file), open_zip(folder.root / file) as archive:
        members = {each.replace("\\", "/").lower(): each for each in sorted(archive.namelist())}
        link = Link(PurePosixPath(file).stem.strip(), POWER_BI, file)
        if "connections" in members and not members.keys() & {"datamodel", "datamodelschema"}:
            link = links.of_connections(member(archive, members["connections"], file)) or link
        paths = {key.removeprefix("report/"): members[key] for key in members if key.startswith("report/")}
        report, documents = Report(name, file, link), Documents(folder, file, paths, archive)
        if "definition/report.json" in paths:
            pbir.read(report, documents)
        elif "layout" in paths:
            legacy.read(report, documents.json("layout"))
        else:
            return None
        return report
    return None


def _of_folder(documents: Documents, name: str) -> Report | None:
    folder, home, paths = documents.folder, documents.home, documents.paths
    file = paths.get("definition.pbir") or posixpath.join(home, "definition.pbir")
    report = None
    with errors_as_problems(folder, file, home):
        report = Report(name, file, links.of_definition(documents.json("definition.pbir"), home))
    if not report:
        return None
    is_legacy = "report.json" in paths and "definition/report.json" not in paths
    with errors_as_problems(folder, paths["report.json"] if is_legacy else home or file, home):
        if is_legacy:
            legacy.read(report, documents.json("report.json"))
        else:
            pbir.read(report, documents)
        return report
    return None


def reports(folder: CodeFolder, file: str) -> list[Report]:
    homes = _homes(folder, file)
    paths: dict[str, dict[str, str]] = {home: {} for home in homes if ending(home) not in _ZIPS}
    for each in [*folder.files(".pbir"), *folder.files(".json")] if paths else []:
        for home in paths.keys() & holders(each):
            paths[home][each[len(home) :].lstrip("/").lower()] = each
    found = (
        _of_folder(Documents(folder, home, paths[home]), name)
        if home in paths
        else _of_zip(folder, home, name)
        for home, name in _names(folder, homes).items()
    )
    return [report for report in found if report]
