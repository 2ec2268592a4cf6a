"""Parses the expressions of pipelines. Those of ARM templates have the same grammar."""

import re
from functools import lru_cache
from typing import NamedTuple

from mssql_lineage.base.limits import MAX_SUBQUERY_NESTING

_TOKEN = re.compile(r"\s*+(?:'((?:[^']++|'')*+)'|(-?\d+(?:\.\d+)?(?!\w))|([\w$#-]+)|(\?\.|\?\[|\S))")
_CONSTANTS = {"true": True, "false": False, "null": None}
_MARK = re.compile(r"@@\{|@\{")


class BadExpression(Exception):
    pass


class Literal(NamedTuple):
    value: object


class Call(NamedTuple):
    #: In lower case.
    function: str
    arguments: "tuple[Expression, ...]"


class Member(NamedTuple):
    of: "Expression"
    key: "Expression"


Expression = Literal | Call | Member


class _Parser:
    def __init__(self, text: str, at: int) -> None:
        self.text, self.at = text, at

    def _next(self) -> re.Match[str]:
        if not (found := _TOKEN.match(self.text, self.at)):
            raise BadExpression
        self.at = found.end()
        return found

    def take(self, *signs: str) -> bool:
        if (found := _TOKEN.match(self.text, self.at)) and found[4] in signs:
            self.at = found.end()
            return True
        return False

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            raise BadExpression

    def _first(self, depth: int) -> Expression:
        text, number, name, _ = self._next().groups()
        if text is not None:
            return Literal(text.replace("''", "'"))
        if number:
            return Literal(float(number) if "." in number or len(number) > 20 else int(number))
        if name and self.take("("):
            arguments = list[Expression]()
            while not self.take(")"):
                if arguments:
                    self.expect(",")
                arguments.append(self.expression(depth + 1))
            return Call(name.lower(), tuple(arguments))
        if name and name.lower() in _CONSTANTS:
            return Literal(_CONSTANTS[name.lower()])
        raise BadExpression

    def expression(self, depth: int = 0) -> Expression:
        if depth > MAX_SUBQUERY_NESTING:
            raise BadExpression
        found = self._first(depth)
        for _ in range(MAX_SUBQUERY_NESTING):
            if self.take(".", "?."):
                found = Member(found, Literal(self._next()[0].strip()))
            elif self.take("[", "?["):
                found = Member(found, self.expression(depth + 1))
                self.expect("]")
            else:
                return found
        raise BadExpression


def whole(text: str) -> Expression:
    parser = _Parser(text, 0)
    found = parser.expression()
    if text[parser.at :].strip():
        raise BadExpression
    return found


@lru_cache(maxsize=4096)
def of_setting(text: str) -> Expression:
    """Text that starts with `@` is an expression, `@{}` pastes one into text, and `@@` is an `@`."""
    if text.startswith("@") and text[1:2] not in ("@", "{"):
        return whole(text[1:])
    pieces, at = list[Expression](), int(text.startswith("@@") and not text.startswith("@@{"))
    while found := _MARK.search(text, at):
        pieces.append(Literal(text[at : found.start()]))
        parser = _Parser(text, found.end())
        if found[0] == "@{":
            pieces.append(parser.expression())
            parser.expect("}")
        else:
            pieces.append(Literal("@{"))
        at = parser.at
    return Call("concat", (*pieces, Literal(text[at:]))) if pieces else Literal(text[at:])
