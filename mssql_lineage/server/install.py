"""Puts our objects on a server. All of it can be run again."""

from collections.abc import Iterable
from pathlib import Path

from mssql_lineage.base.errors import StoreError
from mssql_lineage.base.resources import resource
from mssql_lineage.server import statements
from mssql_lineage.server.connection import Server, ServerFault
from mssql_lineage.server.url import Address

FORMAT_VERSION = 1

_AZURE_EDITIONS = (5, 8)
_RENDER_PROCEDURE = "Render_Data_Lineage"
_TABLES = (
    "LineageVersion",
    "LineageFeed",
    "DataEntity",
    "DataFlowsTo",
    "DataFlowHistory",
    "LineagePublication",
)
_VIEWS = ("CurrentFlow", "EndedFlow", "CurrentEntity")


def script_files() -> list[Path]:
    """The files of sql/ in the order they run. Each is one batch."""
    return [
        *(resource("sql", "tables", f"{name}.sql") for name in _TABLES),
        resource("sql", "first-rows.sql"),
        *(resource("sql", "views", f"{name}.sql") for name in _VIEWS),
        *sorted(resource("sql", "functions").glob("*.sql")),
        *sorted(resource("sql", "procedures").glob("*.sql")),
        resource("sql", "roles.sql"),
    ]


def is_installed(server: Server) -> bool:
    """Refuses a format that is newer than ours."""
    if server.rows(statements.IS_INSTALLED)[0][0] is None:
        return False
    version = server.rows(statements.FORMAT)[0][0] or 0
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{server.address} has format {version}, and this release reads up to format {FORMAT_VERSION}. "
            "Upgrade mssql-lineage."
        )
    return True


def require_version(version: str, edition: int, compatibility: int) -> str:
    """Takes the row of `statements.VERSION`. Azure SQL calls itself 12, whatever it can do."""
    if int(version.split(".")[0]) < 15 and edition not in _AZURE_EDITIONS:
        raise StoreError(f"The server is version {version}. SHORTEST_PATH needs SQL Server 2019 or later.")
    if compatibility < 140:
        raise StoreError(
            f"The database has compatibility level {compatibility}. "
            "Raise it: ALTER DATABASE CURRENT SET COMPATIBILITY_LEVEL = 150."
        )
    return version


def refuse_others_objects(existing: Iterable[str], address: Address) -> None:
    ours = {name.lower() for name in (_RENDER_PROCEDURE, *(file.stem for file in script_files()))}
    if taken := sorted(f"dbo.{name}" for name in existing if name.lower() in ours):
        raise StoreError(
            f"{address} already has {', '.join(taken)}, which `install` did not create. Nothing was changed. "
            "Name another database in the store's URL; a query feed can then import the old tables."
        )


def _connect_or_create(address: Address) -> Server:
    # The database itself is tried first: its owner may have no way into master.
    try:
        return Server(address)
    except ServerFault as fault:
        if not fault.may_lack_database:
            raise
    with Server(address, "master") as master:
        require_version(*master.rows(statements.VERSION)[0])
        master.run(statements.CREATE_DATABASE, address.database)
    return Server(address)


def install(address: Address, render_procedure: str) -> None:
    """Create the database and the tables that are missing, and bring the code in it up to date."""
    *objects, roles = (file.read_text(encoding="utf-8") for file in script_files())
    with _connect_or_create(address) as server:
        require_version(*server.rows(statements.VERSION)[0])
        with server.transaction():
            if not is_installed(server):
                refuse_others_objects((name for (name,) in server.rows(statements.OBJECT_NAMES)), address)
            for script in (*objects, render_procedure, roles):
                server.run(script)


def enable_scripts(address: Address) -> None:
    with Server(address, "master") as master:
        if master.rows(statements.SCRIPTS_ENABLED) != [(1,)]:
            master.run(statements.ENABLE_SCRIPTS)
