"""Tells which statements differ only in literals that cannot bear on their lineage."""

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import NAME, NUMBER, RESERVED, STRING

#: A literal after any other word may be an alias, a file or the like.
_BEFORE_A_VALUE = frozenset("( , = < > <= >= + - * / AND BETWEEN ELSE LIKE SELECT THEN WHEN".split())
#: Any other function may take a name or a query as text, as OBJECT_ID and OPENQUERY do.
_TAKE_VALUES = (RESERVED - {"EXEC", "EXECUTE", "TOP"}) | frozenset(
    """( , = < > <= >= + - * / CAST CHAR COALESCE CONCAT CONVERT DATEADD IIF ISNULL LOWER NCHAR NULLIF REPLACE
    TRY_CAST TRY_CONVERT UPPER USING""".split()
)
#: Literals of a write with one of these may be SQL, or the positions of columns.
_LITERALS_MATTER = frozenset(("EXEC", "EXECUTE", "ORDER", "PIVOT", "UNPIVOT"))
#: A longer statement is seldom repeated, and its shape would be costly to keep.
_MOST_TOKENS = 2000


class Shape(NamedTuple):
    #: It is equal for like statements.
    key: Hashable
    #: The variables and #tables that it names.
    locals: list[str]
    #: It has a literal that may be more than a value, and so is part of the key.
    has_literals: bool


@lru_cache(maxsize=1024)
def _pattern(words: tuple[str, ...]) -> tuple[str, list[int], bool]:
    """The words with `0` for each value, and the places of the names and other literals."""
    is_call = words[0] in ("EXEC", "EXECUTE")
    kept, places, free = [], [], [_LITERALS_MATTER.isdisjoint(words[1:])]
    for at, (word, before, after) in enumerate(zip(words, ("", *words), (*words[1:], ""), strict=False)):
        if word == "(":
            free.append(free[-1] and before in _TAKE_VALUES)
        elif word == ")" and len(free) > 1:
            free.pop()
        is_alias = after == "=" and word == STRING
        is_value = free[-1] and not is_alias and (before in _BEFORE_A_VALUE or (is_call and at == 2))
        if is_value and word in (STRING, NUMBER, "NULL"):
            word = NUMBER
            if before == "-" and words[at - 2] in ("(", ",", "="):
                continue
        elif word in (STRING, NUMBER, NAME) or word[0] in "@#":
            places.append(at)
        is_sign = word == "-" and free[-1] and after == NUMBER and before in ("(", ",", "=")
        kept.append(NUMBER if is_sign else word)
    return " ".join(kept), places, any(words[at] in (STRING, NUMBER) for at in places)


def shape_of(span: Span) -> Shape | None:
    if not 0 < span.end - span.at <= _MOST_TOKENS:
        return None
    pattern, places, has_literals = _pattern(tuple(span.words))
    parts, start = span.code.parts, span.at
    names = tuple([parts[start + at] for at in places])
    found = [part for name in names for part in name if part[:1] in ("@", "#")]
    return Shape((pattern, names), found, has_literals)
