"""The SQL Server side: connecting, installing, the container, and checking a set-up."""
