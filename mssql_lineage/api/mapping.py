"""The source-to-target workbook."""

from mssql_lineage.api.catalog import CatalogMethods


class MappingMethods(CatalogMethods):
    pass
