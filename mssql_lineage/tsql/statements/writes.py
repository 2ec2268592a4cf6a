"""Follows INSERT, UPDATE, DELETE and MERGE. Their clauses are cut apart here, and parsed by sqlglot."""

from collections.abc import Callable
from dataclasses import replace

from sqlglot import exp

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.queries import conditions, expressions, queries, rowsets, sources
from mssql_lineage.tsql.state import temporaries, usages
from mssql_lineage.tsql.state.scope import Scope, Source, column_of
from mssql_lineage.tsql.state.values import Assignments, Relation, Sources, joined, mixed
from mssql_lineage.tsql.statements import calls, insert_checks, outputs, targets
from mssql_lineage.tsql.statements.targets import take_columns, take_target
from mssql_lineage.tsql.syntax import parsing
from mssql_lineage.tsql.syntax.noise import skip_hints, skip_top
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, Parts

_AFTER_SET = ("OUTPUT", "FROM", "WHERE", "OPTION")
_AFTER_WHEN = ("WHEN", "OUTPUT", "OPTION")


def _take_values(span: Span, scope: Scope) -> Relation:
    rows: list[Relation] = []
    while not rows or span.take(","):
        rows.append(Relation([("", expressions.of_span(each, scope)) for each in span.group().items()]))
    return queries.stacked(rows, scope)


def _rows_of(scope: Scope, steering: Sources) -> Relation:
    return Relation(
        rows=steering, tables=frozenset(t for each in scope.sources for t in each.relation.tables)
    )


def _insert(span: Span, scope: Scope) -> Relation | None:
    step = scope.step
    span.take("INTO")
    at, target = span.at, take_target(span, scope)
    names = take_columns(span, scope, target, at)
    skip_hints(span)
    output = outputs.take(span, ("SELECT", "VALUES", "DEFAULT", "EXEC", "EXECUTE"))
    if span.take("DEFAULT", "VALUES"):
        results = []
        insert_checks.check_required(step, target.relation, ())
    elif span.take("VALUES"):
        results = [_take_values(span, scope)]
    elif span.peek() in ("EXEC", "EXECUTE"):
        results = calls.results(span, scope)
    else:
        results = [queries.of_span(span, scope)]
    written: Assignments = []
    for rows in results:
        insert_checks.check_insert(step, target, names, rows)
        written += (assignments := targets.by_position(step, target, names, rows))
        targets.write(step, target.relation, assignments, rows)
    outputs.note_identity(step, target.relation)
    return outputs.give(output, scope.inner(), target, Relation(), written)


def _assignment(span: Span, scope: Scope, target: Source) -> Assignments:
    step, whole, parts = scope.step, span.copy(), span.name()
    if HOLE in "".join(parts):
        return []
    is_method = span.peek() == "(" and len(parts) > 1
    if whole.peek()[:1] != "@":
        targets.note_writes(scope, target, [(whole.at, parts[-2] if is_method else parts[-1])])
    if is_method:
        # A method that changes its column, such as WRITE or modify.
        arguments = mixed(expressions.of_span(each, scope) for each in span.group().items())
        old = column_of(step, target.relation, parts[-2])
        return [
            (
                targets.base_column(step, target.relation, parts[-2]),
                mixed([old, arguments]).through(whole.text()),
            )
        ]
    compound = not span.take("=")
    if compound and not (span.skip() and span.take("=")):
        raise span.expected("=")
    variable = whole.peek()[:1] == "@"
    also = _assignment(span, scope, target) if variable and span.is_name() and span.peek(1) == "=" else []
    value = also[0][1] if also else expressions.of_span(span, scope)
    if compound:
        if not variable:
            scope.column_of(target, parts[-1], whole.at)
        old = scope.variable(parts[0]) if variable else column_of(step, target.relation, parts[-1])
        value = mixed([old, value]).through(whole.text())
    if variable:
        step.frame.set(fold(parts[0]), value._replace(base=None))
        return also
    return [(targets.base_column(step, target.relation, parts[-1]), value)]


def _assignments(span: Span, scope: Scope, target: Source) -> Assignments:
    if not span:
        raise span.expected("a column to set")
    return [found for each in span.items() for found in _assignment(each, scope, target)]


def _target_in_from(parts: Parts, scope: Scope, at: int) -> Source:
    """The name after UPDATE or DELETE may be an alias in its FROM, a table in it, or one more table."""
    called = tuple(map(fold, parts))
    if found := [source for source in scope.sources if source.called == called]:
        if table := found[0].table or found[0].relation.base:
            usages.note(scope.step, table, scope.code, at, "write")
        return found[0]
    target = sources.named(parts, scope, at, "write")
    same = [source for source in scope.sources if source.identity and source.identity == target.identity]
    if same:
        return min(same, key=lambda source: source.called[-1:] != called[-1:])
    scope.sources.append(target)
    return target


def _change(span: Span, outer: Scope, *, deletes: bool) -> Relation | None:
    step, scope = outer.step, outer.inner()
    limited = skip_top(span)
    if deletes:
        span.take("FROM")
    remote = take_target(span, scope) if span.peek() in rowsets.REMOTE_ROWSETS else None
    at, parts = span.at, () if remote else span.name()
    skip_hints(span)
    if not (deletes or span.take("SET")):
        raise span.expected("SET")
    changes = Span(span.code, span.at, span.at) if deletes else span.until(_AFTER_SET)
    output = outputs.take(span, _AFTER_SET[1:])
    whole, clauses = not (span or limited), span.copy().until(("CURRENT", "OPTION"))
    clauses.end -= clauses.words[-1:] == ["WHERE"]
    if clauses and clauses.peek() not in ("FROM", "WHERE") and not clauses.has_hole():
        raise span.expected("FROM or WHERE")
    clauses.until(("FROM", "WHERE"))
    tree = parsing.clauses(clauses) if clauses else exp.Select()
    scope = scope.for_tree_of(clauses)
    steering = sources.add_from(tree, scope)
    scope.sources += [remote] if remote else []
    target = remote or _target_in_from(parts, scope, at)
    rows = _rows_of(scope, joined([steering, target.relation.rows, sources.where(tree, scope)]))
    plain = whole and target.relation.base is not None and target.identity == target.relation.base.table
    if deletes and plain:
        outputs.give(output, scope, target, rows)
        temporaries.clear(step, str(target.identity))
        return None
    assignments = [] if deletes else _assignments(changes, scope, target)
    targets.write(step, target.relation, assignments, rows, "all" if plain else "some")
    return outputs.give(output, scope, target, rows, assignments)


def _when(span: Span, both: Scope, target: Source) -> tuple[Sources, Assignments]:
    """One WHEN of a MERGE. One for rows that are not matched sees only the side that has them."""
    scope, step = both, both.step
    if span.take("NOT", "MATCHED"):
        by_source = span.take("BY", "SOURCE")
        span.take("BY", "TARGET")
        scope = replace(both, sources=[target] if by_source else both.sources[:-1])
    elif not span.take("MATCHED"):
        raise span.expected("MATCHED")
    test = span.until(("THEN",))
    steering = conditions.of_span(test, scope, "WHEN") if test.take("AND") else {}
    if span.take("THEN", "UPDATE", "SET"):
        return steering, _assignments(span, scope, target)
    if span.take("THEN", "INSERT"):
        names = take_columns(span, scope, target, span.at - 1)
        if not span.take("VALUES"):
            return steering, []
        insert_checks.check_insert(step, target, names, rows := _take_values(span, scope))
        return steering, targets.by_position(step, target, names, rows)
    if not span.take("THEN", "DELETE"):
        raise span.expected("UPDATE, INSERT or DELETE")
    return steering, []


def _merge(span: Span, outer: Scope) -> Relation | None:
    scope = outer.inner()
    span.take("INTO")
    target = take_target(span, scope)
    if span.take("AS") or span.peek() != "USING":
        target = target._replace(called=(fold(span.name()[-1]),))
        skip_hints(span)
    if not span.take("USING"):
        raise span.expected("USING")
    using = span.until(("WHEN",))
    test, last = using.copy(), None
    while test.until(("ON",)) is not None and test.take("ON"):
        last = test.copy()
    if last is None:
        raise span.expected("ON")
    tables = Span(span.code, using.at, last.at - 1)
    steering = [sources.add_from(parsing.clauses(tables, needs_from=True), scope.for_tree_of(tables))]
    scope.sources.append(target)
    steering += [target.relation.rows, conditions.of_span(last, scope, "ON")]
    assignments: Assignments = []
    while span.take("WHEN"):
        test_sources, found = _when(span.until(_AFTER_WHEN), scope, target)
        steering.append(test_sources)
        assignments += found
    rows = _rows_of(scope, joined(steering))
    targets.write(scope.step, target.relation, assignments, rows, "some")
    return outputs.give(
        outputs.take(span, ("OPTION",)), replace(scope, sources=scope.sources[:-1]), target, rows
    )


_WRITES: dict[str, Callable[[Span, Scope], Relation | None]] = {
    "INSERT": _insert,
    "UPDATE": lambda span, scope: _change(span, scope, deletes=False),
    "DELETE": lambda span, scope: _change(span, scope, deletes=True),
    "MERGE": _merge,
}


def write(span: Span, scope: Scope) -> Relation | None:
    """Follow a write, and give the rows that its OUTPUT returns, if it does."""
    queries.take_ctes(span, scope)
    verb = span.skip()
    if verb not in _WRITES or (verb, span.peek()) in (("UPDATE", "STATISTICS"), ("INSERT", "BULK")):
        return None
    scope.step.outcome.moves_data = True
    if verb in ("INSERT", "MERGE"):
        skip_top(span)
    return _WRITES[verb](span, scope)
