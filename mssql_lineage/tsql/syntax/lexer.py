"""Cuts a batch into tokens. One pattern does that, so that no line of Python runs for each token."""

import re
from array import array
from functools import lru_cache
from itertools import accumulate, repeat
from operator import add, itemgetter
from sys import intern
from typing import NamedTuple

from mssql_lineage.tsql.syntax.comments import comment_end
from mssql_lineage.tsql.syntax.words import NAME, NUMBER, RESERVED, STAR, STRING, Parts, Unreadable

_MOST_PARTS = 21
_PUNCTUATION = r"""()\[\]{}&^:,.\-=><%!|+;/\\*~?'`\""""
_LETTER = rf"[^\s{_PUNCTUATION}]"
_GAP = r"\s*+(?:(?:--[^\r\n]*+|/\*(?:[^*/]++|\*(?!/)|/(?!\*))*+\*/)\s*+)*+"
_STRING = r"[Nn]?'[^']*+(?:''[^']*+)*+'"
_QUOTED = r"""\[[^\]]*+(?:\]\][^\]]*+)*+\]|"[^"]*+(?:""[^"]*+)*+\""""
_DECIMAL = r"[0-9]++(?:\.[0-9]*+)?+(?:[eE](?:[+-](?=[0-9]))?[0-9]*+)?+"
_WORD = rf"(?![0-9]|[Nn]'){_LETTER}++"
_PART = rf"{_WORD}|{_QUOTED}|\*"
#: From the first dot of a name on. `.5` has that form too.
_DOTS = rf"\.(?:(?:{_GAP}(?:{_PART}))?+{_GAP}\.)*+(?:{_GAP}(?:{_PART}|{_DECIMAL}))?+"
#: What is left open, and a comment that holds another, is one token with all that follows.
_TOKEN = re.compile(
    rf"""({_GAP})(
        [(),=+;] | (?:{_WORD}|{_QUOTED})(?!{_GAP}\.) | {_STRING} | 0[xX]{_LETTER}*+ | {_DECIMAL}
      | (?i:{"|".join(sorted(RESERVED))})(?!{_LETTER}) | (?:(?:{_WORD}|{_QUOTED}){_GAP})?{_DOTS}
      | >= | <= | :: | (?:/\*|[Nn]?'|["\[]).* | . | )""",
    re.VERBOSE | re.DOTALL,
)
_IN_NAME = re.compile(rf"{_GAP}({_PART}|{_DECIMAL}|\.)")
_CLOSED = re.compile(rf"{_STRING}|{_QUOTED}")
_UP_TO_COMMENT = re.compile(rf"""(?:[^'"\[/-]++|{_STRING}|{_QUOTED}|--[^\r\n]*+|-|/(?!\*))*+/\*""")
_IS_WORD, _IS_HEX = re.compile(_WORD).fullmatch, re.compile("0[xX][0-9a-fA-F]*").fullmatch
_UNCLOSED = "a quote, bracket or comment is not closed"


class Tokens(NamedTuple):
    """Parallel lists, as `Code` describes them."""

    words: list[str]
    parts: list[Parts]
    starts: "array[int]"
    ends: "array[int]"


def _unquoted(text: str) -> str:
    if not _CLOSED.fullmatch(text):
        raise Unreadable(_UNCLOSED)
    return text[2 if text[0] in "Nn" else 1 : -1].replace(text[-1] * 2, text[-1])


def _name(token: str) -> tuple[str, Parts]:
    parts, word = [""], NAME
    for piece in _IN_NAME.findall(token):
        if piece == ".":
            parts.append("")
        else:
            parts[-1] = STAR if piece == "*" else intern(_unquoted(piece) if piece[0] in '["' else piece)
            word = NUMBER if "0" <= piece[0] <= "9" else NAME
    if len(parts) > _MOST_PARTS:
        raise Unreadable("a name has too many dots")
    return word, tuple(parts)


@lru_cache(maxsize=2**15)
def _meaning(token: str) -> tuple[str, Parts]:
    """Its word and parts. Tokens that are alike share them."""
    first = token[0]
    if first == "'" or token[:2] in ("N'", "n'"):
        return STRING, (_unquoted(token),)
    if token[:2] in ("0x", "0X"):
        return (NUMBER, (token[2:] or token,)) if _IS_HEX(token) else (NAME, (token,))
    if "0" <= first <= "9":
        return NUMBER, (token,)
    if _IS_WORD(token):
        word = NUMBER if first in "$£€" and token[1:2].isdigit() else token.upper()
        return word, () if word in RESERVED else (token,)
    if first in '["' and not _CLOSED.match(token):
        raise Unreadable(_UNCLOSED)
    return _name(token) if first in '["' or "." in token else (token, ())


def _without_block_comments(text: str) -> str:
    """Blanks take their place."""
    pieces, at = [], 0
    while found := _UP_TO_COMMENT.match(text, at):
        start = found.end() - len("/*")
        if (end := comment_end(text, found.end())) is None:
            raise Unreadable(_UNCLOSED)
        pieces += [text[at:start], " " * (end - start)]
        at = end
    return "".join([*pieces, text[at:]])


def tokens_of(text: str) -> Tokens:
    # For each token, this gives an empty text, the gap before the token, and the token.
    pieces = _TOKEN.split(text)
    tokens = list(filter(None, pieces[2::3]))
    if tokens and tokens[-1].startswith("/*"):
        return tokens_of(_without_block_comments(text))
    meanings = list(map(_meaning, tokens))
    lasts = list(accumulate(map(len, pieces[: 3 * len(tokens)]), initial=-1))
    return Tokens(
        list(map(itemgetter(0), meanings)),
        list(map(itemgetter(1), meanings)),
        array("i", map(add, lasts[2::3], repeat(1))),
        array("i", lasts[3::3]),
    )
