"""Finds the quote, bracket or comment that a batch leaves open."""

import re

from mssql_lineage.tsql.syntax.comments import comment_end

_OPENER = re.compile(r"""--.*|/\*|['"\[]""")
_REST = {
    "'": re.compile(r"(?:[^']|'')*+'"),
    '"': re.compile(r'(?:[^"]|"")*+"'),
    "[": re.compile(r"(?:[^\]]|\]\])*+\]"),
}
_STARTS_TEXT = re.compile(r"[\w%]")


def _end(text: str, opener: re.Match[str]) -> int | None:
    if rest := _REST.get(opener[0]):
        found = rest.match(text, opener.end())
        return found.end() if found else None
    return comment_end(text, opener.end()) if opener[0] == "/*" else opener.end()


def unclosed_at(text: str) -> int | None:
    """An open quote pairs with the start of the next string: over a line's end, and just before a word."""
    at, suspect = 0, None
    while opener := _OPENER.search(text, at):
        if (end := _end(text, opener)) is None:
            return opener.start() if suspect is None else suspect
        runs_on = opener[0] in _REST and "\n" in text[opener.start() : end] and _STARTS_TEXT.match(text, end)
        if runs_on and suspect is None:
            suspect = opener.start()
        at = end
    return None
