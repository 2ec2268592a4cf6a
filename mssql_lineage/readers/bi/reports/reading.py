"""Reads the Power BI reports of a file or folder, once all feeds have given their models."""

from collections.abc import Callable

from mssql_lineage.model.fields import Fields
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.bi.reports import files, links
from mssql_lineage.readers.bi.reports.flows import ReportFlows
from mssql_lineage.readers.bi.reports.report import Report
from mssql_lineage.readers.bi.reports.resolution import ReportFields
from mssql_lineage.readers.code_folder import CodeFolder
from mssql_lineage.readers.options import ReadOptions


def _read(report: Report, folder: CodeFolder, options: ReadOptions) -> Reading:
    link, models, aliases = report.link, options.shared.models, options.shared.aliases
    found = links.candidates(report, folder.root, models, aliases)
    if len(found) == 1:
        return ReportFlows(report, ReportFields(found[0], is_loaded=True)).read()
    place = aliases.place(link.system, link.database)
    stand_in = Fields(place.system, place.database, folder.root)
    reading = ReportFlows(report, ReportFields(stand_in, is_loaded=False)).read()
    if found:
        some = ", ".join(each.path.name for each in found[:3])
        cause = (
            f"its model {link.database} may be any of {len(found)} ({some}). Load only the one that it reads."
        )
        reading.problems.append(Problem(report.file, "", cause))
    elif link.path != report.file and reading.flows:
        visuals = (visual for page in report.pages for visual in page.visuals)
        fields = {each.field for visual in visuals for each in visual.mentions}
        reading.remarks.append(links.how_to_join(report, fields, models))
    return reading


def prepare(folder: CodeFolder, file: str, options: ReadOptions) -> Callable[[], Reading] | None:
    reports = files.reports(folder, file)

    def finish() -> Reading:
        reading = Reading()
        for report in reports:
            reading.include(_read(report, folder, options))
        return reading

    return finish if reports else None
