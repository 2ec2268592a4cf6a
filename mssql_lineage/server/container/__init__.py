"""SQL Server in Docker."""
