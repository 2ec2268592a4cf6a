"""Turns SSDT projects into scripts, with each project and each of its references in the right database."""

import posixpath
from pathlib import PurePosixPath
from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.readers.code_folder import CodeFolder, ending, holders, system_of
from mssql_lineage.readers.damage import ends_inside
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql import dacpac
from mssql_lineage.readers.sql.includes import Run, Seen, folded, once_each
from mssql_lineage.readers.sql.sqlproj import Project, Reference, read_project
from mssql_lineage.tsql.syntax.scripts import Script


class Place(NamedTuple):
    system: str
    database: str


def read_projects(folder: CodeFolder, files: list[str]) -> list[Project]:
    projects = []
    for file in files:
        with folder.errors_as_problems(file, posixpath.dirname(file)):
            projects.append(read_project(folder, file))
    return projects


def outside(folder: CodeFolder, project_files: list[str], files: list[str]) -> list[str]:
    """The files that are in no project's folder, and that no project has taken."""
    homes = set(map(posixpath.dirname, project_files))
    return [file for file in files if file not in folder.used and homes.isdisjoint(holders(file))]


def _build(folder: CodeFolder, project: Project, place: Place, variables: dict[str, str]) -> list[Script]:
    seen: Seen = {}
    found: dict[str, list[Script]] = {"PreDeploy": [], "Build": [], "PostDeploy": []}
    home = posixpath.dirname(project.file)
    # What a deployment script includes is no part of the build, even if a wildcard takes it.
    for kind in ("PreDeploy", "PostDeploy", "Build"):
        for path in project.items[kind].values():
            if (file := folder.named(path, project.file)) and file not in seen:
                found[kind] += Run(folder, *place, variables, seen, home).scripts(file)
    folder.state.listed.update(seen)
    return once_each([script for scripts in found.values() for script in scripts])


class _Solution:
    def __init__(self, folder: CodeFolder, projects: list[Project], options: ReadOptions) -> None:
        self.folder, self.options, self.given = folder, options, folded(options.variables)
        self.projects = {fold(project.file): project for project in projects}
        only = options.database if len(projects) == 1 else ""
        self.places = {key: Place(system_of(options), only or p.name) for key, p in self.projects.items()}
        # A project goes where the code, or the user, says that a reference to it leads.
        for reference in (reference for project in projects for reference in project.references):
            if place := self.places.get(fold(reference.file)):
                self.places[fold(reference.file)] = Place(
                    options.shared.aliases(self.given.get(reference.server_variable, place.system)),
                    reference.literal or self.given.get(reference.database_variable, place.database),
                )
        self._done: set[tuple[str, Place]] = set()

    def deployed(self) -> list[str]:
        """The scripts that run before and after a deployment."""
        items = (each.items[kind] for each in self.projects.values() for kind in ("PreDeploy", "PostDeploy"))
        return [self.folder.spelled(path) or path for each in items for path in each.values()]

    def _variables(self, project: Project) -> dict[str, str]:
        variables = dict(project.variables)
        for reference in project.references:
            if place := self.places.get(fold(reference.file)):
                variables |= {
                    reference.server_variable: place.system,
                    reference.database_variable: place.database,
                }
            else:
                variables.setdefault(reference.database_variable, PurePosixPath(reference.file).stem)
        variables.pop("", None)
        return variables | self.given

    def _add_reference(self, reference: Reference, place: Place, home: str) -> None:
        """A reference from outside the load gives its definitions, if it is on this machine."""
        folder, name = self.folder, PurePosixPath(reference.file)
        if ending(name.name) not in (".sqlproj", ".dacpac") or fold(name.stem) in ("master", "msdb"):
            return
        file = None
        with folder.errors_as_problems(reference.file):
            if file := folder.spelled(reference.file):
                folder.used.add(file)
                other, file = (
                    CodeFolder((folder.root / file).parent, folder.encoding),
                    posixpath.basename(file),
                )
                if ending(file) == ".dacpac":
                    scripts = dacpac.scripts(other, file, self.options, place.database)
                else:
                    project = read_project(other, file)
                    scripts = _build(other, project, place, self._variables(project))
                folder.referenced_scripts += [script._replace(system=place.system) for script in scripts]
                return
        if file:
            folder.state.dependent.add(fold(home))
        folder.remarks.append(
            f"The reference {reference.file} is missing or unreadable, so its tables are not known."
        )

    def scripts(self, project: Project, place: Place) -> list[Script]:
        variables = {"databasename": place.database} | self._variables(project)
        self._done.add((fold(project.file), place))
        scripts = []
        for reference in project.references:
            key = fold(reference.file)
            there = Place(
                self.options.shared.aliases(variables.get(reference.server_variable, place.system)),
                reference.literal or variables.get(reference.database_variable, place.database),
            )
            if (key, there) in self._done or (key in self.projects and any(reference[1:])):
                continue
            self._done.add((key, there))
            if key in self.projects:
                # A reference to the same database is deployed into this one too.
                scripts += self.scripts(self.projects[key], there)
            else:
                self._add_reference(reference, there, posixpath.dirname(project.file))
        return scripts + _build(self.folder, project, place, variables)


def scripts(folder: CodeFolder, projects: list[Project], options: ReadOptions) -> list[Script]:
    solution = _Solution(folder, projects, options)
    found = [
        s
        for key, project in solution.projects.items()
        for s in solution.scripts(project, solution.places[key])
    ]
    if options.database and len(projects) > 1:
        folder.remarks.append(
            "Each project is its own database: the one given is only for code outside them."
        )
    homes = {posixpath.dirname(project.file) for project in projects}
    left = [f for f in folder.files(".sql") if f not in folder.used and not homes.isdisjoint(holders(f))]
    if folder.state.damaged or any(ends_inside(folder.state.texts.get(f, "")) for f in solution.deployed()):
        # A damaged script may be the one that included them.
        folder.kept.update(map(fold, left))
    folder.note_skipped(left, ".sql files that their project neither builds nor deploys")
    return [script._replace(process=options.process or script.file) for script in found]
