"""The Python API: all that the tasks do, as methods of one class."""

from mssql_lineage.api.asking import Asking
from mssql_lineage.api.publishing import Publishing


class Lineage(Asking, Publishing):
    """A store of lineage. Each call opens and closes it, so there is nothing to clean up."""
