"""Follows the OUTPUT clauses of a write."""

from dataclasses import replace
from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.queries import expressions, queries
from mssql_lineage.tsql.state import temporaries
from mssql_lineage.tsql.state.scope import Scope, Source
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import (
    NOTHING,
    Assignments,
    Relation,
    Value,
    column_value,
    mixed,
    side_by_side,
)
from mssql_lineage.tsql.statements import insert_checks, targets
from mssql_lineage.tsql.syntax.constraints import take_list
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import STAR


class Output(NamedTuple):
    items: Span
    #: The table after INTO, with its columns. Without it, the rows are returned.
    into: Span | None


def take(span: Span, stops: tuple[str, ...]) -> list[Output]:
    """`stops` are the words that may follow the clauses."""
    found = []
    while span.take("OUTPUT"):
        items, into = span.until(("INTO", "OUTPUT", *stops)), None
        if span.take("INTO"):
            start = span.at
            span.name()
            take_list(span)
            into = Span(span.code, start, span.at)
        found.append(Output(items, into))
    return found


def _item(span: Span, scope: Scope) -> Relation:
    code, last = span.code, span.end - 1
    name = code.parts[last][-1] if code.parts[last] else ""
    if name == STAR:
        return queries.starred(scope, code.parts[last][:-1], last)
    if last > span.at + 1 and code.words[span.at + 1] == "=":
        name, span.at = code.parts[span.at][-1], span.at + 2
    elif name and last > span.at and (code.words[last - 1] in ("AS", ")", "END") or code.parts[last - 1]):
        span.end -= 1 + (code.words[last - 1] == "AS")
    return Relation([(name, expressions.of_span(span, scope))])


def note_identity(step: Step, target: Relation) -> None:
    """Note what SCOPE_IDENTITY() means after an INSERT."""
    found = []
    for home in targets.base_columns(step, target.base) if target.base and target.base.system else ():
        table = step.catalog.tables.get(home.key)
        identities = [each.name for each in table.columns if each.role == "identity"] if table else []
        found += [column_value(home.with_column(name)) for name in identities]
        if not (identities or (table and table.complete)):
            # No flow is lost: the whole table stands for a column that the code does not name.
            found.append(Value({home: ""}))
    step.frame.set("@@identity", mixed(found).through("SCOPE_IDENTITY()"))


def _with_written(table: Relation, written: Assignments) -> Relation:
    """A temporary table's new rows hold only what was just written."""
    values: dict[str, Value] = {}
    for name, value in written:
        if name:
            values[fold(name.column)] = mixed([values.get(fold(name.column), NOTHING), value])
    columns = [(name, values.get(fold(name), old)) for name, old in table.columns]
    return replace(table, columns=columns, tables=frozenset()) if values else table


def give(
    clauses: list[Output], scope: Scope, target: Source, rows: Relation, written: Assignments | None = None
) -> Relation | None:
    """`target` is as it was before the write. The scope has the other tables that OUTPUT may name."""
    if not clauses:
        return None
    step, before, returned = scope.step, target.relation, None
    home = before.base
    after = before
    if home and target.identity == home.table:
        after = _with_written(temporaries.find(step, home.table).relation, written or [])
    scope = scope.inner(
        Source(("inserted",), after, table=target.table), Source(("deleted",), before, table=target.table)
    )
    for items, into in clauses:
        listed = side_by_side(_item(each, scope) for each in items.items())
        result = replace(listed, rows=rows.rows, tables=rows.tables | after.tables)
        if into is None:
            returned = result
            continue
        into = into.copy()
        at, table = into.at, targets.take_target(into, scope)
        names = targets.take_columns(into, scope, table, at)
        insert_checks.check_insert(step, table, names, result)
        targets.write(step, table.relation, targets.by_position(step, table, names, result), result)
    return returned
