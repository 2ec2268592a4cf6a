"""Analysis Services as a source. Names are those of a loaded model or cube, where there is one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from mssql_lineage.model.external_names import ANALYSIS_SERVICES
from mssql_lineage.model.names import Name
from mssql_lineage.readers.bi.power_query.abstract import (
    Abstract,
    Navigator,
    Scalar,
    Table,
    Unlisted,
)
from mssql_lineage.readers.bi.power_query.calls import (
    Call,
    Library,
    applied,
    each_of,
    entries_in,
    known_text,
    names_in,
)
from mssql_lineage.readers.bi.power_query.databases import unknown_rows
from mssql_lineage.readers.bi.power_query.tables import with_columns
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import column_value
from mssql_lineage.tsql.syntax.words import HOLE

_PART = re.compile(r"\[((?:[^\]]|\]\])*+)\]|([^.\[]++)")
_OF_THE_SERVER = re.compile(r"\$SYSTEM\.|\bINFO\.", re.I)


@dataclass
class _Model:
    step: OuterStep
    database: str

    def field(self, written: str) -> Abstract:
        """By a name as DAX or MDX gives it: `Sales[Day]`, `[Total]` or `[Date].[Year].[Year]`."""
        parts = [inner.replace("]]", "]") or bare.strip("' ") for inner, bare in _PART.findall(written)]
        table, column, *_ = parts if len(parts) > 1 else ["", *parts, ""]
        table = "" if table == "Measures" else table
        models = self.step.models.named(self.database)
        name = next(filter(None, (model.find(table, column) for model in models)), None)
        if name is None and (models or not table):
            self.step.fault(f"{written} is not a field of a loaded model named {self.database}")
            return Scalar()
        return Scalar(column_value(name or Name(ANALYSIS_SERVICES, self.database, "", table, column)))

    def query(self, text: str) -> Abstract:
        if _OF_THE_SERVER.search(text):
            return unknown_rows(self.step, "it reads a model's metadata, which has no columns to trace")
        self.step.fault("its DAX or MDX query is followed only by the names of its result's columns")
        return Table(unlisted=Unlisted(self.field))

    def child(self, key: Mapping[str, str]) -> Abstract:
        if not self.database:
            return _Model(self.step, key.get("Name", HOLE)).navigator
        return self.navigator

    @property
    def navigator(self) -> Navigator:
        if HOLE in self.database:
            self.step.fault("its Analysis Services database is known only at run time")
            self.database = "*"
        return Navigator(self.child, self.query, Table(unlisted=Unlisted(self.field)))


def _database(call: Call) -> Abstract:
    model = _Model(call.step, call[1].text if call.name.endswith(".Database") else "")
    navigator, query = model.navigator, call.option("Query")
    return navigator if isinstance(query, Scalar) and query.constant is None else model.query(query.text)


def _add_dimension(call: Call) -> Abstract:
    cube, attributes = call.table, names_in(call[2])
    names = names_in(call[3]) if call.has(3) else attributes
    return with_columns(
        cube, {new: call.column(cube, old) for old, new in zip(attributes, names, strict=False)}
    )


def _add_measure(call: Call) -> Abstract:
    return with_columns(call.table, {known_text(call[1]): call.column(call.table, known_text(call[2]))})


def _transform(call: Call) -> Abstract:
    cube = call[0]
    for function, *arguments in entries_in(call[1]):
        cube = applied(function, cube, *arguments)
    return cube


FUNCTIONS: Library = {
    "Cube.Transform": _transform,
    "Cube.AddAndExpandDimensionColumn": _add_dimension,
    "Cube.AddMeasureColumn": _add_measure,
    **each_of("Cube.", "ApplyParameter CollapseAndRemoveColumns", lambda call: call[0]),
    **each_of("AnalysisServices.", "Database Databases", _database),
}
