"""Reads a report that is one document: Report/Layout of a .pbix or .pbit, or report.json of a project."""

from mssql_lineage.readers.bi.reports import parts
from mssql_lineage.readers.bi.reports.expressions import mentions
from mssql_lineage.readers.bi.reports.report import Page, Report, Visual
from mssql_lineage.readers.interchange.nodes import Node


def _visual(container: Node, position: int) -> Visual:
    config = container["config"].unpacked()
    visual = config["singleVisual"]
    type, query = visual["visualType"].name(), visual["prototypeQuery"]
    if not query:
        # This copy is what was last sent to the model. Some visuals, such as Q&A, have no other.
        sent = (
            each["SemanticQueryDataShapeCommand"]["Query"]
            for each in container["query"].unpacked()["Commands"]
        )
        query = next(sent, query)
    found = parts.shown(((each, {each["NativeReferenceName"].text()}) for each in query["Select"]), query)
    found += mentions(visual["queryFieldParametersByRole"], "Field parameter", shown=True)
    found += mentions(query["Transform"], "", shown=True, query=query)
    found += mentions(query["From"], "", shown=True)
    found += mentions(query["Where"], "Filter", query=query)
    found += mentions(query["OrderBy"], "Sort", query=query)
    found += parts.formatting(visual, type, without=("prototypeQuery", "queryFieldParametersByRole"))
    found += parts.filters(container["filters"].unpacked(), "Filter", found)
    title = parts.title(visual["vcObjects"]) or parts.title(visual["objects"])
    return Visual(config["name"].name() or str(position), type, title, container.file, found)


def _page(section: Node) -> Page:
    found = [
        *parts.filters(section["filters"].unpacked(), "Page filter"),
        *mentions(section["config"].unpacked(), "Formatting"),
    ]
    visuals = [_visual(each, position) for position, each in enumerate(section["visualContainers"], 1)]
    return Page(section["name"].name(), section["displayName"].name(), section.file, found, visuals)


def read(report: Report, layout: Node) -> None:
    if not layout.has("sections"):
        raise layout.fault("it has no pages, so it is not a report's layout")
    report.pages += map(_page, layout["sections"])
    report.mentions += parts.filters(layout["filters"].unpacked(), "Report filter")
    pages = {page.id: page for page in report.pages}
    for binding in layout["pods"]:
        if page := pages.get(binding["boundSection"].text()):
            page.mentions += mentions(binding["parameters"].unpacked(), "Drillthrough")
    config = layout["config"].unpacked()
    for extension in config["modelExtensions"]:
        report.measures += parts.measures(extension)
    for group in config["bookmarks"]:
        for bookmark in (group, *group["children"]):
            parts.add_bookmark(report, bookmark)
