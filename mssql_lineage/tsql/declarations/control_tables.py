"""Finds the tables that code seeds with constant rows, and all that writes them."""

from collections import defaultdict
from collections.abc import Container, Iterable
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


class TableWrite(NamedTuple):
    """A write of a permanent table, after the statements that fill any temporary table that it reads."""

    table: Parts
    #: That of the last USE before it, if any.
    database: str
    has_constant_rows: bool
    tokens: int
    #: Where each of those statements starts and ends in the text of their batch.
    stretches: tuple[tuple[int, int], ...]


class Writer(NamedTuple):
    """A script's batch, or a module."""

    text: str
    writes: list[TableWrite]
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


def _has_constant_rows(statement: Simple) -> bool:
    words = statement.span.words
    is_constant = "VALUES" in words or "FROM" not in words or "UNION" in words
    # A log's rows are made of variables.
    pairs = pairwise(words)
    if statement.verb not in ("INSERT", "MERGE") or not is_constant or STRING not in words:
        return False
    return not any(word[0] == "@" and before in ("(", ",", "SELECT") for before, word in pairs)


def _write(table: Parts, database: str, statements: list[Simple]) -> TableWrite:
    spans = [each.span for each in statements]
    return TableWrite(
        table,
        database,
        any(map(_has_constant_rows, statements)),
        sum(span.end - span.at for span in spans),
        tuple((span.code.starts[span.at], span.code.ends[span.end - 1] + 1) for span in spans),
    )


def writes_in(body: list[Statement]) -> list[TableWrite]:
    found, database, fills = [], "", defaultdict[str, list[Simple]](list)
    for statement in simple_statements(body):
        span = statement.span
        if statement.verb == "USE" and span.is_name(1):
            database = span.code.parts[span.at + 1][-1]
        elif (parts := _target(statement)) and is_temporary(parts):
            fills[fold(parts[-1])].append(statement)
        elif parts:
            names = span.code.parts[span.at : span.end] if fills else []
            named = dict.fromkeys(fold(each[-1]) for each in names if each)
            before = [each for name in named for each in fills.get(name, ())]
            found.append(_write(parts, database, [*before, statement]))
    return found


def _in_full(write: TableWrite, writer: Writer) -> Write:
    text = "\n;".join(writer.text[start:end] for start, end in write.stretches)
    return Write(text, writer.context, writer.in_module)


def note_seeds(writers: Iterable[Writer], shortened: Container[str], catalog: Catalog) -> None:
    """`shortened` has the files from which constant rows were dropped, as too many."""
    found: dict[Name, list[tuple[TableWrite, Writer]]] = defaultdict(list)
    for writer in writers:
        for write in writer.writes:
            own = writer
            if write.database:
                own = writer._replace(context=writer.context._replace(database=write.database))
            # To resolve the name would fix how a table with no definition is spelled.
            found[catalog.written_name(write.table, own.context).key].append((write, own))
    for key, writes in found.items():
        if key not in catalog.seeds and not any(write.has_constant_rows for write, _ in writes):
            continue
        is_small = sum(write.tokens for write, _ in writes) <= _LARGEST
        kept = [_in_full(*each) for each in writes] if is_small else []
        if not kept or any(writer.context.file in shortened for _, writer in writes):
            last = writes[-1][1]
            kept.append(Write("", last.context, last.in_module))
        catalog.seeds[key] = (*catalog.seeds.get(key, ()), *kept)
