"""Gives the rows of a permanent table that the code seeds."""

from contextlib import suppress
from functools import lru_cache
from itertools import groupby

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.constants import changes, grammar, selects
from mssql_lineage.tsql.constants.evaluator import Evaluator
from mssql_lineage.tsql.constants.grammar import Unknown
from mssql_lineage.tsql.state import temporaries
from mssql_lineage.tsql.state.rows import Row, Rows, Write
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.syntax.columns import Column, columns_of
from mssql_lineage.tsql.syntax.splitter import Simple, simple_statements, split
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import HOLE, Parts

_DEEPEST = 4
#: Rows times the UPDATEs that may change them.
_MOST_UPDATED = 5000


@lru_cache(maxsize=2048)
def _statements(text: str) -> list[Simple]:
    return list(simple_statements(split(Code(text).span())))


def _definition(span: Span) -> Span:
    span = span.copy()
    span.until(("(",))
    return span.group()


def _after(own: Name, table: Rows, write: Write, step: Step, depth: int, *, may_run: bool) -> Rows:
    """A write's text starts with the statements that fill the temporary tables that it reads."""
    held: dict[str, Rows] = {}

    def read(parts: Parts) -> Rows:
        if temporaries.is_temporary(parts):
            return held[fold(parts[-1])]
        other = step.catalog.resolve(parts, write.context)
        return table if other.key == own.key else rows_of(step, other, depth + 1)

    known = Evaluator(step, {}, read, selects.rows_of)
    *before, last = _statements(write.text)
    for each in before:
        span = each.span
        if each.verb in ("CREATE", "DECLARE"):
            name = fold(span.code.parts[span.at + 1 + (each.verb == "CREATE")][-1])
            held[name] = changes.with_defaults(
                changes.empty(columns_of(_definition(span))), _definition(span)
            )
        else:
            name = fold(span.code.parts[changes.take_head(span.copy())[1]][-1])
            held[name] = changes.applied(known, held[name], span)
    if last.verb != "MERGE":
        return changes.applied(known, table, last.span, may_run=may_run)
    merged = changes.applied(known, table._replace(rows=()), last.span)
    return merged._replace(rows=(*table.rows, *merged.rows))


def _verb(write: Write) -> str:
    return _statements(write.text)[-1].verb if write.text else "INSERT"


def _listed_columns(writes: tuple[Write, ...]) -> list[Column]:
    """A table with no definition has the columns that its seeds name. Any may have a default."""
    names: list[str] = []
    for write in writes:
        if write.text and _verb(write) == "INSERT":
            changes.take_head(span := _statements(write.text)[-1].span.copy())
            names += grammar.names_after(span)
    return [Column(name, has_default=True) for name in dict.fromkeys(names)]


def _seeded(step: Step, name: Name, depth: int) -> Rows:
    writes = step.catalog.seed_writes(name)
    start = changes.empty(step.catalog.columns_of(name) or _listed_columns(writes))
    for write in (each for each in writes if _verb(each) == "CREATE"):
        start = changes.with_defaults(start, _definition(_statements(write.text)[-1].span))
    parts: list[Rows] = []
    later: list[Write] = []
    for _, own in groupby(writes, key=lambda write: write.context):
        table = start._replace(defaults=parts[-1].defaults) if parts else start
        for write in own:
            if _verb(write) in ("INSERT", "MERGE"):
                try:
                    table = _after(name, table, write, step, depth, may_run=False)
                except grammar.FAILURES:
                    table = changes.with_unknown_rows(table)
            elif _verb(write) != "CREATE" and table.rows and not write.in_module:
                table = _after(name, table, write, step, depth, may_run=False)
            elif _verb(write) == "UPDATE":
                later.append(write)
        parts += [table] if table.rows else []
    # Scripts that are run again seed the same rows again.
    rows: dict[object, Row] = {}
    for row in (row for part in parts for row in part.rows):
        rows.setdefault(tuple(cell for at, cell in enumerate(row.cells) if at != start.identity), row)
    table = start._replace(rows=tuple(rows.values()))
    if len(later) * len(rows) > _MOST_UPDATED:
        raise Unknown
    for write in later:
        table = _after(name, table, write, step, depth, may_run=True)
    if all(cell in (HOLE, None) for row in table.rows for cell in row.cells):
        raise Unknown
    return table


def rows_of(step: Step, name: Name, depth: int = 0) -> Rows:
    step.run.depend_on(name.key)
    if depth > _DEEPEST or not step.catalog.seed_writes(name):
        raise Unknown
    found = step.frame.state.seeded
    if name.key not in found:
        found[name.key] = None
        with suppress(*grammar.FAILURES):
            found[name.key] = _seeded(step, name, depth)
    if (rows := found[name.key]) is None:
        raise Unknown
    return rows
