"""Column-level lineage for SQL Server."""

from mssql_lineage.api import Lineage
from mssql_lineage.base.errors import LineageError
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name

__all__ = ["Flow", "Lineage", "LineageError", "Name"]
__version__ = "0.1.0"
