"""SSIS expressions: what goes into one, and the text that it gives."""

import re
from collections.abc import Callable, Iterator

from mssql_lineage.tsql.syntax.words import HOLE

#: A column's lineage id, as a property holds it.
COLUMN = re.compile(r"#\{([^\n]{1,2000}?(?:\]|:invalid))\}")
_TOKEN = re.compile(
    rf"""(?P<text>"(?:[^"\\]|\\.)*+") | (?P<column>{COLUMN.pattern}) | (?P<variable>@\[[^\]]*\]|@[\w:$]+)
      | (?P<cast>\(\s*DT_\w+[\s\d,]*\)) | (?P<word>\[\w+\]|[\w.]+) | (?P<mark>\S)""".replace("#", r"\#"),
    re.X | re.S | re.I,
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_FUNCTIONS: dict[str, Callable[..., str]] = {
    **{"TRIM": str.strip, "LTRIM": str.lstrip, "RTRIM": str.rstrip, "UPPER": str.upper, "LOWER": str.lower},
    "": str,
    "REPLACE": lambda text, old, new: HOLE if HOLE in old or not old else text.replace(old, new),
}
#: A longer text counts as unknown.
_LONGEST = 1_000_000


def _tokens(expression: str) -> Iterator[tuple[str, str]]:
    for found in _TOKEN.finditer(expression):
        kind, text = found.lastgroup or "", found[0]
        yield kind, text.strip("@[]") if kind == "variable" else text[2:-1] if kind == "column" else text


def references(expression: str) -> list[tuple[str, str, bool]]:
    """Each "column" and "variable" in it, and whether it stands in the test of a `? :`."""
    found: list[tuple[str, str, bool]] = []
    starts = [0]
    for kind, text in _tokens(expression):
        if kind in ("column", "variable"):
            found.append((kind, text, False))
        elif kind == "mark" and text == "(":
            starts.append(len(found))
        elif kind == "mark" and text == ")" and len(starts) > 1:
            starts.pop()
        elif kind == "mark" and text in "?:,":
            if text == "?":
                found[starts[-1] :] = [(*each[:2], True) for each in found[starts[-1] :]]
            starts[-1] = len(found)
    return found


class _Bracket:
    def __init__(self, function: str = "") -> None:
        self.function = function
        #: The pieces of each argument. None stands for an operator other than `+`.
        self.arguments: list[list[str | None]] = [[]]

    def text(self) -> str:
        texts = []
        for pieces in self.arguments:
            known = [piece for piece in pieces if piece is not None]
            sums = len(known) > 1 and all(piece.isdigit() or piece == HOLE for piece in known)
            texts.append(
                HOLE if sums or None in pieces or sum(map(len, known)) > _LONGEST else "".join(known)
            )
        work, replaces = _FUNCTIONS.get(self.function), self.function == "REPLACE"
        if work is None or len(texts) != 1 + 2 * replaces:
            return HOLE
        return HOLE if replaces and texts[0].count(texts[1]) * len(texts[2]) > _LONGEST else work(*texts)


def text_of(expression: str, variable: Callable[[str], str]) -> str:
    """With a hole for each part that is known only at run time."""
    brackets, word = [_Bracket()], ""
    for kind, text in _tokens(expression):
        pieces = brackets[-1].arguments[-1]
        if kind == "text":
            pieces.append(re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1:-1]))
        elif kind in ("variable", "word"):
            pieces.append(variable(text) if kind == "variable" else text if text.isdigit() else HOLE)
        elif text == "(":
            del pieces[len(pieces) - bool(word) :]
            brackets.append(_Bracket(word))
        elif text == ")" and len(brackets) > 1:
            inner = brackets.pop()
            brackets[-1].arguments[-1].append(inner.text())
        elif text == ",":
            brackets[-1].arguments.append([])
        elif kind != "cast" and text != "+":
            pieces.append(None)
        word = text.strip("[]").upper() if kind == "word" else ""
    return re.sub(f"{HOLE}+", HOLE, brackets[0].text()) if len(brackets) == 1 else HOLE
