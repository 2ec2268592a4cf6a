"""Parses the expressions and queries that can be worked out. The trees for lineage leave operators out."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.syntax.noise import skip_hints
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import NUMBER, STAR, STRING, Unreadable

#: Its kind, then its operands.
Node = tuple[Any, ...]
_COMPARISONS = ("<", ">", "<=", ">=", "=", "!")
_JOINS = ("INNER", "LEFT", "CROSS", "OUTER", "JOIN", "APPLY", ",")
TRUE: Node = ("constant", True)


class Unknown(Exception):
    """It cannot be worked out from the code."""


class Joined(NamedTuple):
    source: Node
    alias: str
    names: list[str]
    on: Node
    is_optional: bool
    is_lateral: bool


class Select(NamedTuple):
    #: Each with its name, or with the variable that it sets.
    items: list[tuple[str, Node]]
    sources: list[Joined]
    where: Node = TRUE
    group: tuple[Node, ...] = ()
    order: tuple[tuple[Node, bool], ...] = ()
    top: Node | None = None
    distinct: bool = False
    is_xml: bool = False
    into: str = ""


def walk(node: Any) -> Iterator[Node]:
    """Each part of an expression that is outside its subqueries."""
    if isinstance(node, tuple | list):
        if node and isinstance(node[0], str):
            yield tuple(node)
        if not node or node[0] not in ("subquery", "exists", "select", "constant", "column"):
            for each in node:
                yield from walk(each)


def _list(span: Span) -> list[Node]:
    return [whole(each) for each in span.items()]


def _order(span: Span) -> tuple[tuple[Node, bool], ...]:
    keys: list[tuple[Node, bool]] = []
    more = span.take("ORDER", "BY")
    while more:
        keys.append((expression(span), span.take("DESC")))
        span.take("ASC")
        more = span.take(",")
    return tuple(keys)


def _case(span: Span) -> Node:
    subject, arms = None if span.peek() == "WHEN" else expression(span), []
    while span.take("WHEN"):
        test = expression(span)
        span.take("THEN")
        arms.append((("compare", "=", subject, test) if subject else test, expression(span)))
    otherwise = expression(span) if span.take("ELSE") else ("constant", None)
    span.take("END")
    return "case", arms, otherwise


def _call(name: str, span: Span) -> Node:
    inside = span.group()
    if name in ("CAST", "TRY_CAST"):
        return "cast", expression(inside), inside.peek(1)
    if name in ("CONVERT", "TRY_CONVERT"):
        return "cast", whole(list(inside.items())[1]), inside.peek()
    arguments = [TRUE] if inside.words == ["*"] else _list(inside)
    if name == "IIF":
        return "case", [arguments[:2]], arguments[2]
    if span.take("OVER"):
        window = span.group()
        return ("number", _order(window)) if name == "ROW_NUMBER" and window.peek() == "ORDER" else ("hole",)
    if name in ("STRING_AGG", "COUNT", "MIN", "MAX"):
        return "aggregate", name, arguments, _order(span.group()) if span.take("WITHIN", "GROUP") else ()
    return "call", name, arguments


def _primary(span: Span) -> Node:
    word = span.peek()
    if word in (STRING, NUMBER):
        text, span.at = span.code.parts[span.at][0], span.at + 1
        return (
            ("constant", text) if word == STRING else ("constant", int(text)) if text.isdigit() else ("hole",)
        )
    if span.take("NULL"):
        return "constant", None
    if span.take("DEFAULT"):
        return ("hole",)
    if span.take("-"):
        return "arithmetic", [("constant", 0), _primary(span)], ["-"]
    if span.take("CASE"):
        return _case(span)
    if span.take("EXISTS"):
        return "exists", query(span.group())
    if word == "(":
        inside = span.group()
        node = ("subquery", query(inside)) if inside.peek() == "SELECT" else whole(inside)
        if span.is_name() and span.code.parts[span.at] == ("", "value") and span.skip():
            return node if span.group().string() in (".", ".[1]", "(./text())[1]", "text()[1]") else ("hole",)
        return node
    if span.peek(1) == "(":
        return _call(span.skip(), span)
    parts = tuple(map(fold, span.name()))
    return ("variable", parts[0]) if word[0] == "@" else ("column", parts[-2:-1], parts[-1])


def _arithmetic(span: Span, levels: tuple[str, ...] = ("+-", "*/%")) -> Node:
    if not levels:
        node = _primary(span)
        span.at += 2 * (span.peek() == "COLLATE")
        return node
    operands, signs = [_arithmetic(span, levels[1:])], []
    while span and span.peek() in levels[0]:
        signs.append(span.skip())
        operands.append(_arithmetic(span, levels[1:]))
    return ("arithmetic", operands, signs) if signs else operands[0]


def _predicate(span: Span) -> Node:
    if span.take("NOT"):
        return "not", _predicate(span)
    node, sign = _arithmetic(span), ""
    while span.peek() in _COMPARISONS:
        sign += span.skip()
    if sign:
        return "compare", sign, node, _arithmetic(span)
    asks_null, negated = span.take("IS"), span.take("NOT")
    if asks_null and span.take("NULL"):
        node = "null", node
    elif span.take("IN"):
        inside = span.group()
        node = ("in_query", node, query(inside)) if inside.peek() == "SELECT" else ("in", node, _list(inside))
    elif span.take("LIKE"):
        pattern = _arithmetic(span)
        node = "call", "LIKE", [node, pattern, *([_primary(span)] if span.take("ESCAPE") else [])]
    elif span.take("BETWEEN"):
        low = _arithmetic(span)
        span.take("AND")
        node = "and", [("compare", ">=", node, low), ("compare", "<=", node, _arithmetic(span))]
    return ("not", node) if negated else node


def expression(span: Span, levels: tuple[str, ...] = ("OR", "AND")) -> Node:
    if not levels:
        return _predicate(span)
    operands = [expression(span, levels[1:])]
    while span.take(levels[0]):
        operands.append(expression(span, levels[1:]))
    return (levels[0].lower(), operands) if operands[1:] else operands[0]


def whole(span: Span) -> Node:
    node = expression(span)
    if span:
        raise Unknown
    return node


def assignment(span: Span) -> tuple[str, Node]:
    """`name = value` or `name += value`."""
    start, name = span.at, span.name()[-1]
    sign = "" if span.peek() == "=" else span.skip()
    if not span.take("="):
        raise Unknown
    value = expression(span)
    if span and span.peek() not in (",", "FROM", "WHERE"):
        raise Unknown
    return name, (
        "arithmetic",
        [_primary(Span(span.code, start, start + 1)), value],
        [sign],
    ) if sign else value


def _item(span: Span) -> tuple[str, Node]:
    if span.take("*"):
        return "", ("star", ())
    if span.is_name() and span.code.parts[span.at][-1] == STAR:
        return "", ("star", (fold(span.name()[-2]),))
    if span.is_name() and (span.peek(1) == "=" or (span.peek(1), span.peek(2)) == ("+", "=")):
        return assignment(span)
    node = expression(span)
    span.take("AS")
    if span.is_name() or span.peek() == STRING:
        return span.name()[-1] if span.is_name() else span.string(), node
    return node[2] if node[0] == "column" else "", node


def names_after(span: Span) -> list[str]:
    listed = span.peek() == "(" and span.peek(1) != "SELECT"
    return [fold(each.name()[-1]) for each in span.group().items()] if listed else []


def source(span: Span) -> Joined:
    node: Node
    if span.peek() == "(":
        node = "query", query(span.group())
    elif span.take("STRING_SPLIT"):
        node = "split", _list(span.group())
    else:
        node = "table", span.name()
    skip_hints(span)
    span.take("AS")
    alias = span.name()[-1] if span.is_name() else node[1][-1] if node[0] == "table" else ""
    skip_hints(span)
    return Joined(node, fold(alias), names_after(span), TRUE, False, False)


def _sources(span: Span) -> list[Joined]:
    found = [source(span)] if span.take("FROM") else []
    while found and span.peek() in _JOINS:
        words = []
        while span.peek() in _JOINS:
            words.append(span.skip())
        joined = source(span)._replace(is_optional=words[0] in ("LEFT", "OUTER"), is_lateral="APPLY" in words)
        found.append(joined._replace(on=expression(span)) if span.take("ON") else joined)
    return found


def _select(span: Span) -> Node:
    if span.peek() == "(":
        return query(span.group())
    if span.take("VALUES"):
        return "values", [_list(each.group()) for each in span.until(()).items()]
    if not span.take("SELECT"):
        raise Unknown
    distinct, top = span.take("DISTINCT"), None
    if span.take("TOP"):
        top = _primary(span)
        top = None if top == ("constant", 100) and span.take("PERCENT") else top
    items = [_item(span)]
    while span.take(","):
        items.append(_item(span))
    into = fold(span.name()[-1]) if span.take("INTO") else ""
    sources, where = _sources(span), expression(span) if span.take("WHERE") else TRUE
    group = _list(span.until(("ORDER", "FOR", "HAVING", "UNION"))) if span.take("GROUP", "BY") else []
    order = _order(span)
    if is_xml := span.take("FOR", "XML", "PATH"):
        if span.group().string() or any(name not in ("", "text()", "*") for name, _ in items):
            raise Unknown
        span.take(",", "TYPE")
    return "select", Select(items, sources, where, tuple(group), order, top, distinct, is_xml, into)


def query(span: Span) -> Node:
    if ctes := ctes_before(span):
        return reduce(lambda inner, cte: (*cte, inner), reversed(ctes), query(span))
    arms, signs = [_select(span)], []
    while span.peek() in ("UNION", "INTERSECT", "EXCEPT"):
        signs.append("ALL" if span.take("UNION", "ALL") else span.skip())
        arms.append(_select(span))
    is_mixed = "INTERSECT" in signs and len(set(signs)) > 1
    if is_mixed or (span and span.peek() not in ("OPTION", "FOR")) or span.peek(1) in ("XML", "JSON"):
        raise Unknown
    if signs and arms[-1][0] == "select" and (arms[-1][1].order or arms[-1][1].is_xml):
        raise Unknown
    return ("set", arms, signs) if signs else arms[0]


def ctes_before(span: Span) -> list[Node]:
    """The queries of a WITH that comes before a write."""
    found: list[Node] = []
    while span.take("," if found else "WITH"):
        name, names = fold(span.name()[-1]), names_after(span)
        span.take("AS")
        found.append(("with", name, names, query(span.group())))
    return found


def takes_one(span: Span) -> bool:
    """Whether a write starts with TOP (1)."""
    return span.peek(1) == "TOP" and span.code.parts[span.at + 3] == ("1",)


#: All the ways in which folding ends with no answer. Code that SQL Server would refuse gives the last four.
FAILURES = (Unknown, Unreadable, RecursionError, LookupError, TypeError, ValueError, AttributeError)
