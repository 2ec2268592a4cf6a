"""Follows a data flow, component by component, from its sources to its destinations."""

import re
from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter
from xml.etree.ElementTree import Element

from mssql_lineage.model.names import fold
from mssql_lineage.readers.ssis import adapters, transforms
from mssql_lineage.readers.ssis.documents import properties, property_expressions
from mssql_lineage.readers.ssis.streams import Component, Stream
from mssql_lineage.readers.ssis.tasks import Task
from mssql_lineage.readers.ssis.transforms import Outputs
from mssql_lineage.tsql.syntax.words import Unreadable

#: Each one's name, that name in `contactInfo`, and the start of its GUID in SQL Server 2012.
_KINDS: dict[Callable[[Component], Outputs], str] = {
    adapters.source: """oledbsource 165a526d flatfilesource d23fd76b excelsource 8c084929 ssisodbcsrc
        odbcsource datareadersourceadapter ssisoraclesrc""",
    adapters.destination: """oledbdestination 4ada7eaa flatfiledestination 8da75fed exceldestination
        ssisodbcdst odbcdestination adonetdestination sqlserverdestination""",
    adapters.lookup: "lookup 671046b0",
    adapters.command: "oledbcommand 93ffec66",
    adapters.changing_dimension: "scd slowlychangingdimension 25bbb0c5",
    adapters.cache: "cache bf818e79",
    transforms.derived: "derivedcolumn 49928e82",
    transforms.converted: "dataconvert dataconversion 62b1106c",
    transforms.split: "conditionalsplit 7f88f654",
    transforms.sort: "sort 5b1a3ff5",
    transforms.merge_join: "mergejoin 14d43a4f",
    transforms.aggregate: "aggregate 5b201335",
    transforms.pivot: "pivot",
    transforms.audit: "lineage audit 4fce8297",
    transforms.row_count: "rowcount e2697d8c",
    transforms.record_set: "recordsetdestination c457fd7e",
    transforms.mapped: """copymap copycolumn charactermap c86c867a multicast ec139fbc unionall b594e9a8 merge
        36e0e750 unpivot pctsampling 05322586 rowsampling 284a868a bdd""",
}
_HANDLERS = {name: handler for handler, names in _KINDS.items() for name in names.split()}
_MAKERS = ("microsoft", "dtsadapter", "dtstransform", "attunity")


def in_order(elements: list[Element], links: Iterable[tuple[Element, Element]]) -> list[Element]:
    """Each after those that lead to it."""
    sorter: TopologicalSorter[Element] = TopologicalSorter(dict.fromkeys(elements, ()))
    for first, second in links:
        sorter.add(second, first)
    try:
        return list(sorter.static_order())
    except CycleError:
        raise Unreadable("its paths run in a circle") from None


def _kind(element: Element) -> str:
    written = properties(element).get("usercomponenttypename") or element.get("componentClassID", "")
    if written.startswith("{"):
        maker = element.get("contactInfo", "").split(";")
        named = re.sub(r"\W", "", maker[0]).lower() if "Microsoft Corporation" in maker[1:2] else ""
        return written[1:9].lower() if written[1:9].lower() in _HANDLERS else named or written
    parts = [part for part in written.partition(",")[0].strip().split(".") if not part.isdigit()]
    return parts[-1].lower() if parts and parts[0].lower() in _MAKERS else written.partition(",")[0]


def _follow(component: Component) -> Outputs:
    task, kind, outputs = component.task, _kind(component.element), Outputs()

    def work() -> None:
        # If it fails, it is like one that is not known.
        task.step.outcome.mentions.update(fold(table.table) for table in component.arriving.tables)
        if kind in _HANDLERS:
            outputs.update(_HANDLERS[kind](component))
        else:
            task.step.outcome.has_sources = bool(component.inputs and component.outputs)
            what = "a script" if kind == "scriptcomponenthost" else f"a component of the kind {kind}"
            task.fault(f"{what} is not followed, so what it makes or changes has only indirect flows")

    task.attempt(work)
    return outputs or transforms.unknown(component)


def follow(task: Task, pipeline: Element) -> None:
    elements = pipeline.findall("components/component")
    owners = {
        end.get("refId"): each
        for each in elements
        for end in (*each.iterfind("inputs/*"), *each.iterfind("outputs/*"))
    }
    paths = {
        path.get("endId", ""): path.get("startId", "")
        for path in pipeline.iterfind("paths/path")
        if path.get("startId") in owners and path.get("endId") in owners
    }
    expressions, streams = property_expressions(task.element), dict[str, Stream]()
    for element in in_order(elements, ((owners[start], owners[end]) for end, start in paths.items())):
        name, ends = (
            element.get("name", ""),
            (each.get("refId", "") for each in element.iterfind("inputs/input")),
        )
        own = f"[{name.lower()}].["
        component = Component(
            Task(task.shared, task.variables, task.process, element, name),
            element,
            {end: streams.get(paths[end], Stream()) for end in ends if end in paths},
            {key[len(own) : -1]: text for key, text in expressions.items() if key.startswith(own)},
        )
        streams.update((output.get("refId", ""), stream) for output, stream in _follow(component).items())
