"""Opens reports, and the shared datasets and data sources that they refer to."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mssql_lineage.model.external_names import REPORTING_SERVICES
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.bi.cubes.connections import Connection, connection_of
from mssql_lineage.readers.bi.cubes.documents import distinct_names, root_of, text_of
from mssql_lineage.readers.bi.paginated.expressions import is_expression, texts_of
from mssql_lineage.readers.code_folder import CodeFolder, ending
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable

_ROOTS = {
    ".rdl": ("Report",),
    ".rdlc": ("Report",),
    ".rsd": ("SharedDataSet",),
    ".rds": ("RptDataSource", "DataSourceDefinition"),
}
_LOCAL_QUERY = "/* Local Query */"


def last_name(reference: str) -> str:
    """A reference is a path on the report server, whose folders need not be those of the files."""
    name = reference.replace("\\", "/").rpartition("/")[2]
    return posixpath.splitext(name)[0] if ending(name) in _ROOTS else name


class Dataset(NamedTuple):
    name: Name
    element: Element
    #: By their folded names.
    fields: dict[str, Element]

    @property
    def query(self) -> str:
        text = text_of(self.element, "Query/CommandText")
        return "" if text == _LOCAL_QUERY else text

    def field(self, name: str) -> Name | None:
        found = self.fields.get(fold(name))
        return None if found is None else self.name.with_column(found.get("Name", ""))


@dataclass(eq=False)
class Report:
    """A shared dataset is one too, with no layout."""

    file: str
    name: str
    root: Element
    #: For each parameter by its folded name, the fields that supply its values.
    supplied: dict[str, list[Name]] = field(default_factory=lambda: defaultdict(list))

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        found = {}
        for each in (*self.root.iterfind("DataSets/DataSet"), *self.root.iterfind("DataSet")):
            name = Name(REPORTING_SERVICES, self.name, "", each.get("Name") or self.name)
            fields = {fold(f.get("Name", "")): f for f in each.iterfind("Fields/Field") if f.get("Name")}
            found[fold(name.table)] = Dataset(name, each, fields)
        return found

    @cached_property
    def defaults(self) -> dict[str, str]:
        """Those that are constants."""
        parameters = self.root.iterfind("ReportParameters/ReportParameter")
        values = {
            fold(each.get("Name", "")): text_of(each, "DefaultValue/Values/Value") for each in parameters
        }
        return {name: value for name, value in values.items() if value and not is_expression(value)}


class Source(NamedTuple):
    connection: Connection
    #: It is shared, and its .rds is not here. The connection's server is then its name.
    is_missing: bool = False
    #: Its connection string is an expression.
    varies: bool = False


class Library:
    """All of a feed's files. A file that is named alone has those beside it to refer to."""

    def __init__(self, folder: CodeFolder, named: str) -> None:
        self._folder = folder
        self._roots: dict[str, Element | None] = {}
        self._files: dict[tuple[str, str], list[str]] = defaultdict(list)
        whole = ending(named) not in _ROOTS
        beside = (each.name for each in sorted(folder.root.iterdir()) if ending(each.name) in _ROOTS)
        files = [file for kind in _ROOTS for file in folder.files(kind)] if whole else list(beside)
        for file in files:
            self._files[ending(file).removesuffix("c"), fold(last_name(file))].append(file)
        wanted = [file for file in files if ending(file) != ".rds"] if whole else [named]
        if not whole and (root := self._root(named)) is not None:
            references = (each.text or "" for each in root.iter("SharedDataSetReference"))
            wanted += filter(None, (self._nearest(".rsd", each, named) for each in references))
        roots = {file: root for file in wanted if (root := self._root(file)) is not None}
        local = [file for file, root in roots.items() if ending(file) == ".rdlc" and not _has_query(root)]
        folder.note_skipped(local, "reports that an application gives their rows")
        # A damaged report keeps its name, so that a namesake does not take it.
        names = distinct_names({f: last_name(f) for f in wanted if f not in local}, "Reports", folder)
        self.reports = {file: Report(file, names[file], roots[file]) for file in roots if file in names}
        self.sources: dict[tuple[str, str], Source | str] = {}
        for report in self.reports.values():
            for key, dataset in report.datasets.items():
                try:
                    self.sources[report.file, key] = self._source(report, dataset)
                except Unreadable as cause:
                    self.sources[report.file, key] = str(cause)

    def _root(self, file: str) -> Element | None:
        if file not in self._roots:
            self._roots[file] = None
            with self._folder.errors_as_problems(file):
                self._roots[file] = root_of(self._folder, file, *_ROOTS[ending(file)])
        return self._roots[file]

    def _nearest(self, kind: str, reference: str, by: str) -> str | None:
        def nearness(file: str) -> tuple[bool, int, int]:
            has_path = "/" in reference and fold(f"/{file}").endswith(fold(reference + kind))
            shared = len(posixpath.commonpath([posixpath.dirname(file), posixpath.dirname(by)]))
            return has_path, shared, -file.count("/")

        return max(self._files.get((kind, fold(last_name(reference))), ()), key=nearness, default=None)

    def find(self, kind: str, reference: str, by: Report) -> Report | None:
        return self.reports.get(self._nearest(kind, reference, by.file) or "")

    def _source(self, report: Report, dataset: Dataset) -> Source:
        name, own = text_of(dataset.element, "Query/DataSourceName"), dataset.element.find("Query")
        if name:
            listed = report.root.iterfind("DataSources/DataSource")
            own = next((each for each in listed if fold(each.get("Name", "")) == fold(name)), None)
        if own is None:
            raise Unreadable(f"its data source {name} is not in the report")
        if reference := text_of(own, "DataSourceReference"):
            name = last_name(reference)
            if not (file := self._nearest(".rds", reference, report.file)):
                return Source(Connection(name), is_missing=True)
            if (own := self._root(file)) is None:
                raise Unreadable(f"its data source {file} cannot be read")
        written = text_of(own, ".//ConnectString")
        provider = text_of(own, ".//DataProvider") or text_of(own, ".//Extension")
        connection = connection_of(name, texts_of(written, report.defaults)[0], provider)
        server, database = (part if HOLE not in part else "" for part in connection[:2])
        return Source(
            Connection(server or name, database, connection.provider), varies=is_expression(written)
        )


def _has_query(root: Element) -> bool:
    return any((each.text or "").strip() not in ("", _LOCAL_QUERY) for each in root.iter("CommandText"))
