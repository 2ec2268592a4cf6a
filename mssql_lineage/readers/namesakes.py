"""Finds the databases of packages and pipelines that may be the loaded code's own, under a server's name.

Code that is loaded with no system is on `SQL Server`, and a connection names a real server. Until an alias
joins them, nothing would seem to use the code.
"""

import json
from collections import defaultdict

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import exactly
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.tsql.syntax.scripts import DEFAULT_SYSTEM
from mssql_lineage.tsql.workspace import Workspace


def _problem(usages: list[Usage]) -> Problem:
    first = min(usages, key=lambda each: (each.file, each.line))
    server, database = first.name[:2]
    cause = (
        f"the database {database} on {server} is not joined to the loaded code's. "
        f"If they are the same, load with --system {json.dumps(server, ensure_ascii=False)}, "
        "or name the code's system in lineage.toml"
    )
    tables, procedures = set[Name](), set[Name]()
    for each in usages:
        pattern = Name(*map(exactly, (DEFAULT_SYSTEM, *each.name[1:4])))
        (procedures if each.use == "call" else tables).add(pattern)
    return Problem(
        first.file, f"line {first.line}", cause, tables=(*sorted(tables),), procedures=(*sorted(procedures),)
    )


def unjoined(reading: Reading, workspace: Workspace) -> list[Problem]:
    """Each holds the definitions whose namesakes are used on the other server."""
    files = {each.file for each in reading.objects if each.kind in ("package", "pipeline")}
    if not files:
        # To ask for the catalog would have all code parsed, though its reading is in the cache.
        return []
    defined = {*workspace.catalog.declared, *workspace.catalog.modules}
    places, by_place = {key[:2] for key in defined}, defaultdict[tuple[str, ...], list[Usage]](list)
    for usage in reading.usages:
        key = usage.name.whole_table.key
        is_apart = usage.file in files and key[:2] not in places
        if is_apart and key._replace(system=fold(DEFAULT_SYSTEM)) in defined:
            by_place[key[:2]].append(usage)
    return list(map(_problem, by_place.values()))
