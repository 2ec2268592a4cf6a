"""Gives the columns that steer a query's rows, each with the text of the condition that it is in."""

from collections.abc import Iterable

from sqlglot import exp

from mssql_lineage.tsql.queries import expressions
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.values import Mention, Relation, Sources, Value, joined, mixed
from mssql_lineage.tsql.syntax import parsing
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import NUMBER, STARTERS

_AFTER = STARTERS | frozenset(
    """WHERE GROUP HAVING ORDER UNION EXCEPT INTERSECT FOR OPTION JOIN INNER FULL CROSS OUTER ON WHEN PIVOT
    UNPIVOT WINDOW OFFSET LEFT RIGHT ) ;""".split()
)


def _clause(node: exp.Expr, scope: Scope, word: str) -> Span:
    """What follows the clause's word, up to the next clause."""
    code, first = scope.code, node.find(exp.Identifier, bfs=False)
    at = scope.position(first) if first else 0
    while at and code.words[at - 1] != word:
        at -= 1
    span = Span(code, at, _end(scope))
    while span.until(_AFTER) is not None and span.peek() in ("LEFT", "RIGHT") and span.peek(1) == "(":
        span.at += 1
    return Span(code, at, span.at)


def _terms(span: Span) -> list[Span]:
    terms, rest = [], span.copy()
    while rest:
        start = rest.at
        rest.until(("AND", "BETWEEN"))
        if rest.take("BETWEEN"):
            rest.until(("AND",))
            rest.take("AND")
            rest.until(("AND",))
        terms.append(Span(span.code, start, rest.at))
        rest.take("AND")
    return terms


def _labelled(value: Value, label: str) -> Sources:
    """The conditions of a subquery or variable keep their own text."""
    own = dict.fromkeys((*value.direct, *value.steering), label)
    return {**{name: how or label for name, how in value.rows.items()}, **own}


def condition(node: exp.Expr, scope: Scope, word: str, span: Span | None = None) -> Sources:
    """`word` is WHERE, ON or HAVING. The condition's text is looked for, unless it is given."""
    nodes, left = [], node
    while type(left) is exp.And:
        nodes.append(left.args["expression"])
        left = left.this
    with scope.step.using("filter"):
        values = [expressions.value(each, scope) for each in (left, *reversed(nodes))]
    if not any(value.has_sources for value in values):
        return {}
    span = span or _clause(node, scope, word)
    terms = _terms(span)
    if len(terms) != len(values):
        values, terms = [mixed(values)], [span]
    pairs = zip(values, terms, strict=True)
    return joined(_labelled(value, f"{word} {term.text()}") for value, term in pairs if value.has_sources)


def of_span(span: Span, scope: Scope, word: str) -> Sources:
    return condition(parsing.expression(span), scope.for_tree_of(span), word, span)


def never(select: exp.Expr, scope: Scope) -> bool:
    """Whether its WHERE needs two different numbers to be equal, as in `1 = 0`."""
    clause, code = select.args.get("where"), scope.code
    waiting = [clause.this] if clause else []
    while waiting:
        node = waiting.pop()
        if type(node) in (exp.And, exp.Paren):
            waiting += node.iter_expressions()
        elif type(node) is exp.EQ:
            sides = [scope.position(side) for side in node.iter_expressions() if isinstance(side, exp.Column)]
            numbers = {code.parts[at][0].lstrip("0") or "0" for at in sides if code.words[at] == NUMBER}
            # A hole may add an OR.
            if len(numbers) == 2 and "".join(numbers).isdigit() and not scope.step.span.has_hole():
                return True
    return False


def by_list(node: exp.Expr, values: Iterable[Value], scope: Scope, word: str) -> Sources:
    """`word` is GROUP or ORDER."""
    value = mixed(values)
    if not value.has_sources:
        return {}
    return _labelled(value, f"{word} BY {_clause(node, scope, 'BY').text()}")


def note_compared(rows: Relation, scope: Scope) -> None:
    """DISTINCT and the set operators compare whole rows, so each column decides which rows there are."""
    known = scope.step.run.usages
    for name in (name for value in rows.values for name in (*value.direct, *value.steering)):
        if isinstance(name, Mention) and name.place and (read := known.get((name, "read", name.place))):
            known.setdefault((read.name, "filter", name.place), read._replace(use="filter"))


def _end(scope: Scope) -> int:
    span = scope.step.span
    return span.end if span.code is scope.code else len(scope.code.words)
