"""What a factory, a Synapse workspace or a folder of Fabric items holds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_NAME
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.pipelines.documents import Json, get, line_of, part, parts, word

PIPELINE, DATASET, LINKED_SERVICE, DATA_FLOW = "pipeline", "dataset", "linked service", "data flow"
TRIGGER, NOTEBOOK, FACTORY = "trigger", "notebook", "factory"
_ARMS = ("activities", "ifTrueActivities", "ifFalseActivities", "defaultActivities")


class Resource(NamedTuple):
    kind: str
    name: str
    properties: Json
    file: str

    @property
    def type(self) -> str:
        """In lower case."""
        return word(self.properties, "type").lower()

    @property
    def line(self) -> int:
        return line_of(self.properties)


class Item(NamedTuple):
    """An item of a Fabric workspace, as its .platform file describes it."""

    kind: str
    name: str
    folder: str
    description: str = ""


@dataclass(eq=False)
class Factory:
    system: str
    name: str
    resources: dict[tuple[str, str], Resource] = field(default_factory=dict)
    #: The file of each resource that cannot be read. The keys of both are the kind and the folded name.
    damaged: dict[tuple[str, str], str] = field(default_factory=dict)
    global_parameters: Json = field(default_factory=dict)

    def add(self, resource: Resource) -> None:
        """Of two copies, such as the source and its export, the first counts."""
        key = resource.kind, fold(resource.name)
        if key not in self.damaged:
            self.resources.setdefault(key, resource)

    def find(self, kind: str, name: str) -> Resource | None:
        return self.resources.get((kind, fold(name)))

    def all(self, kind: str) -> list[Resource]:
        return [each for each in self.resources.values() if each.kind == kind]

    @cached_property
    def passed_to_datasets(self) -> dict[str, set[str]]:
        """Each way in which activities write a dataset's parameters, by its folded name."""
        found = defaultdict(set)
        for pipeline in self.all(PIPELINE):
            for each in activities_in(parts(pipeline.properties, "activities")):
                own = part(each, "typeProperties", "dataset")
                for reference in (*parts(each, "inputs"), *parts(each, "outputs"), own):
                    found[fold(word(reference, "referenceName"))].add(str(part(reference, "parameters")))
        return found

    def name_of(self, pipeline: str) -> Name:
        return Name(self.system, self.name, "", pipeline)


def arms_of(activity: Json) -> list[Any]:
    """The lists of activities that a container holds."""
    settings = part(activity, "typeProperties")
    cases = [get(each, "activities") for each in parts(settings, "cases")]
    return [arm for arm in (*cases, *(get(settings, key) for key in _ARMS)) if arm is not None]


def activities_in(activities: list[Json]) -> Iterator[Json]:
    """At any depth."""
    for each in activities:
        yield each
        for arm in arms_of(each):
            yield from activities_in(arm)


def _check_activities(activities: Any) -> None:
    if not isinstance(activities, list):
        raise BadInput("its activities are not a list.")
    for each in activities:
        if not (word(each, "name") and word(each, "type")):
            where = f" on line {line_of(each)}" if line_of(each) else ""
            raise BadInput(f"its activity{where} has no name or no type.")
        for arm in arms_of(each):
            _check_activities(arm)


def _holds_activities(resource: Resource) -> bool:
    """Under any key. A pipeline that is merely empty has none."""
    return any(word(each, "type") for key in resource.properties for each in parts(resource.properties, key))


def checked(resource: Resource) -> Resource:
    if len(resource.name) > MAX_NAME:
        raise BadInput(f"its name is over the limit of {MAX_NAME:,} characters.")
    if resource.kind == PIPELINE:
        found = get(resource.properties, "activities")
        if found is None and _holds_activities(resource):
            raise BadInput("it has no `activities`.")
        _check_activities([] if found is None else found)
    return resource
