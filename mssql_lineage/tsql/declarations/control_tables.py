"""Finds the tables that code seeds with constant rows, and all that writes them."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.constants.changes import take_head
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.rows import Write
from mssql_lineage.tsql.state.temporaries import is_temporary
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.splitter import WRITES, Simple, Statement, simple_statements
from mssql_lineage.tsql.syntax.words import STRING, Parts, Unreadable

#: In tokens. A table with more code than this is reference data.
_LARGEST = 50_000
#: Code in its order: a script's batch or a module's body, and whether it is a module's.
Body = tuple[list[Statement], Context, bool]


class _Found(NamedTuple):
    table: Name
    statements: list[Simple]
    context: Context
    in_module: bool


def _target(statement: Simple) -> Parts:
    span = statement.span.copy()
    if statement.verb in (*WRITES, "TRUNCATE"):
        try:
            return span.code.parts[take_head(span)[1]]
        except Unreadable:
            return ()
    defines = span.take("CREATE", "TABLE") or (span.take("DECLARE") and span.peek(1) in ("TABLE", "AS"))
    return span.name() if defines and span.is_name() and "(" in span.words else ()


def _writes(bodies: Iterable[Body], catalog: Catalog) -> Iterator[_Found]:
    """Each write of a permanent table, after the statements that fill any temporary table that it reads."""
    for body, context, in_module in bodies:
        fills: dict[str, list[Simple]] = defaultdict(list)
        for statement in simple_statements(body):
            span = statement.span
            if statement.verb == "USE" and span.is_name(1):
                context = context._replace(database=span.code.parts[span.at + 1][-1])
            elif (parts := _target(statement)) and is_temporary(parts):
                fills[fold(parts[-1])].append(statement)
            elif parts:
                named = dict.fromkeys(
                    fold(each[-1]) for each in span.code.parts[span.at : span.end] if fills and each
                )
                before = [each for name in named for each in fills.get(name, ())]
                # To resolve the name would fix how a table with no definition is spelled.
                key = catalog.written_name(parts, context).key
                yield _Found(key, [*before, statement], context, in_module)


def _has_constant_rows(statement: Simple) -> bool:
    words = statement.span.words
    is_constant = "VALUES" in words or "FROM" not in words or "UNION" in words
    # A log's rows are made of variables.
    pairs = pairwise(words)
    if statement.verb not in ("INSERT", "MERGE") or not is_constant or STRING not in words:
        return False
    return not any(word[0] == "@" and before in ("(", ",", "SELECT") for before, word in pairs)


def note_seeds(bodies: Iterable[Body], shortened: Container[str], catalog: Catalog) -> None:
    """`shortened` has the files from which constant rows were dropped, as too many."""
    found: dict[Name, list[_Found]] = defaultdict(list)
    for each in _writes(bodies, catalog):
        found[each.table].append(each)
    for key, writes in found.items():
        statements = [each for write in writes for each in write.statements]
        if key not in catalog.seeds and not any(map(_has_constant_rows, statements)):
            continue
        kept = []
        if sum(each.span.end - each.span.at for each in statements) <= _LARGEST:
            kept = [
                Write("\n;".join(each.span.source() for each in own), context, in_module)
                for _, own, context, in_module in writes
            ]
        if not kept or any(each.context.file in shortened for each in writes):
            kept.append(Write("", writes[-1].context, writes[-1].in_module))
        catalog.seeds[key] = (*catalog.seeds.get(key, ()), *kept)
