"""The flows, objects and usages of one report."""

from collections.abc import Iterable
from functools import cache

from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.external_names import POWER_BI
from mssql_lineage.model.flows import Evidence, Flow, Kind
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Covered, Defect, Problem, Reading
from mssql_lineage.model.review import short
from mssql_lineage.readers.bi.reports import names
from mssql_lineage.readers.bi.reports.report import Field, Mention, Page, Report, ReportMeasure
from mssql_lineage.readers.bi.reports.resolution import ReportFields


class ReportFlows:
    def __init__(self, report: Report, fields: ReportFields) -> None:
        self._report, self._fields = report, fields
        self._reading = Reading()
        self._resolved = cache(fields.resolve)

    def _name(self, page: str, visual: str = "") -> Name:
        return Name(POWER_BI, self._report.name, "report", page, visual)

    def _add(self, mentions: Iterable[Mention], target: Name, process: str) -> bool:
        """Whether all were found."""
        reading, whole = self._reading, True
        for field, how, file, shown in dict.fromkeys(mentions):
            found, faults, written = self._resolved(field)
            text = f"{target.column or target.table}: {written}" + (f" ({how})" if how else "")
            transformation = how or (written if field.dax else "")
            for name, missing, uncertain, steers in found:
                direct = shown and not steers
                use = Usage(name, process, "read" if direct else "filter", file, 0, text[:200], not uncertain)
                reading.usages.append(use)
                if not missing:
                    evidence = Evidence("code", file, uncertain=uncertain)
                    kind: Kind = "direct" if direct else "indirect"
                    reading.flows.append(Flow(name, target, process, kind, transformation, "", evidence))
                else:
                    rule = "missing-column" if name.column else "missing-object"
                    reading.defects.append(
                        Defect(rule, name, f"The model has no {short(name)}.", process, file, 0)
                    )
            # A problem that mentions nothing might use anything.
            lacked = tuple(fold(each.name.column or each.name.table) for each in found if each.missing)
            reading.problems += [
                Problem(file, target.column, f"{cause}.", process, lacked) for cause in faults
            ]
            whole &= not faults
        return whole

    def _define(self, each: CatalogObject, process: str, mentions: list[Mention]) -> None:
        self._reading.objects.append(each)
        whole = self._add(mentions, each.name, process)
        if each.name.column:
            covered = Covered("understood", each.kind.upper(), process, each.file, 0)
            self._reading.coverage.append(covered if whole else covered._replace(status="partly understood"))

    def _page(self, page: Page, name: str) -> None:
        process = f"{self._report.name} / {name}"
        own = CatalogObject(self._name(name), "page", file=page.file)
        self._define(own, process, [*self._report.mentions, *page.mentions])
        visuals = [visual for visual in page.visuals if visual.mentions]
        for visual, called in zip(visuals, names.of_visuals(visuals), strict=True):
            type = names.type_in_words(visual.type)
            self._define(
                CatalogObject(self._name(name, called), "visual", type, file=visual.file),
                process,
                visual.mentions,
            )

    def _measure(self, measure: ReportMeasure) -> None:
        table, name, expression, description, file = measure
        process = f"{self._report.name} / {table}[{name}]"
        own = CatalogObject(self._name(names.MEASURES, name), "measure", "", description, file=file)
        self._define(
            own, process, [Mention(Field(table, dax=expression), "", file, shown=True)] if expression else []
        )

    def read(self) -> Reading:
        report, reading = self._report, self._reading
        for measure in report.measures:
            for table in (measure.table, ""):
                self._fields.add(self._name(names.MEASURES, measure.name), table, measure.name)
        for measure in report.measures:
            self._measure(measure)
        for page, name in zip(report.pages, names.of_pages(report.pages), strict=True):
            self._page(page, name)
        reading.usages = list(dict.fromkeys(reading.usages))
        reading.problems = list(dict.fromkeys(reading.problems))
        reading.declared = [each.name for each in reading.objects]
        return reading
