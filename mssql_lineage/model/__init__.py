"""What readers produce and stores keep."""

from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name

__all__ = ["Flow", "Name"]
