"""Finds the renderer's R code."""

from pathlib import Path

from mssql_lineage.base.resources import resource

#: The entries: for Rscript, and for SQL Server. All other files hold only definitions.
LOCAL_ENTRY = resource("r", "local.R")
SERVER_ENTRY = resource("r", "server.R")


def r_files() -> list[Path]:
    return sorted(resource("r").rglob("*.R"))


def definition_files() -> list[Path]:
    """The files that together define `render_lineage`."""
    return [path for path in r_files() if path not in (LOCAL_ENTRY, SERVER_ENTRY)]
