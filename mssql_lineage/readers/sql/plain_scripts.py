"""Reads the .sql files that belong to no project, and works out their database."""

import posixpath
import re

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.names import fold
from mssql_lineage.readers.code_folder import CodeFolder, system_of
from mssql_lineage.readers.dbt import projects as dbt_projects
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql import migrations
from mssql_lineage.readers.sql.includes import Run, folded, once_each
from mssql_lineage.tsql.syntax.scripts import Script

_SYSTEM_DATABASES = ("master", "model", "msdb", "tempdb")


def _database(folder: CodeFolder, runs: list[Run]) -> str:
    """The one that USE names, else the folder's name."""
    used: dict[str, str] = {}
    for name in (name for run in runs for name in run.uses):
        if fold(name) not in ("", *_SYSTEM_DATABASES):
            used.setdefault(fold(name), name)
    database = next(iter(used.values())) if len(used) == 1 else folder.root.resolve().name or "Database"
    if not used or not all(run.uses for run in runs):
        folder.remarks.append(
            f"Code that names no database is put in '{database}'. "
            "Set it with --database, or with database in lineage.toml."
        )
    return database


def _scripts(folder: CodeFolder, files: list[str], options: ReadOptions) -> list[Script]:
    variables, system = folded(options.variables), system_of(options)

    def run(within: CodeFolder, file: str) -> Run:
        return Run(within, system, "", variables, {}, posixpath.dirname(file))

    # A file that another includes is read there, where its variables and database are set.
    trial, included = folder.for_trial(), set[str]()
    for file in files:
        if file not in included and re.search(r":[rR]\b", trial.text(file)):
            included.update(script.file for script in run(trial, file).scripts(file)[1:])
    runs: list[Run] = []
    found: list[Script] = []
    for file in sorted(files, key=included.__contains__):
        if file not in included or file not in folder.used:
            runs.append(run(folder, file))
            found += runs[-1].scripts(file)
    database = options.database or (_database(folder, runs) if files else "")
    alias = options.shared.aliases
    return once_each([s._replace(system=alias(s.system), database=s.database or database) for s in found])


def _as_migration(script: Script) -> Script:
    return script._replace(text=migrations.applied_text(script.text, script.variables), migration=True)


def of_file(folder: CodeFolder, file: str, options: ReadOptions) -> list[Script]:
    # With only one file, one that cannot be read fails the load.
    if not folder.read(file).strip():
        folder.remarks.append(f"{file} is empty.")
        return [Script(file, "", system_of(options), options.database)]
    if dbt_projects.is_template(folder.script(file)):
        raise BadInput(f"{folder.root / file} is a dbt template. Load its project, or target/manifest.json.")
    scripts = _scripts(folder, [file], options)
    scripts = [
        script._replace(process=options.process or ("" if script.file == file else script.file))
        for script in scripts
    ]
    return list(map(_as_migration, scripts)) if options.format == "migrations" else scripts


def of_folder(folder: CodeFolder, files: list[str], options: ReadOptions) -> list[Script]:
    files = dbt_projects.plain_scripts(folder, files)
    steps = set(files) if options.format == "migrations" else set()
    if not options.format:
        steps = migrations.recognised(files)
    undoing = migrations.undoing(files, steps)
    folder.note_skipped([file for file in files if file in undoing], "scripts that undo a migration")
    if steps and not options.format:
        folder.remarks.append(
            f"Read as migrations, so that a DROP removes what came before: {len(steps - undoing):,}. "
            "--format tsql reads them as plain scripts."
        )
    files = [file for file in files if file not in undoing]
    scripts = _scripts(folder, migrations.in_order(files) if steps else files, options)
    scripts = [script._replace(process=options.process or script.file) for script in scripts]
    return [_as_migration(script) if script.file in steps else script for script in scripts]
