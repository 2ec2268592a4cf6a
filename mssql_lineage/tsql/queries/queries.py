"""Gives the columns and rows of a query."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sqlglot import exp

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.queries import conditions, expressions, sources
from mssql_lineage.tsql.state import answered, usages
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.texts import new_choice
from mssql_lineage.tsql.state.values import (
    OPAQUE,
    Relation,
    Sources,
    Value,
    joined,
    mixed,
    one_column,
    side_by_side,
    table_level,
)
from mssql_lineage.tsql.syntax import parsing
from mssql_lineage.tsql.syntax.splitter import NOT_CTES
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import HOLE, NUMBER, STAR, STRING, Parts

_MOST_ROUNDS = 50


def starred(scope: Scope, qualifier: Parts, at: int) -> Relation:
    """What `*` or `t.*` stands for."""
    sources = scope.sources
    if qualifier:
        if not (source := scope.source(qualifier)):
            scope.step.fault(f"{'.'.join(qualifier)} is not a table of the query")
            return OPAQUE
        sources = [source]
    return side_by_side(scope.every_column(source, at) for source in sources)


def _item_text(code: Code, start: int, end: int, alias: int | None) -> Span:
    if alias == start:
        return Span(code, start + 2 * (code.words[start + 1] == "="), end)
    return Span(code, start, end if alias is None else alias - (code.words[alias - 1] == "AS"))


def item(node: exp.Expr, scope: Scope, start: int, end: int) -> Relation:
    """One item of a list, which stands between these positions."""
    code, alias = scope.code, None
    if type(node) is exp.Alias:
        alias, node = scope.position(node.args["alias"]), node.this
    elif type(node) is exp.Subquery and node.args.get("alias"):
        # sqlglot puts the name in `name = (SELECT ...)` on the subquery itself.
        alias = scope.position(node.args["alias"])
    while type(node) is exp.Paren:
        node = node.this
    named = type(node) is exp.Column and code.words[scope.position(node)] not in (STRING, NUMBER)
    parts = code.parts[scope.position(node)] if named else ()
    if type(node) is exp.Star or parts[-1:] == (STAR,):
        return starred(scope, parts[:-1], start)
    if alias is None and parts and not parts[-1].strip(HOLE):
        # A hole here may be any number of columns.
        return OPAQUE
    value = expressions.described(node, scope, partial(_item_text, code, start, end, alias))
    if alias is None:
        name = parts[-1] if parts and parts[0][:1] != "@" else ""
        # A plain column keeps its declared spelling.
        return Relation(
            [(value.base.column if value.base and fold(value.base.column) == fold(name) else name, value)]
        )
    if code.words[alias][:1] == "@":
        scope.step.frame.set(fold(code.parts[alias][0]), value._replace(base=None))
    return Relation([(code.parts[alias][-1], value)])


def _ordering(order: exp.Expr, scope: Scope, result: Relation) -> Sources:
    found = []
    for each in order.expressions:
        at = None
        if type(each.this) is exp.Column and len(parts := scope.code.parts[scope.position(each.this)]) == 1:
            numbered = scope.code.words[scope.position(each.this)] == NUMBER and parts[0].isdigit()
            at = max(int(parts[0][:6]) - 1, 0) if numbered else result.positions.get(fold(parts[0]))
        with scope.step.using("filter"):
            if at is None:
                found.append(expressions.value(each.this, scope))
            else:
                found.append(
                    usages.note_copy(
                        scope.step, parts[0], result.at(at), scope.code, scope.position(each.this)
                    )
                )
    return conditions.by_list(order, found, scope, "ORDER")


def _shape(rows: Relation, scope: Scope) -> Relation:
    """A query that can give no row only lends its columns' names, as to SELECT INTO."""
    sources.report_unknown_columns(scope.step, rows)
    return Relation(
        [(name, Value(texts=(), base=value.base)) for name, value in rows.columns],
        unknown_from=rows.unknown_from,
    )


def _select(node: exp.Expr, outer: Scope) -> Relation:
    scope, text = outer.inner(), outer.select_text(node)
    rows = [sources.add_clauses(node, scope)]
    scope.windows = {fold(scope.code.parts[scope.position(w)][0]): w for w in node.args.get("windows") or ()}
    if group := node.args.get("group"):
        with scope.step.using("filter"):
            rows.append(conditions.by_list(group, [expressions.value(group, scope)], scope, "GROUP"))
    if having := node.args.get("having"):
        rows.append(conditions.condition(having.this, scope, "HAVING"))
    cuts = text.cuts + text.cuts[-1:] * len(node.expressions)
    items = [item(each, scope, cuts[at] + 1, cuts[at + 1]) for at, each in enumerate(node.expressions[1:])]
    result = side_by_side(items)
    if scope.code.words[scope.position(node.expressions[0]) + 1] == "DISTINCT":
        conditions.note_compared(result, scope)
    if (order := node.args.get("order")) and not text.limited:
        with scope.step.only_for_usages("filter"):
            _ordering(order, scope, result)
    if text.top_none or conditions.never(node, scope):
        return _shape(result, scope)
    if text.limited and order:
        rows.append(_ordering(order, scope, result))
    relations = [source.relation for source in scope.sources]
    tables = frozenset(table for each in relations for table in each.tables)
    home = relations[0].base if relations else None
    return replace(result, rows=joined(rows), tables=tables, base=home, derived=True)


def stacked(arms: Sequence[Relation], scope: Scope) -> Relation:
    """The rows of all these. The first names the columns, and the others pair by position."""
    first, choice = arms[0], new_choice()
    if len(arms) == 1:
        return first
    rows, tables = joined(arm.rows for arm in arms), frozenset(t for arm in arms for t in arm.tables)
    if len({len(arm.columns) for arm in arms if arm.unknown_from is None}) > 1:
        scope.step.fault("its parts differ in their number of columns")
        scope.step.defect("column-count", Name(""), "The parts of a query differ in their number of columns.")
        arms = [
            arm if len(arm.columns) == len(first.columns) else replace(arm, unknown_from=0) for arm in arms
        ]
    for arm in arms:
        sources.report_unknown_columns(scope.step, arm)
    placed = first.names[: first.unknown_from]
    columns = [(name, one_column([arm.at(at) for arm in arms], choice)) for at, name in enumerate(placed)]
    if first.unknown_from is None:
        return Relation(columns, rows, tables)
    loose = table_level(
        mixed(value for arm in arms[1:] for value in (arm.unlisted, *arm.values[first.unknown_from :]))
    )
    columns += [(name, mixed([value, loose])) for name, value in first.columns[first.unknown_from :]]
    return Relation(
        columns,
        rows,
        tables,
        first.unknown_from,
        first.unknown_column_tables,
        mixed([first.unknown_column_value, loose]),
    )


def _keeps_duplicates(operation: exp.Expr, scope: Scope) -> bool:
    """The tree does not tell UNION ALL from UNION."""
    code, second = scope.code, first_select(operation.args["expression"])
    at = scope.position(second.expressions[0]) - 1 if type(second) is exp.Select else 0
    while at and code.words[at] == "(":
        at -= 1
    return code.words[at] == "ALL"


def _set_operation(node: exp.Expr, scope: Scope) -> Relation:
    arms, excepted, waiting = [], [], [(node, False)]
    while waiting:
        each, is_compared = waiting.pop()
        if type(each) is exp.Except:
            excepted.append(relation(each.args["expression"], scope))
            waiting.append((each.this, True))
        elif isinstance(each, exp.SetOperation):
            is_compared = is_compared or not _keeps_duplicates(each, scope)
            waiting += [(each.args["expression"], is_compared), (each.this, is_compared)]
        else:
            arms.append(_select(each, scope) if type(each) is exp.Select else relation(each, scope))
            if is_compared:
                conditions.note_compared(arms[-1], scope)
    result = stacked(arms, scope)
    for other in excepted:
        compared = mixed([*other.values, other.unlisted])
        result = result.steered(joined([other.all_rows([compared]), compared.labelled("EXCEPT")]))
    return result


def first_select(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.SetOperation | exp.Subquery | exp.Paren):
        node = node.this
    return node


def relation(node: exp.Expr, scope: Scope) -> Relation:
    while type(node) in (exp.Subquery, exp.Paren):
        node = node.this
    if type(node) is exp.Select:
        result = _select(node, scope)
    elif isinstance(node, exp.SetOperation):
        result = _set_operation(node, scope)
    elif type(node) is exp.Values:
        rows = [row.expressions if type(row) is exp.Tuple else [row] for row in node.expressions]
        return stacked([Relation([("", expressions.value(v, scope)) for v in row]) for row in rows], scope)
    else:
        raise scope.step.span.expected("a query")
    if type(first := first_select(node)) is exp.Select and scope.select_text(first).packed:
        packed: Value = mixed([*result.values, result.unlisted])
        return Relation([("", packed)], result.rows, result.tables)
    return result


def _cte(name: str, names: list[str], body: Span, scope: Scope) -> None:
    if body.peek() == "WITH":
        # Fabric lets a CTE have its own, which nothing outside it sees.
        scope.ctes[name] = _with_ctes(body, replace(scope, ctes=dict(scope.ctes))).renamed(names)
        return
    tree, code, scope = parsing.query(body), body.code, scope.for_tree_of(body)
    words = range(body.at + 1, body.end)
    recursive = isinstance(tree, exp.SetOperation) and any(
        code.words[at - 1] in ("FROM", "JOIN", ",") and tuple(map(fold, code.parts[at])) == (name,)
        for at in words
    )
    scope.ctes[name] = result = relation(first_select(tree) if recursive else tree, scope).renamed(names)
    for _ in range(_MOST_ROUNDS if recursive else 0):
        scope.ctes[name] = relation(tree, scope).renamed(names)
        if scope.ctes[name].size == result.size:
            break
        result = scope.ctes[name]


def take_ctes(span: Span, scope: Scope) -> None:
    """Take any WITH from the start, and add its queries to the scope."""
    more = span.take("WITH")
    while more:
        if span.peek() in NOT_CTES:
            span.skip()
            span.skip()
        else:
            name = fold(span.name()[-1])
            names = [each.name()[-1] for each in span.group().items()] if span.peek() == "(" else []
            span.take("AS")
            _cte(name, names, span.group(), scope)
        more = span.take(",")


def of_span(span: Span, scope: Scope) -> Relation:
    return answered.once(span, scope, partial(_with_ctes, span.copy(), scope))


def _with_ctes(span: Span, scope: Scope) -> Relation:
    while span.peek() == "(" and span.code.closers.get(span.at) == span.end - 1:
        span = span.group()
    take_ctes(span, scope)
    return relation(parsing.query(span), scope.for_tree_of(span))
