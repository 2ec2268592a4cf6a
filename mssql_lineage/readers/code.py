"""Reads T-SQL from a file or a folder: scripts, migrations, SSDT projects and dacpacs."""

from collections.abc import Callable
from pathlib import Path

from mssql_lineage.errors import BadInput
from mssql_lineage.model import Reading
from mssql_lineage.readers import dacpac, plain_scripts, projects
from mssql_lineage.readers.code_folder import CodeFolder, ending
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sqlproj import read_project
from mssql_lineage.tsql.scripts import Script


def _of_file(path: Path, folder: CodeFolder, options: ReadOptions) -> list[Script]:
    if options.format == "dacpac" or (not options.format and ending(path.name) == ".dacpac"):
        return dacpac.scripts(folder, path.name, options, options.database)
    if ending(path.name) == ".sqlproj":
        return projects.scripts(folder, [read_project(folder, path.name)], options)
    return plain_scripts.of_file(folder, path.name, options)


def _of_folder(folder: CodeFolder, options: ReadOptions) -> list[Script]:
    packages, project_files, loose = (folder.files(kind) for kind in (".dacpac", ".sqlproj", ".sql"))
    if options.format == "dacpac":
        project_files, loose = [], []
    if not (packages or project_files or loose):
        wanted = ".dacpac" if options.format == "dacpac" else ".sql, .sqlproj or .dacpac"
        raise BadInput(f"{folder.root} holds no code: no {wanted} file, outside bin, obj and hidden folders.")
    scripts: list[Script] = []
    if not (project_files or loose):
        for file in packages:
            with folder.costing_only(file):
                scripts += dacpac.scripts(folder, file, options, options.database * (len(packages) == 1))
        return scripts
    scripts += projects.scripts(folder, projects.read_projects(folder, project_files), options)
    scripts += plain_scripts.of_folder(folder, projects.outside(folder, project_files, loose), options)
    folder.pass_over([file for file in packages if file not in folder.used], "dacpacs beside source code")
    return scripts


def gather(path: Path, options: ReadOptions) -> tuple[list[Script], CodeFolder]:
    """The scripts in the order in which they count, and the folder, which knows what went wrong."""
    folder = CodeFolder(path if path.is_dir() else path.parent)
    scripts = _of_folder(folder, options) if path.is_dir() else _of_file(path, folder, options)
    if not (scripts or folder.problems):
        raise BadInput(" ".join([f"{path} holds no code to read.", *folder.remarks]))
    return scripts, folder


def prepared(scripts: list[Script], notes: Reading, options: ReadOptions) -> Callable[[], Reading]:
    """Make the definitions known now. Statements are followed later, once all feeds have given theirs."""
    workspace = options.shared.workspace
    codebase = workspace.add(scripts)

    def finish() -> Reading:
        reading = Reading()
        reading.include(notes)
        reading.include(workspace.read(codebase))
        return reading

    return finish


def prepare(path: Path, options: ReadOptions) -> Callable[[], Reading]:
    scripts, folder = gather(path, options)
    if folder.lent:
        options.shared.workspace.add(folder.lent)
    return prepared(scripts, folder.notes(), options)
