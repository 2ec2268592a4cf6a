"""Gives a model's objects, and what reports can name in it."""

from collections.abc import Iterator
from pathlib import Path

from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.fields import Fields
from mssql_lineage.readers.bi.tabular.model import Column, Measure, Model, Table


def objects_of(model: Model) -> Iterator[CatalogObject]:
    def listed(table: Table, each: Table | Column | Measure, kind: str, data_type: str = "") -> CatalogObject:
        name = model.full_name(table.name, "" if each is table else each.name)
        return CatalogObject(name, kind, data_type, each.description, (), *each.place)

    for table in model.tables:
        if not table.dates_of:
            yield listed(table, table, "table")
            yield from (listed(table, each, "column", each.data_type) for each in table.columns)
            yield from (listed(table, each, "measure") for each in table.measures)


def fields_of(model: Model, path: Path, other_names: tuple[str, ...] = ()) -> Fields:
    """All of an auto date table stands for the column that it was made for."""
    fields = Fields(model.system, model.name, path, other_names)
    for table in model.tables:
        dated = model.full_name(*table.dates_of) if table.dates_of else None
        fields.add(dated or model.full_name(table.name), table.name)
        for column in table.columns:
            fields.add(dated or model.full_name(table.name, column.name), table.name, column.name)
        for measure in table.measures:
            for holder in (table.name, ""):
                fields.add(model.full_name(table.name, measure.name), holder, measure.name)
        for hierarchy, levels in table.hierarchies.items():
            for level, of_level in levels.items():
                fields.add(dated or model.full_name(table.name, of_level), table.name, hierarchy, level)
                if dated:
                    fields.add(dated, dated.table, dated.column, hierarchy, level)
    return fields
