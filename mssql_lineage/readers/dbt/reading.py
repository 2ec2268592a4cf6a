"""Reads the dbt projects of a folder, or one manifest."""

import posixpath
from collections.abc import Callable
from pathlib import Path

from mssql_lineage.base.console import count
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import read_text
from mssql_lineage.model.catalog import process_names
from mssql_lineage.model.code_files import is_under
from mssql_lineage.model.external_names import DBT_TEST
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Covered, Problem, Reading
from mssql_lineage.readers.code_folder import CodeFolder, ending
from mssql_lineage.readers.dbt import manifest as manifests
from mssql_lineage.readers.dbt import objects, places, projects, stated
from mssql_lineage.readers.dbt.manifest import Manifest
from mssql_lineage.readers.dbt.projects import CATALOG, HOW_TO_COMPILE, SETTINGS, Project
from mssql_lineage.readers.dbt.scripts import Scripts
from mssql_lineage.readers.interchange.nodes import Node as Json
from mssql_lineage.readers.options import ReadOptions

_OWN_ENDINGS = (".sql", ".py", ".yml", ".yaml", ".csv")
_VERBS = {"exposure": "dbt exposure ", "test": DBT_TEST}


def _parsed(path: Path, options: ReadOptions) -> Manifest:
    root = manifests.document(read_text(path), str(path), "manifest")
    beside = path.with_name(path.name.replace("manifest", "catalog") if "manifest" in path.name else CATALOG)
    beside = beside if beside.is_file() else path.with_name(CATALOG)
    catalog = Json(None, CATALOG, "$")
    if beside.is_file():
        catalog = manifests.document(read_text(beside), str(beside), "catalog")
    return manifests.read(root, catalog, options)


def _name_nodes(manifest: Manifest, project: Project) -> None:
    """A view's process is the view, as in T-SQL. Any other has dbt's name for the node."""
    nodes = manifest.nodes.values()
    views = process_names(node.table for node in nodes if node.table and node.is_view)
    for node in nodes:
        is_installed = node.package not in ("", manifest.project)
        home = f"{project.paths['packages-install'][0]}/{node.package}" if is_installed else project.home
        node.file = posixpath.join(home, node.path)
        named = f"{node.package}.{node.label}" if node.kind == "test" else node.id.partition(".")[2]
        if node.table and node.is_view and node.kind == "model":
            node.process = views[node.table.key]
        elif node.kind != "source":
            node.process = (_VERBS.get(node.kind, "dbt ") + named)[:400]


class _Project:
    def __init__(self, project: Project, path: Path, root: Path, options: ReadOptions) -> None:
        self._label, self._workspace = project.manifest, options.shared.workspace
        self._manifest = _parsed(path, options)
        _name_nodes(self._manifest, project)
        self._scripts = Scripts(self._manifest, root, path.parent)
        self._codebase = self._workspace.add(self._scripts.scripts)

    def _remarks(self, reading: Reading) -> list[str]:
        manifest, remarks = self._manifest, []
        if from_files := self._scripts.from_files:
            remarks.append(
                f"{self._label} has no compiled code for {count(len(from_files), 'model')}, so it was taken "
                f"from the folder compiled, which may be older. {HOW_TO_COMPILE} to be sure."
            )
        is_lacking = any("are not known" in each.cause for each in reading.problems)
        if is_lacking and not any(node.catalogued for node in manifest.nodes.values() if node.kind != "seed"):
            remarks.append(f"No {CATALOG} gives the columns for {self._label}. {HOW_TO_COMPILE}.")
        if manifest.disabled:
            remarks.append(f"Not read, as disabled in dbt: {manifest.disabled:,}.")
        return remarks

    def _list_objects(self, reading: Reading, stood_in: set[object]) -> None:
        catalog, nodes = self._workspace.catalog, self._manifest.nodes.values()
        # A source may be what another node builds.
        tables = {n.table.key: n for n in sorted(nodes, key=lambda n: n.kind != "source") if n.table}
        reading.objects = [each for each in reading.objects if each.name.whole_table.key not in tables]
        reading.declared = []
        for key, node in tables.items():
            is_known = key in catalog.tables or key in catalog.modules or key in catalog.synonyms
            elsewhere = node.kind == "source" and is_known and key not in stood_in
            found = list(objects.of_node(node, catalog, is_defined_elsewhere=elsewhere))
            reading.objects += found
            reading.declared += [each.name for each in found if node.kind != "source"]

    def read(self) -> Reading:
        scripts, found = self._scripts, self._workspace.read(self._codebase)
        origins = scripts.origins
        faulty = {origins[each.file].node for each in found.problems if each.file in origins}
        stood_in: set[object] = {each.name.key for each in found.objects if each.file in origins}
        reading = places.at_sources(found, origins)
        self._list_objects(reading, stood_in)
        reading.include(stated.lineage(self._manifest, reading, scripts.unread | faulty))
        reading.coverage += [
            Covered("partly understood", "CREATE", node.process, node.file, 0)
            for node in self._manifest.nodes.values()
            if node.table and node in scripts.unread
        ]
        kept = {fold(node.process) for node in scripts.not_understood}
        keeps = (lambda flow: fold(flow.process) in kept) if kept else None
        reading.include(Reading(problems=scripts.problems, keeps=keeps, remarks=self._remarks(reading)))
        return reading


def _held(folder: CodeFolder, project: Project, file: str, cause: str) -> Callable[[], Reading]:
    """The project stays as the feed last had it, and the other code in its folder does not."""
    problem = Problem(file, "", cause)
    is_certain = (folder.root / project.home / SETTINGS).is_file()
    for each in project.folders if is_certain else [file]:
        folder.note_unread(each, problem)

    def keeps(flow: Flow) -> bool:
        own = flow.evidence.file
        return ending(own) in _OWN_ENDINGS and own not in folder.used and is_under(own, {fold(project.home)})

    return lambda: Reading(keeps=keeps)


def _of_project(folder: CodeFolder, project: Project, options: ReadOptions) -> Callable[[], Reading]:
    if not project.manifest:
        return _held(folder, project, posixpath.join(project.home, SETTINGS), projects.NO_MANIFEST)
    path = folder.root / project.manifest
    try:
        return _Project(project, path, folder.root, options).read
    except (BadInput, OSError) as error:
        cause = f"it cannot be read: {error.strerror}" if isinstance(error, OSError) else str(error)
        cause = cause.replace(str(path), "it").replace(str(path.with_name(CATALOG)), f"its {CATALOG}")
        return _held(folder, project, project.manifest, cause.removesuffix(" Nothing was loaded."))


def prepare(folder: CodeFolder, file: str, options: ReadOptions) -> Callable[[], Reading] | None:
    if file:
        beside = folder.root.resolve()
        root = (
            beside
            if (beside / SETTINGS).is_file() or not (beside.parent / SETTINGS).is_file()
            else beside.parent
        )
        return _Project(Project("", file, projects.paths_in("", "")), folder.root / file, root, options).read
    found = [_of_project(folder, project, options) for project in projects.of_folder(folder)]

    def finish() -> Reading:
        reading = Reading()
        for read in found:
            reading.include(read())
        return reading

    return finish if found else None
