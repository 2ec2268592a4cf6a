"""Finds the dbt projects of a folder, their manifests, and the .sql files that are dbt's own."""

import json
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import read_bytes
from mssql_lineage.model.code_files import holders, is_under
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Problem
from mssql_lineage.readers.code_folder import CodeFolder, joined

MANIFEST, CATALOG, SETTINGS = "manifest.json", "catalog.json", "dbt_project.yml"
HOW_TO_COMPILE = "Run `dbt docs generate`"
NO_MANIFEST = f"this dbt project has no target/manifest.json. {HOW_TO_COMPILE} in it, and load it again."
_PACKAGES = ("dbt_packages", "dbt_modules")
_DEFAULT_PATHS = {
    "model": "models",
    "seed": "seeds",
    "snapshot": "snapshots",
    "test": "tests",
    "macro": "macros",
    "analysis": "analyses",
    "target": "target",
    "packages-install": "dbt_packages",
}
_OLD_SETTINGS = {"source": "model", "data": "seed", "modules": "packages-install"}
#: A setting's value is on its line, or in a list below it.
_PATH_SETTING = re.compile(r"^([a-z-]+)-paths?[ \t]*:(.*(?:\n[ \t\]#-].*)*)", re.M)
_PATH = re.compile(r"""#.*|"([^"\n]*)"|'([^'\n]*)'|([\w.][\w./\\-]*)""")
_MARK = re.compile(rb'"dbt_schema_version"\s*:\s*"[^"]{0,60}manifest')
_JINJA = re.compile(
    r"^[^'\n]{0,200}?\{\{-?\s*(?:ref|source|config)\s*\(|^\s*\{%-?\s*(?:macro|snapshot|test)\s", re.M
)


class Project(NamedTuple):
    #: The folder that the manifest's paths start from, and the manifest, which is empty if there is none.
    home: str
    manifest: str
    #: Each of dbt's folders, by its setting.
    paths: dict[str, list[str]]

    @property
    def folders(self) -> list[str]:
        beside = posixpath.dirname(self.manifest)
        built = [posixpath.join(beside, each) for each in ("compiled", "run")] if self.manifest else []
        return [*(path for paths in self.paths.values() for path in paths), *built]


def is_manifest(path: Path) -> bool:
    """A damaged one is known by where it lies."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    if path.name.lower() != MANIFEST:
        with path.open("rb") as file:
            return bool(_MARK.search(file.read(4096).replace(b"\0", b"")))
    data, beside = read_bytes(path), path.resolve().parent
    if _MARK.search(data.replace(b"\0", b"")):
        return True
    if beside.name == "target" and (beside.parent / SETTINGS).is_file():
        return True
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return beside.name == "target" or (beside / CATALOG).is_file()
    return False


def lacks_manifest(problem: Problem) -> bool:
    return problem.cause == NO_MANIFEST


def paths_in(home: str, settings: str) -> dict[str, list[str]]:
    found = {setting: [path] for setting, path in _DEFAULT_PATHS.items()}
    for setting, value in _PATH_SETTING.findall(settings.replace("\r", "")):
        paths = [path for groups in _PATH.findall(value) if (path := "".join(groups)) and "{" not in path]
        if paths and (setting := _OLD_SETTINGS.get(setting, setting)) in found:
            found[setting] = paths
    return {setting: [joined(home, path) for path in paths] for setting, paths in found.items()}


def _named(folder: CodeFolder, name: str) -> list[str]:
    """Not those of installed packages, which the manifest takes in."""
    files = folder.files(posixpath.splitext(name)[1])
    found = (file for file in files if posixpath.basename(file).lower() == name)
    return [file for file in found if not any(part in _PACKAGES for part in file.split("/"))]


def _manifests(folder: CodeFolder) -> list[str]:
    found = []
    for file in _named(folder, MANIFEST):
        with folder.errors_as_problems(file):
            found += [file] if is_manifest(folder.root / file) else []
    return found


def of_folder(folder: CodeFolder) -> list[Project]:
    """A project has one manifest: that of its target folder, or else the nearest, such as one under docs."""
    paths: dict[str, dict[str, list[str]]] = {}
    for file in _named(folder, SETTINGS):
        text, home = "", posixpath.dirname(file)
        with folder.errors_as_problems(file):
            text = folder.read(file)
        paths[home] = paths_in(home, text)
    manifests: dict[str, list[str]] = {home: [] for home in paths}
    for file in _manifests(folder):
        beside = posixpath.dirname(file)
        alone = posixpath.dirname(beside) if posixpath.basename(beside) == "target" else beside
        home = next((each for each in reversed(holders(beside)) if each in paths), alone)
        manifests.setdefault(home, []).append(file)
    projects = []
    for home, files in manifests.items():
        own = paths.get(home) or paths_in(home, "")
        files.sort(key=lambda file: (posixpath.dirname(file) not in own["target"], file.count("/")))
        projects.append(Project(home, "".join(files[:1]), own))
        folder.note_skipped(files[1:], "other manifests of a dbt project")
    installed = {fold(path) for each in projects for path in each.paths["packages-install"]}
    return [each for each in projects if not is_under(each.home, installed)]


def plain_scripts(folder: CodeFolder, files: list[str]) -> list[str]:
    """Without dbt's templates and its copies of them. The manifest stands for those."""
    trial = folder.for_trial(listed=True)
    folders: set[str] = set()
    for project in of_folder(trial):
        # With no settings, a folder called models or tests may be anything.
        is_certain = (folder.root / project.home / SETTINGS).is_file()
        own = project.folders if is_certain else project._replace(paths={}).folders
        folders.update(map(fold, [*own, *(posixpath.join(project.home, each) for each in _PACKAGES)]))
    files = [file for file in files if not is_under(file, folders)]
    templates = set()
    for file in files:
        with suppress(BadInput, OSError):
            templates.update([file] if is_template(trial.read(file)) else [])
    if templates and not folders:
        why = "dbt templates, for which a load needs the project's manifest.json"
        folder.note_skipped([file for file in files if file in templates], why)
    return [file for file in files if file not in templates]


def is_template(text: str) -> bool:
    if "{{" not in text and "{%" not in text:
        return False
    return bool(_JINJA.search(re.sub(r"--.*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?", "", text)))
