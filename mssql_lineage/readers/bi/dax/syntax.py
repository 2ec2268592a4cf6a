"""A parser of DAX. Operators give no lineage, so the operands of an expression are only listed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mssql_lineage.readers.bi.dax.tokens import Token

DEEPEST = 120
_END = Token("end", "")
_OPERATORS = ("IN", "NOT", "ASC", "DESC")
_CLOSING = {"(": ")", "{": "}"}


class BadDax(Exception):
    """The message says why an expression cannot be followed."""


class Reference(NamedTuple):
    """`Table[Field]`, `[Field]`, or without a field a table, variable or keyword."""

    table: str
    field: str | None = None
    quoted: bool = False
    #: The `Year` of `Sales[Day].[Year]`.
    variation: str = ""


class Call(NamedTuple):
    """Brackets are calls too, of "(" and "{"."""

    function: str
    arguments: list["Expression"]


class Let(NamedTuple):
    variables: list[tuple[str, "Expression"]]
    result: "Expression"


class Expression(NamedTuple):
    operands: list[Reference | Call | Let]
    code: Sequence[Token]

    @property
    def string(self) -> str | None:
        """Its value, if it is one string."""
        return self.code[0].name if len(self.code) == 1 and self.code[0].kind == "string" else None


class Function(NamedTuple):
    parameters: list[str]
    body: Expression


class _Parser:
    def __init__(self, code: Sequence[Token]) -> None:
        self._code, self.at = code, 0

    def peek(self, ahead: int = 0) -> Token:
        return self._code[self.at + ahead] if self.at + ahead < len(self._code) else _END

    def _next(self) -> Token:
        self.at += 1
        return self.peek(-1)

    def _take(self, text: str) -> bool:
        found = self.peek().text.upper() == text
        self.at += found
        return found

    def _expect(self, text: str) -> None:
        if not self._take(text):
            raise BadDax(f"{text} is missing")

    def reference(self) -> Reference:
        first = self._next()
        if first.kind != "field" and self.peek().kind != "field":
            return Reference(first.name, quoted=first.kind == "table")
        table, field = ("", first) if first.kind == "field" else (first.name, self._next())
        if self.peek().text == "." and self.peek(1).kind == "field":
            self.at += 2
            return Reference(table, field.name, variation=self.peek(-1).name)
        return Reference(table, field.name)

    def _let(self, depth: int) -> Let:
        variables = []
        while self._take("VAR"):
            name = self._next().text
            self._expect("=")
            variables.append((name, self.expression(depth + 1)))
        self._expect("RETURN")
        return Let(variables, self.expression(depth + 1))

    def _call(self, function: str, depth: int) -> Call:
        closing = _CLOSING[self._next().text]
        arguments = [self.expression(depth + 1)]
        while self._take(",") or self._take(";"):
            arguments.append(self.expression(depth + 1))
        self._expect(closing)
        return Call(function, arguments)

    def expression(self, depth: int) -> Expression:
        if depth > DEEPEST:
            raise BadDax(f"it is nested more than {DEEPEST} deep")
        start, operands, wants_operand = self.at, list[Reference | Call | Let](), True
        while (token := self.peek()).text not in ("", ",", ";", ")", "}"):
            word = token.text.upper() if token.kind == "word" else ""
            if word == "RETURN" or (word == "VAR" and not wants_operand):
                break
            if token.kind == "unclosed":
                raise BadDax(f"a {token.text[0]} is never closed")
            if word == "VAR":
                operands.append(self._let(depth))
            elif token.text in _CLOSING:
                operands.append(self._call(token.text, depth))
            elif word in _OPERATORS or token.kind not in ("word", "table", "field"):
                self.at += 1
            elif word and self.peek(1).text == "(":
                operands.append(self._call(self._next().text.upper(), depth))
            else:
                operands.append(self.reference())
            wants_operand = word in _OPERATORS or (token.kind == "mark" and token.text not in _CLOSING)
        return Expression(operands, self._code[start : self.at])


def parse(code: Sequence[Token]) -> Expression:
    # A KPI's target is saved with its author's decimal comma.
    if all(token.kind == "number" or token.text in ",-" for token in code):
        return Expression([], code)
    parser = _Parser(code)
    expression = parser.expression(0)
    if parser.peek() is not _END:
        raise BadDax(f"{parser.peek().text} is out of place")
    return expression


def parse_function(code: Sequence[Token]) -> Function:
    """`(name: type, ...) => body`"""
    arrow = next((at for at, token in enumerate(code) if token.text == "=>"), None)
    if arrow is None:
        raise BadDax("a function has no =>")
    pairs = pairwise(code[:arrow])
    names = [token.text for before, token in pairs if before.text in "(," and token.kind == "word"]
    return Function(names, parse(code[arrow + 1 :]))


def loose_references(code: Sequence[Token]) -> Iterator[Reference]:
    """All that may be names, in code that does not parse."""
    parser = _Parser(code)
    while (token := parser.peek()) is not _END:
        if token.kind in ("word", "table", "field") and token.text.upper() not in ("RETURN", *_OPERATORS):
            yield parser.reference()
        else:
            parser.at += 1
