"""Applies CREATE TABLE, INSERT, MERGE, UPDATE and DELETE to known rows."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.constants import grammar, joins, scalars, selects
from mssql_lineage.tsql.constants.evaluator import Evaluator, Place
from mssql_lineage.tsql.constants.grammar import Unknown
from mssql_lineage.tsql.state.rows import Cell, Row, Rows
from mssql_lineage.tsql.syntax.columns import Column, is_column
from mssql_lineage.tsql.syntax.noise import skip_hints
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, NUMBER, STRING


def empty(columns: Sequence[Column]) -> Rows:
    identity = next((at for at, each in enumerate(columns) if each.role == "identity"), None)
    defaults = (
        1 if at == identity else HOLE if each.has_default or each.role else None
        for at, each in enumerate(columns)
    )
    return Rows(tuple(fold(each.name) for each in columns), (), tuple(defaults), identity)


def with_defaults(table: Rows, definition: Span) -> Rows:
    """Take the constant defaults, and the start of the identity, from the columns of a CREATE TABLE."""
    defaults = dict(zip(table.names, table.defaults, strict=True))
    for item in filter(is_column, definition.items()):
        name = fold(item.name()[-1])
        item.until(("DEFAULT", "IDENTITY"))
        word = item.skip()
        inside = item.group() if item.peek() == "(" else Span(item.code, item.at, min(item.at + 1, item.end))
        found = [at for at in range(inside.at, inside.end) if item.code.words[at] not in "(),"]
        texts = [item.code.parts[at][0] if item.code.words[at] in (STRING, NUMBER) else HOLE for at in found]
        if word == "IDENTITY" and name in defaults and "," in inside.words:
            defaults[name] = scalars.cast(texts[0], "INT") if texts[1:] == ["1"] else HOLE
        elif word == "DEFAULT" and name in defaults and len(texts) == 1:
            defaults[name] = scalars.cast(texts[0], "INT" if NUMBER in inside.words else "VARCHAR")
    return table._replace(defaults=tuple(defaults.values()))


def added(table: Rows, names: Sequence[str], rows: Sequence[Row]) -> Rows:
    names = names or [name for at, name in enumerate(table.names) if at != table.identity]
    defaults, new = list(table.defaults), []
    for row in rows:
        given = dict(zip(names, row.cells, strict=True))
        cells = tuple(given.get(name, default) for name, default in zip(table.names, defaults, strict=True))
        new.append(Row(cells, row.is_certain))
        if table.identity is not None:
            defaults[table.identity] = scalars.arithmetic("+", cells[table.identity], 1)
    return table._replace(rows=(*table.rows, *new), defaults=tuple(defaults))


def with_unknown_rows(table: Rows) -> Rows:
    row = Row((HOLE,) * len(table.names), is_certain=False)
    return table if row in table.rows else table._replace(rows=(*table.rows, row))


def take_head(span: Span) -> tuple[str, int]:
    """Take all of a write up to the end of its table's name. Gives its verb, and where that name stands."""
    span.until(("INSERT", "MERGE", "UPDATE", "DELETE", "TRUNCATE"))
    verb = span.skip()
    if span.take("TOP"):
        span.skip()
    _ = span.take("INTO") or span.take("FROM") or span.take("TABLE")
    at, rest = span.at, span.copy()
    parts = span.name()
    skip_hints(span)
    if verb in ("UPDATE", "DELETE") and len(parts) == 1:
        # The name may be an alias of a table in its FROM.
        words, called = span.code.words, (fold(parts[0]),)
        rest.until(("FROM",))
        for alias in range(rest.at + 2, span.end):
            before = alias - 1 - (words[alias - 1] == "AS")
            if (
                words[before - 1] in ("FROM", "JOIN", ",")
                and tuple(map(fold, span.code.parts[alias])) == called
            ):
                return verb, before if span.code.parts[before] else at
    return verb, at


def _merged(known: Evaluator, table: Rows, span: Span) -> Rows:
    """A seed's MERGE leaves each of its source's rows in the table."""
    span.until(("USING",))
    span.take("USING")
    source = grammar.source(span)
    while span.until(("THEN",)) and not span.take("THEN", "INSERT"):
        span.take("THEN")
    names = grammar.names_after(span)
    if not span.take("VALUES"):
        raise Unknown
    select = grammar.Select([("", grammar.whole(each)) for each in span.group().items()], [source])
    return added(table, names, selects.rows_of(known, ("select", select), Place()).rows)


class _Change(NamedTuple):
    """An UPDATE or DELETE."""

    deletes: bool
    alias: str
    test: grammar.Node
    assigned: dict[str, grammar.Node]


def _read_change(span: Span, alias: str) -> _Change:
    changes = span.until(("FROM", "WHERE", "OUTPUT"))
    deletes, test = not changes.take("SET"), grammar.TRUE
    if span:
        test = ("hole",)
        with suppress(*grammar.FAILURES):
            alias = grammar.source(span).alias if span.take("FROM") else alias
            test = grammar.whole(span) if span.take("WHERE") else ("hole",) if span else grammar.TRUE
    assigned: dict[str, grammar.Node] = {}
    for each in () if deletes else changes.items():
        name = fold(each.copy().name()[-1])
        assigned[name] = ("hole",)
        with suppress(*grammar.FAILURES):
            assigned[name] = grammar.assignment(each)[1]
    return _Change(deletes, alias, test, assigned)


def _changed(known: Evaluator, table: Rows, span: Span, alias: str, *, may_run: bool) -> Rows:
    if (key := (_Change, span.at, span.end)) not in span.code.memo:
        span.code.memo[key] = _read_change(span, alias)
    deletes, alias, test, assigned = span.code.memo[key]

    def value(node: grammar.Node, place: Place) -> Cell:
        try:
            return known.value(node, place)
        except grammar.FAILURES:
            return HOLE

    rows = []
    for row, may_hold in zip(table.rows, joins.may_pass(table, alias, joins.conjuncts(test)), strict=True):
        cells = dict(zip(table.names, row.cells, strict=True)) if may_hold else {}
        if not (holds := may_hold and value(test, place := Place({alias: cells}))):
            rows.append(row)
            continue
        is_sure = holds is True and not may_run
        if not deletes:
            new = {name: value(node, place) for name, node in assigned.items() if name in cells}
            cells |= {name: cell if is_sure or cell == cells[name] else HOLE for name, cell in new.items()}
        if not (deletes and is_sure):
            rows.append(Row(tuple(cells.values()), row.is_certain and not deletes))
    return table._replace(rows=tuple(rows))


def applied(known: Evaluator, table: Rows, statement: Span, *, may_run: bool = False) -> Rows:
    """The table after a write. `may_run` is for one whose time is not known."""
    span = statement.copy()
    verb, at = take_head(span)
    if verb == "INSERT" and "TOP" not in span.code.words[statement.at : at]:
        names = grammar.names_after(span)
        query = grammar.query(span)
        for cte in reversed(grammar.ctes_before(statement.copy())):
            query = (*cte, query)
        return added(table, names, selects.rows_of(known, query, Place()).rows)
    if verb == "MERGE" and not table.rows:
        return _merged(known, table, span)
    if verb in ("INSERT", "MERGE") or statement.peek() == "WITH":
        raise Unknown
    if "TOP" in span.code.words[statement.at : at]:
        # Of a queue, the row that goes is the one that TOP with no order gave.
        if not (verb == "DELETE" and known.takes_any_row and not span and grammar.takes_one(statement)):
            raise Unknown
        return table._replace(rows=table.rows[1:])
    return _changed(known, table, span, fold(span.code.parts[at][-1]), may_run=may_run)
