"""Reads a report in the enhanced format, PBIR, which has a file for each page, visual and bookmark."""

import posixpath
import re

from mssql_lineage.readers.bi.reports import parts
from mssql_lineage.readers.bi.reports.documents import Documents
from mssql_lineage.readers.bi.reports.expressions import mentions
from mssql_lineage.readers.bi.reports.report import Page, Report, Visual
from mssql_lineage.readers.interchange.nodes import Node

_VISUAL = re.compile(r"(definition/pages/[^/]+)/visuals/[^/]+/visual\.json")
_PAGE = re.compile(r"(definition/pages/[^/]+)/page\.json")
_BOOKMARK = re.compile(r"definition/bookmarks/[^/]+\.bookmark\.json")


def _visual(container: Node) -> Visual:
    visual = container["visual"]
    type, query = visual["visualType"].name(), visual["query"]
    roles = [role for _, role in sorted(query["queryState"].items(), key=lambda pair: pair[0].text())]
    found = parts.shown(
        (each["field"], {each["nativeQueryRef"].text(), each["displayName"].text()})
        for role in roles
        for each in role["projections"]
    )
    for role in roles:
        found += mentions(role["fieldParameters"], "Field parameter", shown=True)
    found += mentions(query["sortDefinition"], "Sort")
    found += parts.formatting(visual, type, without=("query",))
    found += mentions(container["visualGroup"], "Formatting")
    found += parts.filters(container["filterConfig"]["filters"], "Filter", found)
    title = parts.title(visual["visualContainerObjects"])
    return Visual(container["name"].name(required=True), type, title, container.file, found)


def _page(page: Node) -> Page:
    found = [
        *parts.filters(page["filterConfig"]["filters"], "Page filter"),
        *mentions(page["pageBinding"], "Drillthrough"),
        *mentions(page["objects"], "Formatting"),
    ]
    return Page(page["name"].name(required=True), page["displayName"].name(), page.file, found)


def read(report: Report, documents: Documents) -> None:
    """A damaged visual, page or bookmark costs only itself."""
    with documents.errors_as_problems(path := "definition/report.json", with_folder=True):
        report.mentions += parts.filters(documents.json(path)["filterConfig"]["filters"], "Report filter")
    if (path := "definition/reportextensions.json") in documents.paths:
        with documents.errors_as_problems(path, with_folder=True):
            report.measures += parts.measures(documents.json(path))
    visuals: dict[str, list[str]] = {}
    for path in documents.paths:
        if found := _VISUAL.fullmatch(path):
            visuals.setdefault(found[1], []).append(path)
        elif found := _PAGE.fullmatch(path):
            visuals.setdefault(found[1], [])
    for home, paths in visuals.items():
        with documents.errors_as_problems(path := posixpath.join(home, "page.json"), with_folder=True):
            report.pages.append(page := _page(documents.json(path)))
            for path in paths:
                with documents.errors_as_problems(path):
                    page.visuals.append(_visual(documents.json(path)))
    for path in filter(_BOOKMARK.fullmatch, documents.paths):
        with documents.errors_as_problems(path):
            parts.add_bookmark(report, documents.json(path))
