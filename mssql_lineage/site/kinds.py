"""What the site calls each thing: the words of the product that it comes from."""

from collections.abc import Collection

from mssql_lineage.model import external_names as systems
from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.names import Name

#: Code names it, and no feed defines it or has a flow of it.
UNDEFINED = "undefined name"
SYSTEM_OBJECT = "system object"
_SYSTEM_SCHEMAS = ("sys", "information_schema")
_OF_CUBES = {"dim": "dimension", "cube": "measure group"}
#: Those that hold no data.
WITHOUT_DATA = ("sequence", "type", "policy", "synonym", UNDEFINED, SYSTEM_OBJECT)


def of_object(each: CatalogObject) -> str:
    if each.kind == "page":
        return "report page"
    if each.kind in ("table", "view") and each.name.system in systems.REPORTING_SYSTEMS:
        return _OF_CUBES.get(each.file.rpartition(".")[2].lower(), "model table")
    return each.kind


def of_undefined(table: Name, has_flows: bool) -> str:
    if systems.is_file(table):
        return "file"
    if table.key.schema in _SYSTEM_SCHEMAS:
        return SYSTEM_OBJECT
    return "table" if has_flows else UNDEFINED


def of_database(database: Name, kinds: Collection[str]) -> str:
    """By the kinds of what it holds."""
    if database.system in systems.REPORTING_SYSTEMS and database.system != systems.DBT:
        if {"dimension", "measure group"}.intersection(kinds):
            return "cube"
        if {"report page", "dataset"}.intersection(kinds):
            return "report and model" if "model table" in kinds else "report"
        return "model"
    if database.system in (systems.SSIS, systems.DBT):
        return "project"
    if set(kinds) == {"pipeline"}:
        return "workspace" if database.system == systems.FABRIC else "factory"
    return "folder" if systems.is_file(database) else "database"


def is_dbt_model(process: str) -> bool:
    return process.startswith(f"{systems.DBT} ") and not process.startswith(systems.DBT_TEST)


def of_process(process: str, is_step: bool) -> str:
    """Of one that is no object."""
    if is_step:
        return "step"
    if process.startswith(systems.DBT_TEST):
        return "dbt test"
    return "script" if process.lower().endswith(".sql") else "process"


def plural(kind: str) -> str:
    if kind.endswith("y"):
        return f"{kind[:-1]}ies"
    return f"{kind}es" if kind.endswith("s") else f"{kind}s"
