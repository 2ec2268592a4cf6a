"""The semantic model, in TMDL. Users' names are in its rows only; a folder or a server is a parameter."""

import re
from pathlib import Path

from mssql_lineage.base.limits import MAX_REACH_ROWS
from mssql_lineage.base.templating import fill
from mssql_lineage.server.url import Address
from mssql_lineage.writers.pbip import reach, tables


def m_text(text: str) -> str:
    """A Power Query literal of exactly this text, on one line."""
    unsafe = r"#(?=\()|[\x00-\x1f\x7f-\x9f\u2028\u2029]"
    return '"' + re.sub(unsafe, lambda found: f"#({ord(found[0]):04X})", text).replace('"', '""') + '"'


def query(table: str) -> str:
    """The T-SQL that gives a table's rows from a store's views."""
    if table in tables.DIRECTIONS:
        near, far = ("Source", "Target") if tables.DIRECTIONS[table] == "down" else ("Target", "Source")
        return fill("pbip/reach.sql.j2", near=near, far=far, limit=MAX_REACH_ROWS, routes=reach)
    return fill(f"pbip/{table.lower()}.sql.j2", tables=tables)


def _parameters(source: Path | Address) -> dict[str, str]:
    if isinstance(source, Path):
        return {"DataFolder": str(source)}
    server = source.host + (f"\\{source.instance}" if source.instance else "")
    return {"Server": server + (f",{source.port}" if source.port else ""), "Database": source.database}


def files(source: Path | Address) -> dict[str, str]:
    """The definition's files, for a model of a folder of CSV files or of a store on a server."""
    shared = {"numbers": tables.NUMBERS, "limit": f"{MAX_REACH_ROWS:,}", "routes": reach}
    found = {
        f"tables/{table}.tmdl": fill(
            "pbip/table.tmdl.j2",
            table=table,
            columns=columns,
            query="" if isinstance(source, Path) else m_text(query(table)).replace("#(000A)", "#(lf)"),
            **shared,
        )
        for table, columns in tables.COLUMNS.items()
    }
    found["tables/Reached.tmdl"] = fill(
        "pbip/table.tmdl.j2", table="Reached", columns=tables.COLUMNS["Objects"], **shared
    )
    parameters = {name: m_text(value) for name, value in _parameters(source).items()}
    return found | {
        f"{name}.tmdl": fill(
            f"pbip/{name}.tmdl.j2", parameters=parameters, tables=[*tables.COLUMNS, "Reached"]
        )
        for name in ("database", "model", "expressions", "relationships")
    }
