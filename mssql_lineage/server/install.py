"""Puts our objects on a server. All of it can be run again."""

from collections.abc import Iterable
from pathlib import Path

from mssql_lineage.base.errors import StoreError
from mssql_lineage.base.resources import resource
from mssql_lineage.server import statements
from mssql_lineage.server.connection import Server, ServerFault
from mssql_lineage.server.url import Address

FORMAT_VERSION = 2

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
_TABLES_OF_FORMAT_2 = (
    "LineageCatalog",
    "DataProcess",
    "DataObject",
    "DataObjectHistory",
    "DataUses",
    "DataUsageHistory",
)
_VIEWS = ("CurrentFlow", "EndedFlow", "CurrentEntity")
_VIEWS_OF_FORMAT_2 = ("CurrentObject", "EndedObject", "CurrentUsage", "EndedUsage")
_PROCEDURES_OF_FORMAT_2 = (
    "Get_Data_Usages",
    "Save_Lineage_Processes",
    "Save_Lineage_Objects",
    "Save_Lineage_Usages",
    "Save_Lineage_Catalog",
)
NEW_IN_FORMAT_2 = (*_TABLES_OF_FORMAT_2, *_VIEWS_OF_FORMAT_2, *_PROCEDURES_OF_FORMAT_2)


def script_files() -> list[Path]:
    """The files of sql/ in the order they run. Each is one batch."""
    return [
        *(resource("sql", "tables", f"{name}.sql") for name in _TABLES + _TABLES_OF_FORMAT_2),
        resource("sql", "first-rows.sql"),
        *(resource("sql", "views", f"{name}.sql") for name in _VIEWS + _VIEWS_OF_FORMAT_2),
        *sorted(resource("sql", "functions").glob("*.sql")),
        *sorted(resource("sql", "procedures").glob("*.sql")),
        resource("sql", "roles.sql"),
    ]


def installed_format(server: Server) -> int:
    """0 if nothing is installed. Refuses a format that is newer than ours."""
    if server.rows(statements.IS_INSTALLED)[0][0] is None:
        return 0
    version: int = server.rows(statements.FORMAT)[0][0] or 1
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{server.address} has format {version}, and this release reads up to format {FORMAT_VERSION}. "
            "Upgrade mssql-lineage."
        )
    return version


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


def refuse_others_objects(existing: Iterable[str], address: Address, version: int = 0) -> None:
    """Of the names that this format lacks, none may be taken."""
    added = NEW_IN_FORMAT_2 if version else (_RENDER_PROCEDURE, *(file.stem for file in script_files()))
    ours = {name.lower() for name in added}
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


def run_scripts(server: Server, *more: str) -> None:
    """Create what is missing, and bring the code up to date. Call it inside a transaction."""
    if (version := installed_format(server)) < FORMAT_VERSION:
        existing = (name for (name,) in server.rows(statements.OBJECT_NAMES))
        refuse_others_objects(existing, server.address, version)
    *objects, roles = (file.read_text(encoding="utf-8") for file in script_files())
    for script in (*objects, *more, roles):
        server.run(script)


def install(address: Address, render_procedure: str) -> None:
    """Create the database if it is missing, and run the scripts in one transaction."""
    with _connect_or_create(address) as server:
        require_version(*server.rows(statements.VERSION)[0])
        with server.transaction():
            run_scripts(server, render_procedure)


def enable_scripts(address: Address) -> None:
    with Server(address, "master") as master:
        if master.rows(statements.SCRIPTS_ENABLED) != [(1,)]:
            master.run(statements.ENABLE_SCRIPTS)
