"""What is not used, and what to run in which order."""

from mssql_lineage.api.catalog import CatalogMethods


class UpkeepMethods(CatalogMethods):
    pass
