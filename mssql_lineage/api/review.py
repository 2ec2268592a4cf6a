"""What a change of code breaks."""

from mssql_lineage.api.catalog import CatalogMethods


class ReviewMethods(CatalogMethods):
    pass
