"""Column-level lineage for SQL Server."""
