"""Takes literals and comments out of SQL, since they can hold personal data or secrets.

It needs no tokens, so it also serves text that is cut short or is not T-SQL.
"""

import re
from collections.abc import Iterator

from mssql_lineage.tsql.syntax.comments import comment_end

_NAME = r"""\[(?:[^\]]++|\]\])*+\]?|"[^"]*+"?"""
_PIECE = re.compile(
    rf"""(?P<comment>--[^\r\n]*|/\*)
    |(?P<string>N?'(?:[^']++|'')*+'?)
    |(?P<number>0x[0-9a-f]*|[$£€¥]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)
    |(?P<space>\s+)
    |(?P<word>(?:{_NAME}|[\w@\#$]+)(?:\.(?=\d))?|.)""",
    re.I | re.S | re.X,
)
_BEFORE_A_VALUE = frozenset("SELECT DISTINCT ALL PERCENT TIES LIKE ESCAPE AND ZONE THEN ELSE BY FROM".split())


def _pieces(sql: str) -> Iterator[tuple[str, str]]:
    """Each piece's kind and text. A comment comes as space, with its line breaks."""
    at = 0
    while found := _PIECE.match(sql, at):
        at = (comment_end(sql, found.end()) or len(sql)) if found[0] == "/*" else found.end()
        if found.lastgroup == "comment":
            yield "space", "\n" * sql.count("\n", found.start(), at) or " "
        else:
            yield found.lastgroup or "", found[0]


def without_literals(sql: str) -> str:
    """With `?` for each literal: fit to store."""
    return "".join("?" if kind in ("string", "number") else text for kind, text in _pieces(sql)).strip()


def _is_a_name(words: list[str], at: int) -> bool:
    """Whether this string names a column or a file. The words begin and end with an empty one."""
    first, before, after = words[1:3], words[at - 1], words[at + 1]
    if before in ("AS", "BULK") or (before == "FROM" and first == ["BULK", "INSERT"]):
        return True
    if after == "=":
        return before in ("SELECT", "DISTINCT", ",")
    # A string straight after a value is its alias. After TOP's number, or in an EXEC, it is a value.
    after_value = before not in _BEFORE_A_VALUE and (before[-1:].isalnum() or before[-1:] in ("]", ")"))
    after_value = after_value and "TOP" not in words[max(at - 5, 0) : at]
    return after_value and after in (",", "INTO", "FROM") and first[0] in ("SELECT", "WITH")


def with_blank_literals(sql: str) -> str:
    """With `''` and 0 for values: fit to follow. A literal that stands for a name, or for a query, stays."""
    found = list(_pieces(sql))
    words = ["", *(text.upper() for kind, text in found if kind != "space"), ""]
    pieces, at = [], 0
    ordering = remote = False
    for kind, text in found:
        if kind == "string" and remote:
            query = with_blank_literals(text.partition("'")[2][:-1].replace("''", "'"))
            text, remote = "'" + query.replace("'", "''") + "'", False
        elif kind == "string" and not _is_a_name(words, at + 1):
            text = "''"
        elif kind == "number" and (words[at] == "TOP" or words[at - 1 : at + 1] == ["TOP", "("]):
            # TOP 0 would mean that no row moves.
            text = "0" if text == "0" else "1"
        elif kind == "number" and not (ordering and words[at] in ("BY", ",") and len(text) < 4):
            text = "0"
        pieces.append(text)
        if kind != "space":
            at += 1
            word = words[at]
            gives_rows = word == "(" and words[at - 1] in ("EXEC", "EXECUTE") and words[1] == "INSERT"
            remote = remote or word == "OPENQUERY" or gives_rows
            ordering = word == "ORDER" or (ordering and word not in ("(", ")", ";"))
    return "".join(pieces)
