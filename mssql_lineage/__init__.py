"""Column-level lineage for SQL Server."""

from mssql_lineage.api import Lineage
from mssql_lineage.errors import LineageError
from mssql_lineage.model import Flow, Name

__all__ = ["Flow", "Lineage", "LineageError", "Name"]
__version__ = "0.1.0"
