"""Typed names and patterns. A pattern is a shell-style glob for each part of a name, and ignores case."""

import glob
import re
from fnmatch import fnmatchcase

from mssql_lineage.model.names import Name, fold

_PART = re.compile(r"\s*\[((?:[^\]]|\]\])*)\]\s*(\.|\Z)|([^.]*)(\.|\Z)")


def _pieces(typed: str) -> list[tuple[str, bool]]:
    """Each part of a dotted name, and whether it was in brackets."""
    pieces, at = [], 0
    while found := _PART.match(typed, at):
        bracketed = found[1] is not None
        pieces.append(((found[1].replace("]]", "]") if bracketed else found[3]).strip(), bracketed))
        if not (found[2] or found[4]):
            break
        at = found.end()
    return pieces


def split(typed: str) -> list[str]:
    """The parts of a dotted name, without their brackets."""
    return [text for text, _ in _pieces(typed)]


def split_pattern(typed: str) -> list[str]:
    """A part that is wholly in brackets is a name as in T-SQL, in which `*` and `?` still match."""
    return [fold(text.replace("[", "[[]") if bracketed else text) for text, bracketed in _pieces(typed)]


def exactly(part: str) -> str:
    """The pattern that only this fits."""
    return glob.escape(fold(part))


def fits(pattern: str, part: str) -> bool:
    return pattern == "*" or fnmatchcase(fold(part), pattern)


def fits_name(patterns: Name, name: Name) -> bool:
    """Whether each part fits its pattern, as far as the table."""
    return all(map(fits, patterns[:4], name))


def forms(name: Name) -> list[list[str]]:
    """The ways to type a name in full, folded: with its schema, without it, and with it left empty."""
    parts = list(name.key[: max(at for at, part in enumerate(name) if part) + 1])
    return [parts, parts[:2] + parts[3:], [*parts[:2], "", *parts[3:]]] if name.table else [parts]


def ends_with(name: Name, patterns: list[str]) -> bool:
    """Whether the name's trailing parts fit, in any way that it can be typed."""
    size = len(patterns)
    return any(len(form) >= size and all(map(fits, patterns, form[-size:])) for form in forms(name))


def without_classes(pattern: str) -> str:
    """With `?` for each `[...]`. It fits all that the pattern does, and is easy to give to a database."""
    return re.sub(r"\[!?+.[^\]]*\]|\[", "?", pattern)
