"""Where lineage is kept."""

from pathlib import Path

from mssql_lineage.server.url import is_server, parse
from mssql_lineage.stores.base import Store
from mssql_lineage.stores.sqlite.store import SqliteStore

__all__ = ["Store", "is_server", "open_store", "shown"]


def open_store(location: str, create: bool = False) -> Store:
    """Open the store at a file path or a server's URL. Only a load may create a file."""
    if is_server(location):
        from mssql_lineage.stores.mssql.store import MssqlStore

        return MssqlStore(parse(location))
    return SqliteStore(Path(location).expanduser(), create)


def shown(location: str) -> str:
    """The location without its password."""
    return str(parse(location)) if is_server(location) else location
