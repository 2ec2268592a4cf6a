"""Finds where a report uses its fields: in its layout, its parameters and its links to other reports."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mssql_lineage.model.catalog import Use
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.bi.cubes.documents import text_of
from mssql_lineage.readers.bi.paginated.expressions import named_in
from mssql_lineage.readers.bi.paginated.reports import Dataset, Report
from mssql_lineage.readers.xml_documents import line_of

_STEERING = ("Filters", "SortExpressions", "Sorting", "GroupExpressions", "Visibility", "UserSort")


class Shown(NamedTuple):
    name: Name
    use: Use
    line: int
    #: The text box, table, chart or parameter that it is in.
    item: str


class Link(NamedTuple):
    """A subreport, or a drillthrough action."""

    element: Element
    #: The fields that it passes to each parameter, by its folded name.
    passed: dict[str, list[Name]]


def _fields(report: Report, current: Dataset | None, text: str) -> Iterator[Name]:
    """A field is of the data region's dataset, or of one that the expression names as a scope."""
    named = named_in(text)
    scopes = [report.datasets[fold(each)] for each in named.strings if fold(each) in report.datasets]
    near = [*scopes, current] if current and (not scopes or named.fields[1:]) else scopes
    for field in named.fields:
        for datasets in (near, [current] if current else report.datasets.values()):
            if found := [name for each in datasets if (name := each.field(field))]:
                yield from found
                break


def lacking(report: Report, current: Dataset | None, text: str) -> Iterator[Name]:
    """The fields that an expression names, and that no dataset in its reach has."""
    named = named_in(text)
    scopes = [report.datasets[fold(each)] for each in named.strings if fold(each) in report.datasets]
    reach = [*scopes, *([current] if current else report.datasets.values())]
    for field in named.fields if reach else ():
        if not any(each.field(field) for each in reach):
            yield reach[0].name.with_column(field)


class Layout:
    def __init__(self, report: Report) -> None:
        self.shown: list[Shown] = []
        #: Uses of fields that are not there.
        self.missing: list[Shown] = []
        self.links: list[Link] = []
        waiting: list[tuple[Element, Dataset | None, Use, str]] = [
            (each, None, "read", each.tag) for each in report.root if each.tag != "DataSet"
        ]
        while waiting:
            element, current, use, item = waiting.pop()
            if element.tag in ("DataSets", "DataSources", "EmbeddedImages"):
                continue
            current = report.datasets.get(fold(text_of(element, "DataSetName")), current)
            use, item = "filter" if element.tag in _STEERING else use, element.get("Name") or item
            names = list(_fields(report, current, element.text or ""))
            if current and element.tag in ("ValueField", "LabelField"):
                names = list(filter(None, [current.field((element.text or "").strip())]))
                report.supplied[fold(item)] += names if element.tag == "ValueField" else []
            self.shown += [Shown(name, use, line_of(element), item) for name in names]
            for name in lacking(report, current, element.text or ""):
                self.missing.append(Shown(name, use, line_of(element), item))
            if element.tag in ("Subreport", "Drillthrough"):
                passed = {
                    fold(each.get("Name", "")): list(_fields(report, current, text_of(each, "Value")))
                    for each in element.iterfind("Parameters/Parameter")
                }
                self.links.append(Link(element, passed))
            waiting += [(child, current, use, item) for child in reversed(element)]
