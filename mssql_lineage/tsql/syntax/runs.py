"""Shortens a long run of writes that differ only in their constants, before any of it is made into tokens."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise

from mssql_lineage.base.limits import MAX_SEED_ROWS
from mssql_lineage.tsql.syntax.batches import batches
from mssql_lineage.tsql.syntax.comments import comment_end
from mssql_lineage.tsql.syntax.shapes import shape_of
from mssql_lineage.tsql.syntax.splitter import WRITES, Choice, Simple, Statement, split
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import Unreadable

#: One that may hold the others comes before them.
_FIRST_WORDS = ("IF", "MERGE", "UPDATE", "DELETE", "INSERT")
_NAME = r"""\[[^\]]*+(?:\]\][^\]]*+)*+\]|"[^"]*+\""""
_STRING = r"'[^']*+(?:''[^']*+)*+'"
_NUMBER = r"(?<![\w@#$.])\d++(?:\.\d++)?+(?!\w)"
#: Splitting at it leaves all but the constants and comments.
_CONSTANT = re.compile(
    rf"""(?=['"\[\d/-])(?:({_NAME})|{_STRING}|--[^\n]*+|/\*[^*/]*+\*/|(/\*.*)|{_NUMBER})""", re.S
)
_DEPTH = {"(": 1, "BEGIN": 1, "CASE": 1, ")": -1, "END": -1}
_LONGEST = 20_000


def _starts(text: str, word: str) -> Iterator[int]:
    """Where the word stands outside strings, names and comments."""
    other = rf"""[^\w@#$'"\[/.-]++|(?!{word}\b)[\w@#$.]++|{_STRING}|{_NAME}|--[^\n]*+|-|/(?!\*)"""
    sought, at = re.compile(rf"(?:{other})*+(?:({word})|/\*)", re.I), 0
    while found := sought.match(text, at):
        at = found.end()
        if found[1]:
            yield found.start(1)
        else:
            at = comment_end(text, at) or len(text)


def _only_writes(body: list[Statement]) -> bool:
    """Whether their lineage depends on no literal, variable or #table."""
    for each in body:
        if isinstance(each, Simple) and each.verb in (*WRITES, "PRINT"):
            spans = [] if each.verb == "PRINT" and len(each.span.words) == 2 else [each.span]
        elif isinstance(each, Choice) and all(map(_only_writes, each.arms)):
            spans = each.tests
        else:
            return False
        if any(not shape or shape.locals or shape.has_literals for shape in map(shape_of, spans)):
            return False
    return True


def _stands_alone(piece: str) -> bool:
    """Whether it is whole statements that only write, and so may go without a change to those around it."""
    try:
        for batch, _ in batches(piece):
            code = Code(batch)
            depths = [0, *accumulate(_DEPTH.get(word, 0) for word in code.words)]
            body = split(code.span())
            if min(depths) < 0 or depths[-1] or not _only_writes(body):
                return False
        return all(
            len(split(Code(f"{batch}\n{word} t").span())) == len(body) + 1 for word in ("UPDATE", "INSERT")
        )
    except Unreadable:
        return False


def _shortened(text: str, word: str, *, keep_inserts: bool) -> str:
    """The text is cut before each such word. A run lasts while every piece stands alone."""
    alone: dict[object, bool] = {}
    seen, kept, at = Counter[object](), [], 0
    for start, end in pairwise(_starts(text, word)):
        piece = text[start : min(end, start + _LONGEST)]
        key = tuple(_CONSTANT.split(piece))
        if key not in alone:
            barred = len(piece) == _LONGEST or (keep_inserts and "INSERT" in piece.upper())
            alone[key] = not barred and _stands_alone(piece)
        seen[key] += 1
        if not alone[key]:
            seen.clear()
        elif seen[key] > MAX_SEED_ROWS + 1:
            kept += [text[at:start], "\n" * piece.count("\n")]
            at = end
    return "".join([*kept, text[at:]])


def without_long_runs(text: str) -> str:
    """Every line keeps its number."""
    capitals = text.upper()
    uses_identity = "SCOPE_IDENTITY" in capitals or "@@IDENTITY" in capitals
    for word in _FIRST_WORDS:
        if capitals.count(word) > 4 * MAX_SEED_ROWS:
            text = _shortened(text, word, keep_inserts=uses_identity)
            capitals = text.upper()
    return text
