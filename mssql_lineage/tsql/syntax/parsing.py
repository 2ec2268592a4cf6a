"""Gives sqlglot one query or expression at a time.

sqlglot gets only the grammar that bears on lineage: hints, types, options and the like are left out.
Each name and literal goes in as an identifier whose text is its offset in the query. So no name can be
taken for a keyword or a built-in function, every node leads back to the text as it was written, and queries
that differ only in their names share one tree.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from sqlglot import exp
from sqlglot.dialects.tsql import TSQL
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token, TokenType

from mssql_lineage.base.limits import MAX_SQL_NESTING, MAX_SUBQUERY_NESTING
from mssql_lineage.tsql.syntax.noise import NOISE, skip_top
from mssql_lineage.tsql.syntax.splitter import WRITES
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable

_T = TokenType
_TYPES = {
    word: TokenType[word]
    for word in """AND ASC BETWEEN CASE CROSS DESC DISTINCT ELSE END EXCEPT EXISTS FOR FROM FULL HAVING IN
    INNER INTERSECT INTO IS JOIN LEFT LIKE NOT NULL ON OR OUTER OVER PIVOT RIGHT THEN UNION UNPIVOT VALUES
    WHEN WHERE""".split()
} | {
    # TRUE stands for any value that no column gives.
    **dict.fromkeys(("DEFAULT", "CURRENT_TIMESTAMP", "CURRENT_DATE", "CURRENT_USER"), _T.TRUE),
    **dict.fromkeys(("SESSION_USER", "SYSTEM_USER", "USER"), _T.TRUE),
    **dict.fromkeys(("-", "/", "%", "&", "|", "^", "ESCAPE"), _T.DASH),
    **dict.fromkeys(("<", ">", "<=", ">=", "!"), _T.NEQ),
    **{"AS": _T.ALIAS, "+": _T.PLUS, "*": _T.STAR, "=": _T.EQ, "~": _T.TILDE, ",": _T.COMMA, ":": _T.COMMA},
    **{"(": _T.L_PAREN, ")": _T.R_PAREN, "{": _T.L_PAREN, "}": _T.R_PAREN},
}
_TYPE_OF_TEXT = {**TokenType.__members__, **_TYPES, "WITHIN": _T.VAR, "GROUP": _T.VAR}
_CLAUSES = {"GROUP": _T.GROUP_BY, "ORDER": _T.ORDER_BY, "PARTITION": _T.PARTITION_BY}
_AFTER_LIST = frozenset("FROM INTO WHERE GROUP HAVING ORDER UNION EXCEPT INTERSECT FOR OPTION )".split())
_ARITHMETIC = frozenset("+-*/%&|^")
_OPERANDS = (_T.IDENTIFIER, _T.R_PAREN, _T.NULL, _T.TRUE)
_UNARY = frozenset(("+", "-", "~", "NOT"))
#: Their arguments are not expressions. The name's position leads to them.
_OWN_GRAMMAR = frozenset(
    """OPENQUERY OPENROWSET OPENDATASOURCE CHANGETABLE CONTAINSTABLE FREETEXTTABLE IDENTITY MATCH
    PREDICT""".split()
)
#: Their first argument is a type or a part of a date.
_FIRST_IS_WORD = frozenset(
    "CONVERT TRY_CONVERT DATEADD DATEDIFF DATEDIFF_BIG DATENAME DATEPART DATETRUNC DATE_BUCKET".split()
)
_SIZED_TYPES = frozenset("CHAR CHARACTER VARCHAR NUMERIC DECIMAL NUMBER TIME TIMESTAMP".split())
_SPATIAL = ("GEOGRAPHY", "GEOMETRY")
_DIALECT = TSQL()
_IDENTIFIER = exp.Identifier
#: The commonest expression needs no parser.
_VARIABLE = exp.Column(this=exp.Identifier(this="0", quoted=True))


def _type_of(text: str) -> TokenType:
    return _T.IDENTIFIER if text.isdigit() else _TYPE_OF_TEXT[text]


@dataclass
class SelectText:
    """What the tree does not say of a SELECT."""

    #: Where the list starts, then the position after each item.
    cuts: list[int]
    #: TOP or OFFSET makes its order choose rows.
    limited: bool
    #: It has TOP 0.
    top_none: bool
    #: FOR XML or FOR JSON makes one value of all.
    packed: bool = False


@dataclass
class _Level:
    """One depth of brackets."""

    function: str = ""
    selects: list[SelectText] = field(default_factory=list)
    in_list: bool = False


class _Translator:
    def __init__(self, span: Span) -> None:
        self.span, self.origin = span.copy(), span.at
        #: The text of each token, which tells its type, and where it is in the batch.
        self.out: list[str] = []
        self.places: list[int] = []
        self.levels = [_Level()]
        self.joins_without_on = self.unary = 0

    def add_text(self, text: str) -> None:
        self.out.append(text)
        self.places.append(self.span.at)

    def add(self, kind: TokenType) -> None:
        self.add_text(kind.name)

    def leaf(self, at: int) -> None:
        self.add_text(str(at - self.origin))

    def run(self) -> list[str]:
        span, words = self.span, self.span.code.words
        while (at := span.at) < span.end:
            word, level = words[at], self.levels[-1]
            if (noise := NOISE.get(word)) and noise(span, level.function):
                continue
            if level.in_list and (word == "," or word in _AFTER_LIST) and span.peek(-1) != "DISTINCT":
                level.selects[-1].cuts.append(at)
                level.in_list = word == ","
            self.unary = self.unary + 1 if word in _UNARY else 0
            if len(self.levels) + self.unary > MAX_SQL_NESTING:
                raise Unreadable(f"it is nested more than {MAX_SQL_NESTING} deep")
            special = _SPECIAL.get(word)
            if not (special and special(self)):
                self._plain(word, at)
        if self.levels[-1].in_list:
            self.levels[-1].selects[-1].cuts.append(span.end)
        # sqlglot would try every way to nest such joins.
        if self.joins_without_on > 0:
            raise Unreadable("a JOIN has no ON")
        return self.out

    def _plain(self, word: str, at: int) -> None:
        span, parts = self.span, self.span.code.parts[at]
        if word in _TYPES:
            self.add_text(word)
            self._track(word)
        elif not parts and word != "?":
            raise span.expected("a query or expression")
        elif span.peek(1) == "::":
            # PostgreSQL's cast, sent through a connection of unknown make, would lose its column.
            if word in _SPATIAL and span.peek(3) != "(":
                self.add(_T.TRUE)
                span.at += 2
            elif span.peek(3) != "(" or span.peek(2) in _SIZED_TYPES:
                raise span.expected("a query or expression")
        elif word.strip(HOLE) or not self._is_after_operand():
            if len(parts) > 1 and not parts[0] and self._is_after_operand():
                # A method of what is in brackets: both go into the result.
                self.add(_T.DASH)
            self.leaf(at)
        span.at += 1

    def _is_after_operand(self) -> bool:
        return bool(self.out) and _type_of(self.out[-1]) in _OPERANDS

    def _track(self, word: str) -> None:
        if word in ("(", "{", "CASE"):
            self.levels.append(_Level(self.span.peek(-1) if word == "(" else word))
        elif word in (")", "}", "END") and len(self.levels) > 1:
            self.levels.pop()
        elif word in ("JOIN", "ON"):
            self.joins_without_on += -1 if word == "ON" else self.span.peek(-1) != "CROSS"

    def select(self) -> bool:
        span, at = self.span, self.span.at
        if sum(bool(level.selects) for level in self.levels[:-1]) > MAX_SUBQUERY_NESTING:
            raise Unreadable(f"its queries are nested more than {MAX_SUBQUERY_NESTING} deep")
        span.at += 1
        _ = span.take("ALL") or span.take("DISTINCT")
        top, limited = span.at + 1, skip_top(span)
        count = [span.code.parts[each] for each in range(top, span.at) if span.code.words[each] not in "()"]
        span.code.memo[at] = text = SelectText([span.at - 1], limited, top_none=count == [("0",)])
        self.levels[-1].selects.append(text)
        self.levels[-1].in_list = True
        self.add(_T.SELECT)
        # An added first item says which SELECT this is.
        self.leaf(at)
        self.add(_T.COMMA)
        return True

    def clause(self) -> bool:
        word = self.span.peek()
        if found := self.span.take(word, "BY"):
            self.add(_CLAUSES[word])
        return found

    def within(self) -> bool:
        if found := self.span.take("WITHIN", "GROUP"):
            self.add_text("WITHIN")
            self.add_text("GROUP")
        return found

    def for_(self) -> bool:
        span, level = self.span, self.levels[-1]
        if span.peek(1) not in ("XML", "JSON", "BROWSE", "UPDATE", "READ") or span.peek(2) == "IN":
            return False
        if level.selects:
            level.selects[0].packed = span.peek(1) in ("XML", "JSON")
        span.until((")",))
        return True

    def offset(self) -> bool:
        span, selects = self.span, self.levels[-1].selects
        if not selects or span.peek(-1) in (",", "BY") or span.peek(1)[:1] not in ("0", "@", "("):
            return False
        selects[0].limited = selects[-1].limited = True
        span.until((")", "FOR", "OPTION"))
        return True

    def call(self) -> bool:
        span, word = self.span, self.span.peek()
        if span.peek(1) != "(":
            return False
        self.leaf(span.at)
        self.add(_T.L_PAREN)
        span.at += 1
        if word in _OWN_GRAMMAR:
            span.skip()
            self.add(_T.R_PAREN)
            # The table's name after OPENDATASOURCE(...).
            span.at += word == "OPENDATASOURCE" and span.is_name()
            return True
        self._track("(")
        span.at += 1
        if word in _FIRST_IS_WORD:
            span.until((",", ")"))
            span.take(",")
        return True

    def bracket(self) -> bool:
        """A write in FROM stands for its OUTPUT."""
        if found := self.span.peek(1) in WRITES and self.span.peek(2) != "(":
            self.leaf(self.span.at)
            self.span.skip()
        return found

    def operator(self) -> bool:
        span, word, after = self.span, self.span.peek(), self.span.peek(1)
        if word in _ARITHMETIC and after == "=":
            self.add(_T.EQ)
            self.leaf(max(span.at - 1, self.origin))
        elif not (word == after == "|") and not (word in "<>!" and after in ("=", "<", ">")):
            return False
        self.add(_T.PLUS if word == after == "|" else _TYPES[word])
        span.at += 2
        return True

    def keyword(self) -> bool:
        """A word that is a keyword only in its place."""
        span, word = self.span, self.span.peek()
        if word == "APPLY" and span.peek(-1) in ("CROSS", "OUTER"):
            self.add(_T.APPLY)
        elif word == "WINDOW" and (span.peek(2), span.peek(3)) == ("AS", "("):
            self.add(_T.WINDOW)
        elif word == "FROM" and self.levels[-1].function == "TRIM":
            self.add(_T.COMMA)
        elif span.take("AT", "TIME", "ZONE"):
            self.add(_T.DASH)
            return True
        elif span.take("NEXT", "VALUE", "FOR"):
            # It goes in as a call with no arguments, which `functions.called` knows by the words before it.
            self.leaf(span.at)
            self.add(_T.L_PAREN)
            self.add(_T.R_PAREN)
            if span.peek(1) == "OVER":
                span.at += 2
            span.skip()
            return True
        else:
            return False
        span.at += 1
        return True


_SPECIAL: dict[str, Callable[[_Translator], bool]] = {
    "SELECT": _Translator.select,
    "WITHIN": _Translator.within,
    "FOR": _Translator.for_,
    "OFFSET": _Translator.offset,
    "(": _Translator.bracket,
    **dict.fromkeys(_CLAUSES, _Translator.clause),
    **dict.fromkeys((*_OWN_GRAMMAR, *_FIRST_IS_WORD, "LEFT", "RIGHT", "UPDATE"), _Translator.call),
    **dict.fromkeys((*_ARITHMETIC, "<", ">", "!"), _Translator.operator),
    **dict.fromkeys(("APPLY", "WINDOW", "FROM", "AT", "NEXT"), _Translator.keyword),
}


@lru_cache(maxsize=2**12)
def _tree(texts: tuple[str, ...]) -> exp.Expr | int | None:
    """Or the number of the token at which it fails."""
    parser, tokens = _DIALECT.parser(), [Token(_type_of(text), text, 1, 1, n) for n, text in enumerate(texts)]
    try:
        return parser.parse(tokens, "")[0] if tokens else None
    except ParseError:
        return parser._curr.start if parser._curr else len(tokens)


def _parsed(span: Span, before: tuple[str, ...]) -> exp.Expr:
    key = (span.at, span.end, before)
    if key not in span.code.memo:
        translator = _Translator(span)
        found = _tree((*before, *translator.run()))
        if isinstance(found, int):
            at = [*translator.places, span.end][max(found - len(before), 0)]
            near = Span(span.code, max(min(at, span.end - 1) - 2, span.at), min(at + 3, span.end))
            raise Unreadable(f"the syntax at '{near.text()}' is not understood")
        span.code.memo[key] = found
    if not isinstance(tree := span.code.memo[key], exp.Expr):
        raise span.expected("a query or expression")
    return tree


def query(span: Span) -> exp.Expr:
    """A query with no WITH before it."""
    return _parsed(span, ())


def expression(span: Span) -> exp.Expr:
    if not span:
        raise span.expected("an expression")
    if span.end - span.at == 1 and span.peek()[0] == "@":
        return _VARIABLE
    tree: exp.Expr = _parsed(span, ("SELECT", "NULL", "WHERE")).args["where"].this
    return tree


def clauses(span: Span, *, needs_from: bool = False) -> exp.Expr:
    """The FROM and WHERE of a write, as those of a SELECT."""
    return _parsed(span, ("SELECT", "NULL", "FROM") if needs_from else ("SELECT", "NULL"))


def offset(node: exp.Expr) -> int:
    """Where a column, table, alias or function's name stands, from the start of what was parsed."""
    inner: Any = node
    try:
        while type(inner) is not _IDENTIFIER:
            inner = inner.args["this"]
        return int(inner.args["this"])
    except (AttributeError, KeyError):
        raise Unreadable("a name is missing") from None
    except ValueError:
        raise Unreadable(f"expected a name at '{inner.name}'") from None
