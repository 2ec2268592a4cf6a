"""Finds where a block comment ends. They nest in T-SQL, so no one pattern can."""

import re

_MARK = re.compile(r"/\*|\*/")


def comment_end(text: str, at: int) -> int | None:
    """`at` is just past the comment's `/*`. None if it is not closed."""
    depth = 1
    while depth and (mark := _MARK.search(text, at)):
        at, depth = mark.end(), depth + (1 if mark[0] == "/*" else -1)
    return None if depth else at
