"""Reads code from a file or a folder: scripts, migrations, SSDT projects, dacpacs, packages and reports."""

from collections.abc import Callable
from pathlib import Path
from zipfile import is_zipfile

from mssql_lineage.base.errors import NoCode
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers import folder_readers
from mssql_lineage.readers.code_folder import CodeFolder, ending, system_of
from mssql_lineage.readers.file_matches import add_file_matches
from mssql_lineage.readers.namesakes import unjoined
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql import dacpac, plain_scripts, projects
from mssql_lineage.readers.sql.codebase import prepared
from mssql_lineage.readers.sql.sqlproj import read_project
from mssql_lineage.readers.ssis import packages
from mssql_lineage.tsql.syntax.scripts import Script

_SSIS = (".dtsx", ".dtproj", ".ispac")
_KINDS = {"dacpac": ".dacpac", "ssis": ".dtsx or .ispac", "pipelines": "pipeline", "dbt": "dbt manifest"}
_MAPPINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


def _of_file(path: Path, folder: CodeFolder, options: ReadOptions) -> list[Script]:
    if options.format == "dacpac" or (not options.format and ending(path.name) == ".dacpac"):
        return dacpac.scripts(folder, path.name, options, options.database)
    if ending(path.name) == ".sqlproj":
        return projects.scripts(folder, [read_project(folder, path.name)], options)
    return plain_scripts.of_file(folder, path.name, options)


def _of_folder(folder: CodeFolder, options: ReadOptions) -> list[Script]:
    built, project_files, loose = (folder.files(kind) for kind in (".dacpac", ".sqlproj", ".sql"))
    if options.format == "dacpac":
        project_files, loose = [], []
    scripts: list[Script] = []
    if not (project_files or loose):
        for file in built:
            with folder.errors_as_problems(file):
                scripts += dacpac.scripts(folder, file, options, options.database if len(built) == 1 else "")
        return scripts
    scripts += projects.scripts(folder, projects.read_projects(folder, project_files), options)
    scripts += plain_scripts.of_folder(folder, projects.outside(folder, project_files, loose), options)
    folder.note_skipped([file for file in built if file not in folder.used], "dacpacs beside source code")
    return scripts


def _only_ssis(path: Path, options: ReadOptions) -> bool:
    return options.format == "ssis" or (not options.format and path.is_file() and ending(path.name) in _SSIS)


def gather(path: Path, options: ReadOptions) -> tuple[list[Script], CodeFolder]:
    """The scripts in the order in which they count, and the folder, which knows what went wrong."""
    folder = CodeFolder(path if path.is_dir() else path.parent, options.encoding)
    if _only_ssis(path, options) or folder_readers.is_theirs(path, options.format):
        return [], folder
    return _of_folder(folder, options) if path.is_dir() else _of_file(path, folder, options), folder


def _packages(path: Path, folder: CodeFolder, options: ReadOptions) -> list[packages.Package]:
    if path.is_dir() or ending(path.name) == ".dtproj":
        return packages.of_folder(folder) if options.format in ("", "ssis") else []
    if not _only_ssis(path, options):
        return []
    return (packages.of_archive if is_zipfile(path) or ending(path.name) == ".ispac" else packages.of_file)(
        folder, path.name
    )


def prepare(path: Path, options: ReadOptions) -> Callable[[], Reading]:
    scripts, folder = gather(path, options)
    options.shared.systems.append(system_of(options))
    found = _packages(path, folder, options)
    others = folder_readers.prepare_all(folder, "" if path.is_dir() else path.name, options)
    if path.is_dir():
        sheets = sorted(each.name for each in path.iterdir() if ending(each.name) in _MAPPINGS)
        folder.note_skipped(sheets, "sheets, which are loaded one by one")
    if not (scripts or found or others or folder.problems):
        any_kind = ".sql, .sqlproj, .dacpac, .dtsx, .ispac, pipeline, dbt, model or report"
        kinds = _KINDS.get(options.format, any_kind)
        where = f": no {kinds} file, outside bin, obj and hidden folders" if path.is_dir() else " to read"
        raise NoCode(" ".join([f"{path} holds no code{where}.", *folder.remarks]))
    if folder.referenced_scripts:
        options.shared.workspace.add(folder.referenced_scripts)
    folder.note_unfinished()
    folder.state.others = options.shared.code_files
    folder.state.others.append(folder.state)
    options.shared.packages += [packages.catalog_name(each.file, folder) for each in found]
    if found:
        from mssql_lineage.readers.ssis.reading import Packages

        ssis = Packages(found, folder, options)
        scripts, others = scripts + ssis.scripts, [ssis.read, *others]
    of_scripts = prepared(scripts, folder.notes(), options)

    def finish() -> Reading:
        reading = of_scripts()
        for read in others:
            reading.include(read())
        add_file_matches(reading, has_damage=bool(folder.problems))
        reading.problems += unjoined(reading, options.shared.workspace)
        named = {each.file for each in reading.problems}
        reading.problems += [
            Problem(file, "", f"it ends inside {inside}, so it seems cut short.")
            for file, inside in folder.state.unfinished.items()
            if file not in named
        ]
        return reading

    return finish
