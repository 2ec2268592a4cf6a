"""Derives column lineage from T-SQL. docs/tsql.md lists the passes; `workspace` is the way in."""
