"""Cuts what a task printed into pages that fit an assistant's context."""

import re
from collections.abc import Sequence

from mssql_lineage.base.errors import BadInput

PAGE_CHARACTERS = 6000
_LINE_CHARACTERS = 400
_NOTE_CHARACTERS = 3000


def page_of(answer: str, notes: str, number: int) -> str:
    """Each page has the answer's first line, which is its heading, and the notes on how far to trust it."""
    lines = _short_lines(answer)
    pages = _pages(lines[1:], PAGE_CHARACTERS)
    if not 1 <= number <= len(pages):
        raise BadInput(f"There is no page {number}. The last is {len(pages)}.")
    said, *unsaid = _pages(_short_lines(notes), _NOTE_CHARACTERS)
    if unsaid:
        # The last note is the verdict, and a list of other code must not push it out.
        rest = [line for page in unsaid for line in page]
        said += [f"... and {len(rest):,} more lines of notes, among them:", *(x for x in rest if x[0] != " ")]
    more = f" Ask again with page={number + 1} for more." if number < len(pages) else ""
    footer = (
        [f"Page {number} of {len(pages)}, of {len(lines) - 1:,} lines in all.{more}"] if pages[1:] else []
    )
    return "\n".join([*lines[:1], *pages[number - 1], *footer, *said])


def _short_lines(text: str) -> list[str]:
    """Without the padding that aligns a tree's places, but with its indentation."""
    lines = (re.sub(r"(?<=[^\s│]) {3,}", "  ", line) for line in text.splitlines() if line.strip())
    return [line if len(line) <= _LINE_CHARACTERS else line[:_LINE_CHARACTERS] + "…" for line in lines]


def _pages(lines: Sequence[str], room: int) -> list[list[str]]:
    pages: list[list[str]] = [[]]
    used = 0
    for line in lines:
        used += len(line) + 1
        if used > room:
            pages.append([])
            used = len(line) + 1
        pages[-1].append(line)
    return pages
