"""Where lineage is kept."""

from pathlib import Path

from mssql_lineage.stores.base import Store
from mssql_lineage.stores.sqlite import SqliteStore


def open_store(location: str, create: bool = False) -> Store:
    """Open the store at a file path. Only a load may create one."""
    return SqliteStore(Path(location).expanduser(), create)
