"""Gives the name of each field of a report, in its model or among its own measures."""

import re
from typing import NamedTuple

from mssql_lineage.model.fields import Fields
from mssql_lineage.model.names import Name
from mssql_lineage.readers.bi.dax.references import references
from mssql_lineage.readers.bi.reports.report import Field

#: Power BI shows these properties of a cube's attribute as columns.
_PROPERTY = re.compile(r"\.(UniqueName|Key\d+)\Z")


class Found(NamedTuple):
    name: Name
    #: The model is loaded, and has no such field.
    missing: bool = False
    uncertain: bool = False
    #: It only filters the value.
    steers: bool = False


class Resolved(NamedTuple):
    found: list[Found]
    faults: list[str]
    #: The field or its DAX, as it may be stored.
    text: str


class ReportFields(Fields):
    """A report's own measures, and behind them its model. One that is not loaded has any column."""

    def __init__(self, model: Fields, *, is_loaded: bool) -> None:
        super().__init__(model.system, model.database, model.path)
        self._model, self.is_loaded = model, is_loaded

    def find(self, *called: str) -> Name | None:
        return super().find(*called) or self._model.find(*called)

    def _written(self, table: str, column: str = "") -> Name:
        return Name(self.system, self.database, "", table.strip(), column.strip())

    def _of_hierarchy(self, field: Field) -> list[Found]:
        start = filter(None, (field.table, field.name, field.hierarchy))
        levels = [self._model.find(*start, field.level)] if field.level else [*self._model.levels(*start)]
        found = [Found(level) for level in levels if level]
        if field.name:
            return [*self._of_field(Field(field.table, field.name)), *found]
        # A level is named after its column unless someone renames it.
        guess = self._written(field.table, field.level)
        return found or [Found(guess, missing=self.is_loaded, uncertain=True)]

    def _of_field(self, field: Field) -> list[Found]:
        if field.hierarchy:
            return self._of_hierarchy(field)
        name = self.find(field.table, field.name) or self.find(field.table, _PROPERTY.sub("", field.name))
        # A measure's name is unique in its model, and it can move to another table.
        name = name or (self.find("", field.name) if field.is_measure else None)
        return [Found(name or self._written(field.table, field.name), missing=self.is_loaded and not name)]

    def _of_dax(self, field: Field) -> Resolved:
        named = references(field.dax, self, field.table)
        found = [Found(name, steers=steers) for name, steers in named.found.items()]
        faults = [named.fault] if named.fault else []
        if self.is_loaded:
            found += (Found(name, missing=True) for name in named.missing)
            faults += (f"the model {self.database} has no {written}" for written in named.missing.values())
        else:
            found += (
                Found(name, uncertain=True, steers=not name.column) for name in named.missing if name.table
            )
        return Resolved(found, faults, named.text)

    def resolve(self, field: Field) -> Resolved:
        if field.dax:
            return self._of_dax(field)
        found = self._of_field(field)
        is_missing = any(each.missing for each in found)
        return Resolved(
            found, [f"the model {self.database} has no {field}"] if is_missing else [], str(field)
        )
