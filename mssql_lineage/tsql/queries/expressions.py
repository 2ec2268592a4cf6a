"""Gives the value of an expression: which columns go into it, and which only steer it."""

from collections.abc import Callable, Iterable, Sequence

from sqlglot import exp

from mssql_lineage.base.limits import MAX_ROW_CASES
from mssql_lineage.model.names import fold
from mssql_lineage.tsql.queries import functions, queries
from mssql_lineage.tsql.state import strings
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.texts import Text, new_choice
from mssql_lineage.tsql.state.values import NOTHING, Value, either, mixed
from mssql_lineage.tsql.syntax import parsing
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, NAME, NUMBER, STAR, STRING

NULL = Value(texts=())


def _literal(text: str, scope: Scope) -> Value:
    """A string in dynamic SQL may have a column's value pasted into it."""
    sql_text_value, literal = scope.step.frame.sql_text_value, Value(texts=(Text(text),))
    if HOLE not in text or not sql_text_value.direct:
        return literal
    if scope.code.text.count(HOLE) == 1:
        return literal._replace(direct=dict.fromkeys(sql_text_value.direct, ""), rows=sql_text_value.rows)
    scope.step.fault("a value that is pasted into its text is not followed")
    return literal


def _leaf(node: exp.Expr, scope: Scope) -> Value:
    at = scope.position(node)
    word, parts = scope.code.words[at], scope.code.parts[at]
    if word in (STRING, NUMBER):
        return _literal(parts[0], scope)
    if word == "?" and (placeholder_values := scope.step.frame.placeholder_values):
        return placeholder_values[min(scope.code.words[:at].count("?"), len(placeholder_values) - 1)]
    if not parts or not parts[0]:
        return NOTHING
    if parts[-1] == STAR:
        return mixed(queries.starred(scope, parts[:-1], at).values)
    return scope.column(parts, at, quoted=word == NAME)


def _sum(node: exp.Expr, scope: Scope) -> Value:
    operands = []
    while type(node) is exp.Add:
        operands.append(node.args["expression"])
        node = node.this
    values = [value(each, scope) for each in (node, *reversed(operands))]
    if scope.sources and sum(len(each.texts) > 1 and bool(each.steering) for each in values) > MAX_ROW_CASES:
        return mixed(values)
    return mixed(values)._replace(texts=strings.added([each.texts for each in values]))


def chosen(conditions: Iterable[Value], results: Sequence[Value]) -> Value:
    result = either(results, new_choice())
    return mixed([result, mixed(conditions).as_steering()])._replace(texts=result.texts)


def _case(node: exp.Expr, scope: Scope) -> Value:
    arms = node.args["ifs"]
    conditions = [value(each, scope) for each in (node.this, *(arm.this for arm in arms)) if each]
    results = [arm.args["true"] for arm in arms] + [node.args.get("default") or exp.Null()]
    return chosen(conditions, [value(each, scope) for each in results])


def _window_clause(node: exp.Expr, scope: Scope) -> list[Value]:
    found, seen = [], set()
    window: exp.Expr | None = node
    while window is not None and id(window) not in seen:
        seen.add(id(window))
        clauses = [*(window.args.get("partition_by") or ()), window.args.get("order")]
        found += [value(each, scope) for each in clauses if each]
        base = window.args.get("alias")
        window = scope.windows.get(fold(scope.code.parts[scope.position(base)][0])) if base else None
    return found


def _window(node: exp.Expr, scope: Scope) -> Value:
    result = value(node.this, scope)
    with scope.step.using("filter"):
        return mixed([result, mixed(_window_clause(node, scope)).as_steering()])


def _within_group(node: exp.Expr, scope: Scope) -> Value:
    gives_values = (
        scope.code.words[scope.position(node.this)].removeprefix("APPROX_").startswith("PERCENTILE")
    )
    with scope.step.using(scope.step.use if gives_values else "filter"):
        order = value(node.args["expression"], scope)
    return mixed([value(node.this, scope), order if gives_values else order.as_steering()])


def _subquery(node: exp.Expr, scope: Scope) -> Value:
    relation = queries.relation(node, scope)
    first = relation.at(0)
    return first._replace(base=None).with_rows(relation.all_rows([first]))


def _exists(node: exp.Expr, scope: Scope) -> Value:
    """The list of its query counts only where rows are compared."""
    relation = queries.relation(node.this, scope)
    compared = relation.values if isinstance(node.this, exp.SetOperation) else []
    return mixed(compared).as_steering().with_rows(relation.all_rows(compared))


def _call(node: exp.Expr, scope: Scope) -> Value:
    return functions.called(node, scope)


_KINDS: dict[type[exp.Expr], Callable[[exp.Expr, Scope], Value]] = {
    exp.Column: _leaf,
    exp.Anonymous: _call,
    exp.Case: _case,
    exp.Window: _window,
    exp.WithinGroup: _within_group,
    exp.Exists: _exists,
    **dict.fromkeys((exp.Subquery, exp.Select, exp.Union, exp.Except, exp.Intersect), _subquery),
}


def value(node: exp.Expr, scope: Scope) -> Value:
    while type(node) is exp.Paren:
        node = node.this
    if kind := _KINDS.get(type(node)):
        return kind(node, scope)
    if type(node) is exp.Add:
        return _sum(node, scope)
    if type(node) is exp.Null:
        return NULL
    # A chain of operators can be far longer than the stack is deep.
    found, waiting = [], [node]
    while waiting:
        if kind := _KINDS.get(type(node := waiting.pop())):
            found.append(kind(node, scope))
        else:
            waiting.extend(node.iter_expressions(reverse=True))
    return mixed(found)


def described(node: exp.Expr, scope: Scope, written: Callable[[], Span]) -> Value:
    """The value with its expression's text, unless it is a plain copy."""
    result = value(node, scope)
    while type(node) is exp.Paren:
        node = node.this
    if type(node) is exp.Column:
        return result
    return (
        result.through(written().text()) if result.direct or result.steering else result._replace(base=None)
    )


def of_span(span: Span, scope: Scope) -> Value:
    if span.end - span.at == 1 and span.peek() in (STRING, NUMBER):
        return _literal(span.code.parts[span.at][0], scope)
    return described(parsing.expression(span), scope.for_tree_of(span), lambda: span)
