"""Writes other engines' functions and operators as plain calls. sqlglot drops some that T-SQL lacks."""

from collections.abc import Iterator

from sqlglot import exp

#: The T-SQL reader tells what steers from what moves in these, or sqlglot writes them well.
_KEPT = (exp.Anonymous, exp.Case, exp.If, exp.Cast, exp.Count, exp.Coalesce, exp.Nullif, exp.Exists)
_OPERATORS = (exp.Bracket, exp.Dot, exp.SimilarTo, exp.Interval)
_WRAPPERS = (exp.Alias, exp.IgnoreNulls, exp.RespectNulls, exp.Lambda, exp.Ordered)
#: T-SQL has a grammar of its own for these.
_RENAMED = {"DATEDIFF": "DATE_DIFF", "CONVERT": "CONVERTED"}
_WITHOUT_BRACKETS = (exp.CurrentDate, exp.CurrentTimestamp, exp.CurrentUser, exp.SessionUser)


def _arguments(node: exp.Expr) -> Iterator[exp.Expr]:
    for each in node.iter_expressions():
        while isinstance(each, (*_WRAPPERS, exp.PropertyEQ, exp.Kwarg)):
            each = each.expression if isinstance(each, exp.PropertyEQ | exp.Kwarg) else each.this
        if isinstance(each, exp.Distinct | exp.Order | exp.Limit | exp.Slice):
            yield from _arguments(each)
        elif isinstance(each, exp.Select | exp.SetOperation):
            yield exp.Subquery(this=each)
        elif isinstance(each, exp.Var | exp.Identifier) or (each.arg_key == "unit" and each.name):
            yield exp.Literal.string(each.name)
        elif isinstance(each, exp.JSONPath):
            yield exp.Literal.string(each.sql().strip("'"))
        elif not isinstance(each, exp.DataType | exp.TableAlias):
            yield each


def _call(node: exp.Expr) -> exp.Expr:
    name = node.sql_name() if isinstance(node, exp.Func) else node.key.upper()
    return exp.Anonymous(this=_RENAMED.get(name, name), expressions=list(_arguments(node)))


def _rows_of_array(node: exp.Expr) -> exp.Expr | None:
    """UNNEST and its like in a FROM, as a subquery whose columns all come from the array."""
    function = node.this if isinstance(node, exp.Lateral) else node
    alias = node.args.get("alias")
    if not (isinstance(function, exp.Unnest | exp.Explode) and alias):
        return None
    names = [each.name for each in alias.columns] or [alias.name]
    value = exp.Anonymous(this="UNNEST", expressions=list(_arguments(function)))
    rows = exp.select(*(value.copy().as_(name, quoted=True) for name in names))
    return exp.Lateral(this=rows.subquery(alias.name or names[0]), cross_apply=True)


def as_plain_calls(tree: exp.Expr) -> None:
    for node in reversed(list(tree.walk())):
        parent = node.parent
        if isinstance(parent, exp.Join) and node.arg_key == "this" and (rows := _rows_of_array(node)):
            parent.replace(exp.Join(this=rows))
        elif isinstance(node, exp.IgnoreNulls | exp.RespectNulls):
            node.replace(node.this)
        elif isinstance(parent, exp.Table | exp.Lateral | exp.From | exp.Join) and node.arg_key != "on":
            continue
        elif isinstance(node, (exp.Func, *_OPERATORS)) and not isinstance(
            node, (*_KEPT, *_WITHOUT_BRACKETS, exp.Connector)
        ):
            is_call_in_schema = isinstance(node, exp.Dot) and isinstance(node.this, exp.Identifier)
            node.replace(node.expression if is_call_in_schema else _call(node))
