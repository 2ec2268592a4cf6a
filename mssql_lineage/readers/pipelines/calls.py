"""The pipelines of a feed, and which of them an activity calls."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from mssql_lineage.model.external_names import FABRIC
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import exactly
from mssql_lineage.readers.pipelines import steps, triggers
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.documents import Json, get, parts, word
from mssql_lineage.readers.pipelines.library import Library
from mssql_lineage.readers.pipelines.resources import PIPELINE, Factory, Resource, arms_of
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable


@dataclass(eq=False)
class Pipeline:
    factory: Factory
    resource: Resource
    name: Name
    process: str
    schedules: list[str] = field(default_factory=list)
    #: What each of its triggers passes.
    passed: list[Json] = field(default_factory=list)
    is_called: bool = False

    @property
    def activities(self) -> list[Json]:
        return parts(self.resource.properties, "activities")


def _callee(activity: Json) -> Any:
    settings = get(activity, "typeProperties")
    return (
        get(settings, "pipeline", "referenceName")
        or get(settings, "pipelineId")
        or get(settings, "pipelineName")
    )


def _active(activities: list[Json]) -> Iterator[Json]:
    for each in filter(steps.is_active, activities):
        yield each
        for arm in arms_of(each):
            yield from _active(arm)


class Pipelines:
    def __init__(self, library: Library) -> None:
        self._library = library
        found = [(factory, each) for factory in library.factories.values() for each in factory.all(PIPELINE)]
        namesakes, taken = Counter(fold(each.name) for _, each in found), Counter[Name]()
        self._by_name: dict[tuple[Factory, str], Pipeline] = {}
        for factory, each in found:
            name = factory.name_of(each.name)
            taken[name.key] += 1
            if taken[name.key] > 1:
                name = name._replace(database=f"{name.database} ({taken[name.key]})")
            process = f"{name.database}.{each.name}" if namesakes[fold(each.name)] > 1 else each.name
            self._by_name[factory, fold(each.name)] = Pipeline(factory, each, name, process)
        self.all = list(self._by_name.values())
        for factory in library.factories.values():
            for start in triggers.starts(factory):
                if started := self._by_name.get((factory, fold(start.pipeline))):
                    started.schedules.append(start.when)
                    started.passed.append(start.passed)
        for factory, each in library.in_folder.values():
            started = self._by_name[factory, fold(each.name)]
            started.schedules += triggers.of_fabric(library.schedules_beside(each))
            started.passed += [{}] if started.schedules else []
        for caller in self.all:
            for activity in _active(caller.activities):
                if word(activity, "type").lower() in ("executepipeline", "invokepipeline"):
                    child = self._find(caller.factory, str(_callee(activity)))
                    if child and child is not caller:
                        child.is_called = True

    def _find(self, factory: Factory, written: str) -> Pipeline | None:
        """Fabric names a pipeline by the id of its item."""
        item = self._library.items.get(fold(written))
        if item and (found := self._library.in_folder.get(item.folder)):
            factory, written = found[0], found[1].name
        found_here = self._by_name.get((factory, fold(written)))
        if found_here or factory.system != FABRIC:
            return found_here
        # Fabric also starts the pipelines of factories, by name.
        others = [each for each in self.all if fold(each.resource.name) == fold(written)]
        return others[0] if len(others) == 1 else None

    def called_by(self, step: ActivityStep) -> Pipeline:
        written, factory = step.text(_callee(step.activity)), step.factory
        if child := self._find(factory, written):
            step.note(child.name, "call")
            return child
        if not written:
            raise Unreadable("it names no pipeline")
        if HOLE in written:
            step.outcome.procedures.add(
                Name(exactly(factory.system), "*", "", exactly(written).replace(HOLE, "*"))
            )
            raise Unreadable("the pipeline that it runs is known only at run time")
        item = self._library.items.get(fold(written))
        step.note(name := factory.name_of(item.name if item else written), "call")
        raise Unreadable(f"the pipeline {name.table} that it runs is missing or cannot be read")
