"""Gives the reading of a feed's paginated reports."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree.ElementTree import Element

from mssql_lineage.model.catalog import CatalogObject, Usage, Use
from mssql_lineage.model.external_names import REPORTING_SERVICES
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.bi.cubes.connections import Connections
from mssql_lineage.readers.bi.cubes.documents import shown, text_of
from mssql_lineage.readers.bi.paginated import model_queries, queries
from mssql_lineage.readers.bi.paginated.expressions import named_in
from mssql_lineage.readers.bi.paginated.layout import Layout, lacking
from mssql_lineage.readers.bi.paginated.missing_sources import place_missing
from mssql_lineage.readers.bi.paginated.queries import Result
from mssql_lineage.readers.bi.paginated.reports import Dataset, Library, Report, last_name
from mssql_lineage.readers.code_folder import CodeFolder
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.readers.xml_documents import line_of
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.state.values import NOTHING, Value
from mssql_lineage.tsql.syntax.words import Unreadable


def _process(table: Name) -> str:
    return f"{table.database} / {table.table}"


def _subreport(report: Report, element: Element) -> Name:
    return Name(REPORTING_SERVICES, report.name, "", element.get("Name") or element.tag)


def _value(step: OuterStep, report: Report, dataset: Dataset, text: str, use: Use) -> Value:
    """That of an expression within a dataset."""
    named = named_in(text)
    fields = [name for each in named.fields if (name := dataset.field(each))]
    for name in fields:
        step.note(name, use, shown(text))
    for name in lacking(report, dataset, text):
        step.note(name, use, shown(text))
        step.fault(f"it names the field {name.column}, which the dataset lacks")
        step.step.outcome.mentions.add(fold(name.column))
    supplied = [name for each in named.parameters for name in report.supplied.get(fold(each), ())]
    return Value(dict.fromkeys([*fields, *supplied], ""))


def _of_shared(step: OuterStep, shared: Dataset, given: dict[str, Value]) -> Result:
    by_column = {fold(text_of(each, "DataField")): key for key, each in shared.fields.items()}

    def column(data_field: str) -> Value:
        if not (name := shared.field(data_field) or shared.field(by_column.get(fold(data_field), ""))):
            step.fault(f"its shared dataset has no field {data_field}")
            return NOTHING
        step.note(name, "read", name.column)
        return Value({name: ""})

    step.note(shared.name, "read", shared.name.database)
    return Result(column, {name: "parameter" for value in given.values() for name in value.direct})


def _lacks(report: Report, layout: Layout) -> Iterator[Problem]:
    """One for each field, at its first use."""
    for name, line in {each.name: each.line for each in reversed(layout.missing)}.items():
        cause = f"it names the field {name.column}, which the dataset {name.table} lacks"
        yield Problem(report.file, f"line {line}", cause, f"{report.name} / Layout", (fold(name.column),))


class _Reports:
    def __init__(self, library: Library, options: ReadOptions) -> None:
        self._library, self._options, self._connections = library, options, Connections()
        self._layouts = {report: Layout(report) for report in library.reports.values()}
        for report, layout in self._layouts.items():
            for element, passed in layout.links:
                if other := library.find(".rdl", text_of(element, "ReportName"), report):
                    for parameter, names in passed.items():
                        other.supplied[parameter] += names

    def _result(self, step: OuterStep, report: Report, dataset: Dataset) -> Result:
        given = {}
        for at, each in enumerate(dataset.element.iterfind("*/QueryParameters/QueryParameter")):
            name = re.sub(r"[^\w$#]", "", each.get("Name", "")) or f"p{at}"
            given[f"@{name}"] = _value(step, report, dataset, text_of(each, "Value"), "filter")
        for each in dataset.element.iterfind("Query/DataSetParameters/DataSetParameter"):
            given["@" + re.sub(r"[^\w$#]", "", each.get("Name", ""))] = NOTHING
        if reference := text_of(dataset.element, "SharedDataSet/SharedDataSetReference"):
            if not ((shared := self._library.find(".rsd", reference, report)) and shared.datasets):
                raise Unreadable(f"its shared dataset {last_name(reference)}.rsd is missing or damaged")
            return _of_shared(step, next(iter(shared.datasets.values())), given)
        if isinstance(source := self._library.sources[report.file, fold(dataset.name.table)], str):
            raise Unreadable(source)
        if source.varies:
            step.fault("its connection is set at run time, so its parameters' defaults are used")
        if not dataset.query or source.connection.provider == "ENTERDATA":
            return Result(lambda _: NOTHING, {})
        if model_queries.is_on_model(dataset, source.connection):
            return model_queries.of_model(step, dataset, source.connection, self._options.shared.models)
        return queries.of_sql(step, dataset, given, source.connection, self._connections)

    def _dataset(self, step: OuterStep, report: Report, dataset: Dataset) -> None:
        result = self._result(step, report, dataset)
        for field in dataset.fields.values():
            if data_field := text_of(field, "DataField"):
                value = result.column(data_field)
            else:
                text = text_of(field, "Value")
                value = _value(step, report, dataset, text, "read").through(shown(text))
            step.put(value, dataset.name.with_column(field.get("Name", "")))
        step.put(Value(rows=result.rows), dataset.name)
        for each in dataset.element.iterfind("Filters/Filter//"):
            value = _value(step, report, dataset, each.text or "", "filter")
            step.put(Value(rows=value.labelled(f"filter {shown(each.text or '')}")), dataset.name)

    def _shows(self, step: OuterStep, report: Report, element: Element) -> None:
        """A subreport has a column for each field that its own layout uses."""
        reference, table = text_of(element, "ReportName"), _subreport(report, element)
        if not (other := self._library.find(".rdl", reference, report)):
            raise Unreadable(f"its subreport {last_name(reference)} is not loaded")
        for name, use, *_ in self._layouts[other].shown:
            if use == "read":
                step.put(Value({name: ""}), table.with_column(name.column))
            else:
                step.put(Value(rows={name: ""}), table)
            step.note(name, use, reference)
        for inner in other.root.iter("Subreport"):
            step.put(Value({_subreport(other, inner): ""}), table)

    def _follow(self, report: Report, run: Run) -> None:
        for dataset in report.datasets.values():
            line = line_of(dataset.element)
            step = OuterStep(run, self._options, _process(dataset.name), report.file, line, "DATASET")
            step.attempt(partial(self._dataset, step, report, dataset))
        for each in report.root.iter("Subreport"):
            process = _process(_subreport(report, each))
            step = OuterStep(run, self._options, process, report.file, line_of(each), "SUBREPORT")
            step.attempt(partial(self._shows, step, report, each))

    @staticmethod
    def _objects(report: Report) -> Iterator[CatalogObject]:
        for name, element, fields in report.datasets.values():
            yield CatalogObject(name, "dataset", file=report.file, line=line_of(element))
            for each in fields.values():
                column, kind = name.with_column(each.get("Name", "")), text_of(each, "TypeName")
                yield CatalogObject(column, "column", kind, file=report.file, line=line_of(each))
        for each in report.root.iter("Subreport"):
            yield CatalogObject(_subreport(report, each), "visual", file=report.file, line=line_of(each))

    def read(self) -> Reading:
        remarks = place_missing(self._library, self._options)
        pieces = [partial(self._follow, each) for each in self._layouts]
        reading = self._connections.in_their_schemas(self._options.shared.workspace.followed([*pieces]))
        reading.remarks += remarks
        for report, layout in self._layouts.items():
            objects = list(self._objects(report))
            reading.objects += objects
            reading.declared += [each.name for each in objects]
            reading.usages += dict.fromkeys(
                Usage(
                    name, f"{report.name} / Layout", use, report.file, line, f"{item}: Fields!{name.column}"
                )
                for name, use, line, item in (*layout.shown, *layout.missing)
            )
            reading.problems += _lacks(report, layout)
        return reading


def prepare(folder: CodeFolder, file: str, options: ReadOptions) -> Callable[[], Reading] | None:
    library = Library(folder, file)
    return _Reports(library, options).read if library.reports else None
