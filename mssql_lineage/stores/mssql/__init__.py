"""The store in SQL Server's graph tables."""
