"""Names the activities of a pipeline, and gives the order that it states."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from mssql_lineage.model.catalog import StatedStep, process_at
from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines.documents import Json, line_of, parts, word
from mssql_lineage.readers.pipelines.resources import arms_of


def process_of(container: str, activity: Json) -> str:
    return process_at(f"{container} / {word(activity, 'name')}")


def is_active(activity: Json) -> bool:
    return word(activity, "state").lower() != "inactive"


def _earlier(activities: list[Json]) -> dict[int, list[int]]:
    """For the position of each activity, those of the ones that it depends on."""
    positions = {fold(word(each, "name")): at for at, each in enumerate(activities)}
    named = ([fold(word(link, "activity")) for link in parts(each, "dependsOn")] for each in activities)
    return {at: [positions[name] for name in names if name in positions] for at, names in enumerate(named)}


def in_order(activities: list[Json]) -> list[Json]:
    try:
        return [activities[at] for at in TopologicalSorter(_earlier(activities)).static_order()]
    except CycleError:
        return activities


def stated(activities: list[Json], container: str, within: str = "") -> Iterator[StatedStep]:
    """An inactive activity does nothing, but those after it still wait for those before it."""
    for activity, earlier in zip(activities, _earlier(activities).values(), strict=True):
        process = process_of(container, activity)
        after = tuple(dict.fromkeys(process_of(container, activities[at]) for at in earlier))
        yield StatedStep(process, after, within, line_of(activity))
        for arm in arms_of(activity) if is_active(activity) else ():
            yield from stated(arm, process, process)
