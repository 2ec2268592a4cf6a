"""Derives column lineage from T-SQL. docs/load/tsql.md lists the passes; `workspace` is the way in."""
