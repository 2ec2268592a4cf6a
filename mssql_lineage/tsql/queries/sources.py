"""Reads a FROM: its tables, joins, APPLY, PIVOT and UNPIVOT."""

from dataclasses import replace

from sqlglot import exp

from mssql_lineage.model.catalog import Use
from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.queries import changes, conditions, expressions, queries, rowsets
from mssql_lineage.tsql.state import temporaries, usages
from mssql_lineage.tsql.state.scope import Scope, Source
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import NOTHING, OPAQUE, Relation, Sources, joined, mixed, side_by_side
from mssql_lineage.tsql.syntax.drops import column_drops
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, Parts


def report_unknown_columns(step: Step, relation: Relation) -> None:
    """For a use of a relation that needs all of its columns."""
    for table in relation.unknown_column_tables:
        step.fault(f"the columns of {'.'.join(filter(None, table[2:4]))} are not known; define it to tell")


def dropped(table: Name, step: Step, *, later: bool) -> set[str]:
    """The folded columns that this batch drops from a table, after this statement or before it."""
    return {
        fold(column)
        for at, parts, columns in column_drops(step.span.code)
        if (at > step.span.at) == later and step.catalog.full_name(parts, step.frame.context).key == table.key
        for column in columns
    }


def named(parts: Parts, scope: Scope, at: int, use: Use | None = None) -> Source:
    """A table, view, CTE or temporary table, by its name. `at` is where the code names it."""
    step, called = scope.step, tuple(map(fold, parts))
    if HOLE in "".join(parts):
        return Source(called, OPAQUE)
    if temporaries.is_temporary(parts):
        return Source(called[-1:], temporaries.find(step, parts[-1]).relation, called[-1])
    if len(parts) == 1 and (relation := scope.ctes.get(called[0]) or step.frame.pseudo_tables.get(called[0])):
        # `inserted` and `deleted` have the columns of the trigger's table.
        return Source(called, relation, called[0], None if relation.derived else relation.base)
    name = usages.note_object(step, parts, scope.code, at, use)
    if step.lacks_database(name):
        return Source(called, OPAQUE)
    if (use or step.use) in ("read", "filter") and (rows := changes.captured(name, scope, at)):
        return Source(called, rows, name.key)
    relation = step.catalog.relation(name)
    if relation.hidden:
        relation = replace(relation, hidden=relation.hidden - dropped(name, step, later=True))
    return Source(called, relation, name.key, name)


def _aliased(source: Source, alias: exp.Expr | None, scope: Scope) -> Source:
    if alias is None:
        return source
    parts = scope.code.parts
    names = [parts[scope.position(each)][-1] for each in alias.args.get("columns") or ()]
    if names:
        report_unknown_columns(scope.step, source.relation)
    called = (fold(parts[scope.position(alias)][-1]),) if alias.this else source.called
    return Source(called, source.relation.renamed(names), source.identity, None if names else source.table)


def _pivoted(node: exp.Expr, scope: Scope, start: int) -> None:
    """Put the result of a PIVOT or UNPIVOT in place of the sources from `start` on."""
    inner, parts = scope.inner(*scope.sources[start:]), scope.code.parts
    before = side_by_side(source.relation for source in inner.sources)
    subject, turn = node.expressions[0], node.args["fields"][0]
    names = [parts[scope.position(each)][-1] for each in turn.expressions]
    if node.args.get("unpivot"):
        used = set(map(fold, names))
        listed = zip(names, map(scope.position, turn.expressions), strict=True)
        value = mixed(inner.column((name,), at, quoted=True) for name, at in listed).through("UNPIVOT")
        made = [(parts[scope.position(subject)][-1], value), (parts[scope.position(turn.this)][-1], NOTHING)]
    else:
        used = {
            fold(parts[scope.position(each)][-1])
            for top in (subject, turn.this)
            for each in top.find_all(exp.Column)
        }
        at = scope.position(subject)
        value = mixed([expressions.value(subject, inner), expressions.value(turn.this, inner).as_steering()])
        value = value.through(f"PIVOT {Span(scope.code, at, scope.code.closers.get(at + 1, at) + 1).text()}")
        made = [(name, value) for name in names if HOLE not in name]
    columns = [column for column in before.columns if fold(column[0]) not in used]
    tables = frozenset(table for source in inner.sources for table in source.relation.tables)
    after = replace(before, columns=columns + made, tables=tables)
    if before.unknown_from is not None:
        after = replace(after, unknown_from=0)
    elif HOLE in "".join(names):
        after = replace(after, unknown_from=len(columns), unknown_column_value=value)
    scope.sources[start:] = [_aliased(Source((), after), node.args.get("alias"), scope)]


def _source(node: exp.Expr, scope: Scope, lateral: bool) -> Source:
    code, inside = scope.code, node.this if type(node) in (exp.Table, exp.Lateral) else node
    if type(inside) is exp.Anonymous:
        return rowsets.called(inside, scope)
    if type(inside) not in (exp.Identifier, exp.Column):
        outer = scope if lateral or not scope.parent else replace(scope.parent, origin=scope.origin)
        source = Source((), queries.relation(inside, outer))
        return source if inside is node else _aliased(source, inside.args.get("alias"), scope)
    if code.words[at := scope.position(inside)] == "(":
        return Source(
            (), scope.step.run.write(Span(code, at + 1, code.closers[at]), scope.step, scope.ctes) or OPAQUE
        )
    if not code.parts[at]:
        raise Span(code, at, at + 1).expected("a table")
    return named(code.parts[at], scope, at)


def _is_nest(node: exp.Expr) -> bool:
    """Whether this is a pair of brackets around tables, and not around a query."""
    inside = node
    while type(inside) is exp.Subquery and not inside.args.get("alias"):
        inside = inside.this
    return inside is not node and type(inside) in (exp.Table, exp.Subquery, exp.Lateral)


def _add(node: exp.Expr, scope: Scope, rows: list[Sources]) -> None:
    start, lateral = len(scope.sources), type(node) is exp.Lateral
    if _is_nest(node):
        _add(node.this, scope, rows)
    else:
        source = _aliased(_source(node, scope, lateral), node.args.get("alias"), scope)
        scope.sources.append(source)
        rows.append(source.relation.rows)
    for pivot in node.args.get("pivots") or ():
        _pivoted(pivot, scope, start)
    for pivot in (node.this.args.get("pivots") or ()) if lateral else ():
        _pivoted(pivot, scope, 0)
    _join(node, scope, rows)


def _join(node: exp.Expr, scope: Scope, rows: list[Sources]) -> None:
    for join in node.args.get("joins") or ():
        _add(join.this, scope, rows)
        if on := join.args.get("on"):
            rows.append(conditions.condition(on, scope, "ON"))
        for pivot in join.args.get("pivots") or ():
            _pivoted(pivot, scope, 0)


def add_from(node: exp.Expr, scope: Scope) -> Sources:
    """Add the tables of a SELECT's FROM to the scope, and give what steers their rows."""
    rows: list[Sources] = []
    if first := node.args.get("from_"):
        _add(first.this, scope, rows)
    _join(node, scope, rows)
    for lateral in node.args.get("laterals") or ():
        _add(lateral, scope, rows)
    return joined(rows)


def where(node: exp.Expr, scope: Scope) -> Sources:
    clause = node.args.get("where")
    return conditions.condition(clause.this, scope, "WHERE") if clause else {}


def add_clauses(node: exp.Expr, scope: Scope) -> Sources:
    return joined([add_from(node, scope), where(node, scope)])
