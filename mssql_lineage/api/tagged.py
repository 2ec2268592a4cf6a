"""Where tagged data has spread."""

from mssql_lineage.api.catalog import CatalogMethods


class TaggedMethods(CatalogMethods):
    pass
