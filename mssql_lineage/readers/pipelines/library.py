"""Finds the factories and Fabric items of a folder, and reads their files."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.external_names import DATA_FACTORY, FABRIC
from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.reports.documents import errors_as_problems
from mssql_lineage.readers.code_folder import CodeFolder, holders
from mssql_lineage.readers.pipelines import recognition, templates
from mssql_lineage.readers.pipelines.documents import Json, get, parse, part, without_comments, word
from mssql_lineage.readers.pipelines.recognition import BESIDE_A_PIPELINE, EXPORTED, FABRIC_FILE, FOLDERS
from mssql_lineage.readers.pipelines.resources import (
    FACTORY,
    LINKED_SERVICE,
    PIPELINE,
    Factory,
    Item,
    Resource,
    checked,
)

_PARAMETER_FILES = (
    "ARMTemplateParametersForFactory.json",
    "TemplateParametersForWorkspace.json",
    "arm_template_parameters.json",
    "ArmTemplateParameters_master.json",
)


def _stem(file: str) -> str:
    return posixpath.splitext(posixpath.basename(file))[0]


class Library:
    def __init__(self, folder: CodeFolder, named: str) -> None:
        self.folder, self._named = folder, named
        self.factories: dict[tuple[str, str], Factory] = {}
        #: By the logical id of each, folded.
        self.items: dict[str, Item] = {}
        #: The factory and pipeline in each item's folder.
        self.in_folder: dict[str, tuple[Factory, Resource]] = {}
        #: Whether a file that cannot be read may start pipelines.
        self.lacks_callers = False
        files = [named, *self._beside()] if named else folder.files(".json")
        fabric = [file for file in files if posixpath.basename(file).lower() == FABRIC_FILE]
        starts = {file: self._sort_of(file) for file in files if file not in fabric}
        self._read_sources(starts)
        # The whole export comes before its parts.
        for file in sorted(
            (f for f, sort in starts.items() if sort == "template"), key=lambda f: f.count("/")
        ):
            self._read_template(file)
        if fabric:
            self._read_items()
        for file in fabric:
            self._read_fabric(file)

    def listed(self, ending: str) -> list[str]:
        """The folder's files. One that is named alone may lie in any folder, which is not searched."""
        return [] if self._named else self.folder.files(ending)

    def _beside(self) -> list[str]:
        root = self.folder.root.resolve()
        found = (path for name in BESIDE_A_PIPELINE for path in sorted((root.parent / name).glob("*.json")))
        return [f"../{each.parent.name}/{each.name}" for each in found] if root.name == "pipeline" else []

    def _sort_of(self, file: str) -> str:
        start = recognition.start_of(path := self.folder.root / file)
        if EXPORTED.fullmatch(path.name) and not recognition.is_template(start):
            return "template"
        if recognition.is_template(start):
            return "template" if EXPORTED.fullmatch(path.name) or recognition.is_for_a_factory(path) else ""
        if recognition.is_resource(start) or file == self._named:
            return "resource"
        return "" if start.strip() else "blank"

    def _name_of(self, folder: str) -> str:
        return (self.folder.root / folder).resolve().name

    def _factory(self, system: str, name: str, home: str = "") -> Factory:
        """Folders of one name in different places are different factories."""
        return self.factories.setdefault((system, home or fold(name)), Factory(system, name))

    @contextmanager
    def _costing_only(self, file: str, *, may_call: bool = True) -> Iterator[None]:
        """A file that was named alone is refused instead."""
        if file == self._named:
            try:
                yield
            except BadInput as error:
                path = self.folder.root / file
                cause = str(error).replace(str(path), "it").removeprefix("it, ")
                raise BadInput(f"{path}: {cause}") from None
            return
        with errors_as_problems(self.folder, file):
            yield
            return
        self.lacks_callers |= may_call

    def _place(self, file: str) -> tuple[str, str]:
        """The folder of its factory, and the kind that its own folder stands for."""
        folder = posixpath.dirname(file)
        kind = FOLDERS.get(posixpath.basename(folder).lower() or self._name_of("").lower(), "")
        return (posixpath.dirname(folder) if folder else "..") if kind else folder, kind

    def _read_sources(self, sorts: dict[str, str]) -> None:
        places = {file: self._place(file) for file, sort in sorts.items() if sort != "template"}
        homes = {
            home
            for file, (home, kind) in places.items()
            if kind and (sorts[file] == "resource" or (kind, sorts[file]) == (PIPELINE, "blank"))
        }
        found: dict[str, list[Resource]] = {}
        damaged = list[tuple[str, str, str]]()
        for file, (home, kind) in places.items():
            is_expected = bool(kind) and home in homes
            if is_expected or sorts[file] == "resource":
                with self._costing_only(file, may_call=kind in ("", PIPELINE, "trigger", FACTORY)):
                    found.setdefault(home, []).extend(self._resource(file, kind if is_expected else ""))
                    continue
                damaged.append((home, kind, file))
        for home, own in found.items():
            named = [each.name for each in own if each.kind == FACTORY]
            named += [_stem(file) for where, kind, file in damaged if (where, kind) == (home, FACTORY)]
            factory = self._factory(DATA_FACTORY, (named or [self._name_of(home)])[0], f"/{home}")
            factory.damaged = {(k, fold(_stem(file))): file for where, k, file in damaged if where == home}
            for each in own:
                self._add(factory, each)

    def _resource(self, file: str, expected: str) -> list[Resource]:
        document = parse(self.folder.read(file))
        kind = recognition.kind_of(properties := recognition.properties_of(document))
        # Anything with a type and settings looks like a linked service, so its folder knows better.
        if expected == FACTORY or (kind in ("", LINKED_SERVICE) and expected and properties):
            kind = expected
        if not kind and (expected or file == self._named):
            raise BadInput(f"it is no {expected or PIPELINE}: it has no `properties` that describe one.")
        name = word(document, "name") or _stem(file)
        return [checked(Resource(kind, name, properties, file))] if kind else []

    @staticmethod
    def _add(factory: Factory, resource: Resource) -> None:
        factory.add(resource)
        if resource.kind == FACTORY:
            factory.global_parameters = (
                part(resource.properties, "globalParameters") | factory.global_parameters
            )

    def _given(self, file: str) -> Json:
        """The values in a template's parameters file. Without them, the template stays as it was."""
        names = (f"{_stem(file)}.parameters.json", *_PARAMETER_FILES)
        paths = (posixpath.join(posixpath.dirname(file), name) for name in names)
        if not (found := next(filter(None, map(self.folder.spelled, paths)), None)):
            return {}
        with errors_as_problems(self.folder, found):
            document = parse(without_comments(self.folder.read(found)))
            if not isinstance(get(document, "parameters"), dict):
                raise BadInput("it is no ARM parameters file: it has no `parameters`.")
            return part(document, "parameters")
        raise BadInput(f"its parameters in {found} cannot be read.")

    def _read_template(self, file: str) -> None:
        home = posixpath.dirname(file)
        with self._costing_only(file):
            template = parse(without_comments(self.folder.read(file)))
            if EXPORTED.fullmatch(posixpath.basename(file)) and get(template, "resources") is None:
                raise BadInput("it is no ARM template: it has no `resources`.")
            found = [
                (n, checked(each)) for n, each in templates.resources_of(template, self._given(file), file)
            ]
            if posixpath.basename(home).lower() == "linkedtemplates":
                home = posixpath.dirname(home)
            system = FABRIC if templates.is_for_fabric(template) else DATA_FACTORY
            for name, each in found:
                same = (f for f in self.factories.values() if name and fold(f.name) == fold(name))
                own = "" if name else f"/{home}"
                self._add(next(same, None) or self._factory(system, name or self._name_of(home), own), each)
            return
        # Another part of the export may need what it holds.
        if EXPORTED.fullmatch(posixpath.basename(file)):
            beside = (each for each in self.listed(".json") if posixpath.dirname(each) == home)
            others = {fold(each) for each in beside if EXPORTED.fullmatch(posixpath.basename(each))}
            self.folder.kept |= others
            self.folder.state.dependent |= others

    def _read_items(self) -> None:
        # The listing leaves out hidden files, so each is looked for beside those that it has.
        kinds = (".json", ".sql", ".sqlproj", ".py", ".ipynb", ".pq", ".pbism")
        folders = {"", *(each for k in kinds for file in self.listed(k) for each in holders(file)[:-1])}
        for folder in sorted(folders):
            if (self.folder.root / (file := posixpath.join(folder, ".platform"))).is_file():
                with self._costing_only(file):
                    document = parse(self.folder.read(file))
                    kind, name, description = (
                        word(document, "metadata", key) for key in ("type", "displayName", "description")
                    )
                    item = Item(kind, name or _stem(self._name_of(folder)), folder, description)
                    key = fold(word(document, "config", "logicalId"))
                    self.items[key if key and key not in self.items else f"/{folder}"] = item
                    continue
                # Any pipeline may name it.
                self.folder.state.dependent.update(fold(each) for each in self.listed(".json"))

    def _read_fabric(self, file: str) -> None:
        folder = posixpath.dirname(file)
        item = next((each for each in self.items.values() if each.folder == folder), None)
        name = item.name if item else _stem(self._name_of(folder))
        above = posixpath.dirname(folder) if folder else ".."
        factory = self._factory(FABRIC, self._name_of(above), f"/{above}")
        with self._costing_only(file):
            properties = part(parse(self.folder.read(file)), "properties")
            if get(properties, "activities") is None:
                raise BadInput("it is no pipeline: it has no activities.")
            if item and item.description:
                properties.setdefault("description", item.description)
            factory.add(resource := checked(Resource(PIPELINE, name, properties, file)))
            self.in_folder[folder] = factory, resource

    def schedules_beside(self, pipeline: Resource) -> Json:
        """A Fabric item keeps its schedules in a hidden file."""
        file = posixpath.join(posixpath.dirname(pipeline.file), ".schedules")
        with suppress(BadInput, OSError):
            return parse(self.folder.read(file))
        return {}
