"""The Python API: all that the tasks do, as methods of one class."""

from mssql_lineage.api.catalog import CatalogMethods
from mssql_lineage.api.publish import PublishMethods


class Lineage(CatalogMethods, PublishMethods):
    """A store of lineage. Each call opens and closes it, so there is nothing to clean up."""
