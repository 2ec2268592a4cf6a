"""Settles how tables with no definition are spelled, before any code is followed.

The first spelling counts. Were that left to the runs, each would depend on all before it, and a worker
that ran ahead would often have guessed wrong.
"""

from collections.abc import Iterable

from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import NAME, Parts

_BEFORE_A_TABLE = frozenset(("FROM", "JOIN", "INTO", "UPDATE"))


def settle(code: Iterable[tuple[Span, Context]], catalog: Catalog) -> None:
    """Only names with a schema are taken, as any other may be an alias."""
    found: dict[tuple[Parts, str, str], Context] = {}
    for span, context in code:
        words, parts = span.code.words, span.code.parts
        for at in range(span.at + 1, span.end):
            if words[at] == NAME and words[at - 1] in _BEFORE_A_TABLE and len(parts[at]) > 1:
                found.setdefault((parts[at], context.system, context.database), context)
    for (name, _, _), context in found.items():
        catalog.resolve(name, context)
