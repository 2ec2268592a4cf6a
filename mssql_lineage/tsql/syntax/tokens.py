"""A batch as words and names, and a way to walk them."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import compress
from typing import Any

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.syntax.lexer import tokens_of
from mssql_lineage.tsql.syntax.passwords import may_hold_secret, secret_places, without_settings
from mssql_lineage.tsql.syntax.words import (
    HIDDEN_BRACKETS,
    HOLE,
    NUMBER,
    RESERVED,
    STAR,
    STARTERS,
    STRING,
    Parts,
    Unreadable,
)

_NOT_IN_CASE = STARTERS - {"ELSE", "END"} | {";", ")"}
_PAIRING = _NOT_IN_CASE | {"(", "CASE", "END"}
_SHOW_BRACKETS = str.maketrans(HIDDEN_BRACKETS, "()")
_MENTION = re.compile(r'\[([^\][\n]{1,128})\]|"(?=([^"\n]{1,128})")|([#\w$]+)')
_LONGEST_TEXT = 400
#: After these, the word starts no clause. OUTPUT is not reserved, so it may be a column.
_NO_CLAUSE_AFTER = {"FROM": {"DISTINCT"}, "OUTPUT": {*"SET OUTPUT AND OR NOT , = + - * / < > <= >=".split()}}


class Code:
    """A batch, as parallel lists with one item for each token. A dotted name is one token."""

    def __init__(self, text: str, line: int = 1) -> None:
        self.text = text
        self.first_line = line
        tokens = tokens_of(text)
        #: A bare word in capitals, punctuation, or one of STRING, NUMBER and NAME.
        self.words = tokens.words
        #: A name's parts, or a literal's value alone. Empty for punctuation and reserved words.
        self.parts = tokens.parts
        #: Where its first and last characters are.
        self.starts, self.ends = tokens.starts, tokens.ends
        #: For each `(` and CASE that is closed, where.
        self.closers: dict[int, int] = {}
        #: What later passes have worked out, since a statement may be followed more than once.
        self.memo: dict[object, Any] = {}
        self._pair()
        if HIDDEN_BRACKETS[0] in text:
            self.parts = [tuple(part.translate(_SHOW_BRACKETS) for part in each) for each in self.parts]

    def _pair(self) -> None:
        """A bracket or CASE that is left open has no closer, and so spoils only its own statement."""
        words = self.words
        opened: list[int] = []
        for at, word in compress(enumerate(words), map(_PAIRING.__contains__, words)):
            if word == "(" or word == "CASE":
                opened.append(at)
            elif opened and word == "END" and words[opened[-1]] == "CASE":
                self.closers[opened.pop()] = at
            elif word == ";" and opened and words[opened[-1] - 1] == "OPENROWSET":
                continue
            elif opened and word in _NOT_IN_CASE and words[at : at + 2] != ["UPDATE", "("]:
                while opened and (word == ";" or words[opened[-1]] == "CASE"):
                    opened.pop()
                if opened and word == ")":
                    self.closers[opened.pop()] = at

    @cached_property
    def _line_ends(self) -> "array[int]":
        return array("i", map(re.Match.start, re.finditer("\n", self.text)))

    @cached_property
    def holes(self) -> list[int]:
        """Where a name has a hole in it."""
        names = enumerate(self.parts if HOLE in self.text else ())
        return [at for at, name in names if name and HOLE in "".join(name) and self.words[at] != STRING]

    @cached_property
    def may_hold_secret(self) -> bool:
        return may_hold_secret(self.text)

    @cached_property
    def secrets(self) -> set[int]:
        if not self.may_hold_secret:
            return set()
        strings = {at: self.parts[at][0] for at, word in enumerate(self.words) if word == STRING}
        return secret_places(self.words, strings)

    def line(self, at: int) -> int:
        return self.line_of_offset(self.starts[min(at, len(self.starts) - 1)] if self.starts else 0)

    def line_of_offset(self, offset: int) -> int:
        return self.first_line + bisect_left(self._line_ends, offset)

    def span(self) -> "Span":
        return Span(self, 0, len(self.words))


class Span:
    """The tokens from `at` up to `end`. Taking something from it moves `at` on."""

    __slots__ = ("at", "code", "end")

    def __init__(self, code: Code, at: int, end: int) -> None:
        self.code, self.at, self.end = code, at, end

    def __bool__(self) -> bool:
        return self.at < self.end

    def copy(self) -> "Span":
        return Span(self.code, self.at, self.end)

    @property
    def line(self) -> int:
        return self.code.line(self.at)

    @property
    def words(self) -> list[str]:
        return self.code.words[self.at : self.end]

    def peek(self, ahead: int = 0) -> str:
        at = self.at + ahead
        return self.code.words[at] if 0 <= at < self.end else ""

    def is_name(self, ahead: int = 0) -> bool:
        return self.peek(ahead) not in ("", STRING, NUMBER) and bool(self.code.parts[self.at + ahead])

    def take(self, *words: str) -> bool:
        """Take these words, if all of them come next."""
        at, end, own = self.at, self.at + len(words), self.code.words
        found = end <= self.end and own[at] == words[0] and own[at:end] == [*words]
        if found:
            self.at = end
        return found

    def skip(self) -> str:
        """Take one word, or all of a bracket or CASE, and give the first word."""
        word = self.peek()
        self.at = self.code.closers.get(self.at, self.at) + 1
        return word

    def expected(self, what: str) -> Unreadable:
        found = Span(self.code, self.at, min(self.at + 4, self.end)).text()
        return Unreadable(f"expected {what} " + (f"at '{found}'" if found else "at the end"))

    def name(self) -> Parts:
        if not self.is_name():
            raise self.expected("a name")
        self.at += 1
        return self.code.parts[self.at - 1]

    def string(self) -> str:
        if not self.take(STRING):
            raise self.expected("text in quotes")
        return self.code.parts[self.at - 1][0]

    def group(self) -> "Span":
        """Take a bracket, and give what is inside it."""
        if self.peek() != "(" or self.at not in self.code.closers:
            raise self.expected("a pair of brackets")
        start = self.at + 1
        self.skip()
        return Span(self.code, start, self.at - 1)

    def until(self, stops: Container[str]) -> "Span":
        """Take and give all before the first of these words that is outside any bracket or CASE."""
        words, closers, start = self.code.words, self.code.closers, self.at
        at = start
        while at < self.end and (
            words[at] not in stops or words[at - 1] in _NO_CLAUSE_AFTER.get(words[at], ())
        ):
            at = closers.get(at, at) + 1
        self.at = min(at, self.end)
        return Span(self.code, start, self.at)

    def items(self) -> Iterator["Span"]:
        """The pieces between commas."""
        rest = self.copy()
        while rest:
            yield rest.until((",",))
            rest.at += 1

    def has_hole(self) -> bool:
        holes = self.code.holes
        return bool(holes) and bisect_left(holes, self.at) < bisect_left(holes, self.end)

    def mentions(self) -> set[str]:
        """Every word that might be a table's name, those inside strings included."""
        code, found, names = self.code, set[str](), set[str]()
        is_secret = map(code.secrets.__contains__, range(self.at, self.end))
        tokens = zip(self.words, code.parts[self.at : self.end], is_secret, strict=True)
        for word, parts, secret in set(tokens):
            if word == STRING:
                all_secret = secret and without_settings(parts[0]) == parts[0]
                found |= set() if all_secret else mentions_in(parts[0])
            elif word != NUMBER:
                names.update(parts)
        return found | {fold(name) for name in names if name[:1] not in ("", "@", STAR, HOLE)}

    def source(self) -> str:
        """Exactly as written, secrets too."""
        return self.code.text[self.code.starts[self.at] : self.code.ends[self.end - 1] + 1]

    def text(self) -> str:
        """As written, on one line and without comments. Long text is cut."""
        key, memo = ("text", self.at, self.end), self.code.memo
        text: str = memo.get(key) or memo.setdefault(key, self._written())
        return text

    def _written(self) -> str:
        code, pieces, size = self.code, [], 0
        for at in range(self.at, self.end):
            gap = " " if at > self.at and code.starts[at] > code.ends[at - 1] + 1 else ""
            hidden = code.words[at] == STRING and at in code.secrets
            pieces.append(gap + ("'…'" if hidden else code.text[code.starts[at] : code.ends[at] + 1]))
            if (size := size + len(pieces[-1])) > _LONGEST_TEXT:
                break
        text = shown(" ".join("".join(pieces).split()))
        return text if size <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"


def shown(text: str) -> str:
    """With `?` for each hole, and SQLCMD variables as they were written."""
    return text if text.isascii() else text.replace(HOLE, "?").translate(_SHOW_BRACKETS)


def mentions_in(text: str) -> set[str]:
    """The same for text that cannot be turned into tokens."""
    # Double quotes may hold a name, or a whole query on a command line, so their words count too.
    found = map("".join, set(_MENTION.findall(without_settings(text))))
    return {fold(name) for name in found if name.upper() not in RESERVED and not name.isdigit()}
