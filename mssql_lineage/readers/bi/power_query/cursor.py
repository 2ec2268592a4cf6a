"""A position among the tokens of M, and the small forms that are read there."""

from collections.abc import Callable
from typing import TypeVar

from mssql_lineage.readers.bi.power_query.tokens import Token, shown, tokens_of
from mssql_lineage.tsql.syntax.words import Unreadable

_T = TypeVar("_T")
_KEYWORDS = frozenset("and as each else error if in is let meta not or otherwise then try type".split())


class Cursor:
    def __init__(self, text: str) -> None:
        self.text, self.tokens, self.at = text, tokens_of(text), 0

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    def ahead(self, count: int) -> Token:
        return self.tokens[min(self.at + count, len(self.tokens) - 1)]

    def unexpected(self, wanted: str) -> Unreadable:
        """It does not quote the code, which may hold a secret."""
        where = "at the end" if self.token.kind == "end" else f"in line {self.token.line}"
        return Unreadable(f"{wanted} is missing {where} of its M")

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, text: str) -> bool:
        found = self.token.text == text
        self.at += found
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f"`{text}`")

    def shown_from(self, start: int) -> str:
        return shown(self.tokens[start : self.at])

    def separated(self, item: Callable[[], _T], closer: str) -> list[_T]:
        items = [] if self.token.text == closer else [item()]
        while self.accept(","):
            items.append(item())
        self.expect(closer)
        return items

    def identifier(self, wanted: str = "a name") -> str:
        if self.token.kind not in ("word", "quoted") or self.token.text in _KEYWORDS:
            raise self.unexpected(wanted)
        return self.take().content

    def field_name(self) -> str:
        """A generalized identifier, which may have spaces, digits and keywords without quotes."""
        if self.token.kind == "quoted":
            return self.take().content
        first = self.token
        while self.token.kind in ("word", "number") or self.token.text == ".":
            self.at += 1
        if self.token is first:
            raise self.unexpected("a field's name")
        return self.text[first.start : self.ahead(-1).end]

    def starts_function(self) -> bool:
        """Whether the bracket here opens a list of parameters."""
        count = 1
        while self.ahead(count).kind in ("word", "quoted") or self.ahead(count).text == ",":
            count += 1
        if self.ahead(count).text != ")":
            return False
        if self.ahead(count + 1).text == "as":
            count += 2 + (self.ahead(count + 2).text == "nullable")
        return self.ahead(count + 1).text == "=>"
