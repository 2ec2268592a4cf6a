"""Settles how tables with no definition are spelled, before any code is followed.

The first spelling counts. Were that left to the runs, each would depend on all before it, and a worker
that ran ahead would often have guessed wrong.
"""

from collections.abc import Iterable

from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.syntax.definitions import Context, Module
from mssql_lineage.tsql.syntax.words import Parts


def settle(modules: Iterable[Module], catalog: Catalog) -> None:
    found: dict[tuple[Parts, str, str], Context] = {}
    for module in modules:
        for parts in module.tables:
            found.setdefault((parts, module.context.system, module.context.database), module.context)
    for (name, _, _), context in found.items():
        catalog.resolve(name, context)
