"""The steps of a package: its tasks, containers and event handlers, in the order of their constraints."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from mssql_lineage.model.catalog import StatedStep, process_at
from mssql_lineage.readers.ssis.documents import is_true, property_expressions
from mssql_lineage.readers.ssis.packages import Package
from mssql_lineage.readers.xml_documents import line_of

_EARLY_EVENTS = ("OnPreValidate", "OnPostValidate", "OnPreExecute")


def is_disabled(element: Element) -> bool:
    """An expression may enable it at run time."""
    return is_true(element.get("Disabled")) and "disable" not in property_expressions(element)


def path_of(child: Element, outer: str) -> str:
    return f"{outer} / {child.get('EventName') or child.get('ObjectName')}"


def constraints(container: Element) -> Iterator[tuple[Element, Element]]:
    by_id = {each.get("refId"): each for each in container.iterfind("Executables/Executable")}
    for each in container.iterfind("PrecedenceConstraints/*"):
        if each.get("From") in by_id and each.get("To") in by_id:
            yield by_id[each.get("From")], by_id[each.get("To")]


def _waits(container: Element) -> dict[Element, list[Element]]:
    """What each enabled task waits for. A disabled one succeeds at once, and so passes its own waits on."""
    before = defaultdict(list)
    for first, second in constraints(container):
        before[second].append(first)
    tasks = container.findall("Executables/Executable")
    enabled = {each: list[Element]() for each in tasks if not is_disabled(each)}
    for task, found in enabled.items():
        waiting, seen = list(before[task]), {task}
        for other in waiting:
            if other not in seen:
                seen.add(other)
                if other in enabled:
                    found.append(other)
                else:
                    waiting += before[other]
    return enabled


def _with_handlers(container: Element) -> dict[Element, list[Element]]:
    """A handler runs before its container's tasks or after them, and so never beside one."""
    waits = _waits(container)
    handlers = [
        each
        for each in container.iterfind("EventHandlers/EventHandler")
        if not is_disabled(each) and each.find("Executables/Executable") is not None
    ]
    early = [each for each in handlers if each.get("EventName") in _EARLY_EVENTS]
    awaited = {other for others in waits.values() for other in others}
    last = [task for task in waits if task not in awaited]
    return {
        **{each: [] for each in early},
        **{task: others or early for task, others in waits.items()},
        **{each: last or early for each in handlers if each not in early},
    }


def steps_of(package: Package) -> tuple[StatedStep, ...]:
    found = []
    containers = [] if is_disabled(package.root) else [(package.root, package.name)]
    for container, path in containers:
        within = "" if container is package.root else process_at(path)
        for child, others in _with_handlers(container).items():
            after = tuple(process_at(path_of(other, path)) for other in others)
            found.append(StatedStep(process_at(path_of(child, path)), after, within, line_of(child)))
            containers.append((child, path_of(child, path)))
    return tuple(found)
