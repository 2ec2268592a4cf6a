"""Writes what dbt does with each node as a script for the T-SQL reader.

A view too is written as CREATE TABLE AS, since scripts are followed in their order, and so each only once.
"""

import re
from collections.abc import Callable, Iterable

from mssql_lineage.base.templating import identifier
from mssql_lineage.model.names import Name
from mssql_lineage.readers.dbt.manifest import Node, texts

_LAST_SEMICOLON = re.compile(r";(?=(?:\s|--[^\n']*+)*+\Z)")


def _name(table: Name) -> str:
    return ".".join(map(identifier, table[1:4]))


def declaration(table: Name, columns: Iterable[str]) -> str:
    return f"CREATE TABLE {_name(table)} ({', '.join(f'{identifier(each)} sql_variant' for each in columns)})"


def creation(table: Name, query: str) -> str:
    """The query starts on line 2."""
    return f"CREATE TABLE {_name(table)} AS\n{query}"


def snapshot_query(node: Node, in_tsql: Callable[[str], str]) -> str:
    """With the columns that dbt adds. The node's own code keeps its lines."""

    def listed(setting: str) -> str:
        written = ", ".join(texts(config[setting]))
        return written and in_tsql(f"SELECT {written}").removeprefix("SELECT ")

    config = node.json["config"]
    key, changed = listed("unique_key") or "NULL", listed("updated_at") or "CURRENT_TIMESTAMP"
    since = changed
    if config["strategy"].text() == "check" and (checked := texts(config["check_cols"])):
        compared = "(SELECT snapshot_rows.* FOR XML RAW)" if checked == ["all"] else listed("check_cols")
        since = f"CASE WHEN CHECKSUM({compared}) <> 0 THEN {changed} END"
    added = {
        "dbt_scd_id": f"HASHBYTES('MD5', CONCAT({key}, {changed}))",
        "dbt_updated_at": changed,
        "dbt_valid_from": since,
        "dbt_valid_to": f"LEAD({since}) OVER (PARTITION BY {key} ORDER BY {changed})",
    }
    if config["hard_deletes"].text() == "new_record":
        added["dbt_is_deleted"] = "'False'"
    names = config["snapshot_meta_column_names"]
    columns = ", ".join(f"{how} AS {identifier(names[each].name() or each)}" for each, how in added.items())
    own = _LAST_SEMICOLON.sub("", in_tsql(node.code))
    return f"WITH snapshot_rows AS ({own}\n) SELECT *, {columns} FROM snapshot_rows"
