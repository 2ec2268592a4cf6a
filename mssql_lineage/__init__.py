"""Column-level lineage for SQL Server."""

__version__ = "0.1.0"
