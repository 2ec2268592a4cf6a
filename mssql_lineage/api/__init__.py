"""The Python API: all that the tasks do, as methods of one class."""

from mssql_lineage.api.publish import PublishMethods
from mssql_lineage.api.query import QueryMethods


class Lineage(QueryMethods, PublishMethods):
    """A store of lineage. Each call opens and closes it, so there is nothing to clean up."""
