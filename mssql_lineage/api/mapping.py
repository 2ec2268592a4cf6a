"""The source-to-target workbook."""

from pathlib import Path

from mssql_lineage.api.catalog import CatalogMethods
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import replacing
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.model.names import Name
from mssql_lineage.questions.mapping import MappedTable, mapping
from mssql_lineage.writers.mapping import write_mapping


class MappingMethods(CatalogMethods):
    def mapping(self, target: str | Name, output: str | Path | None = None) -> list[MappedTable]:
        """Each column of a column, table, schema or database with its sources. `output` gets the workbook."""
        path = None if output is None else Path(output)
        if path:
            self._refuse_overwriting(path)
            if path.suffix.lower() != ".xlsx":
                raise BadInput(f"A workbook is written as xlsx. Name the file {path.stem or 'mapping'}.xlsx.")
        name = self.resolve(target, flows_first=True)
        with self._open() as store, without_cycle_collection():
            tables = mapping(store, name)
        if path:
            with replacing(path) as draft, draft.open("wb") as out, without_cycle_collection():
                write_mapping(tables, out)
        return tables
