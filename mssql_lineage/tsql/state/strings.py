"""Works out the text of an expression, as far as dynamic SQL needs it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce

from mssql_lineage.base.limits import MAX_SQL_TEXTS
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT, Text, in_lower_case, widened
from mssql_lineage.tsql.syntax.words import HOLE

Texts = tuple[Text, ...]

#: A longer text counts as unknown.
LONGEST = 1_000_000
_QUOTES = {"[": "[]", "]": "[]", "'": "''", '"': '""', "(": "()", ")": "()"}
_SAME = frozenset("CAST TRY_CAST CONVERT TRY_CONVERT".split())


def _candidates(first: Texts, second: Texts) -> Iterable[tuple[Text, Sequence[Text]]]:
    """Where one choice is behind every text, as a control table's row is, only its arms are paired."""
    many = len(first) > 3 and len(second) > 3
    shared = set.intersection(*({c for c, _ in each.arms} for each in (*first, *second))) if many else set()
    if not shared:
        return ((one, second) for one in first)

    def taken(text: Text) -> frozenset[tuple[int, int]]:
        return frozenset(arm for arm in text.arms if arm[0] in shared)

    groups = defaultdict(list)
    for other in second:
        groups[taken(other)].append(other)
    return ((one, groups[taken(one)]) for one in first)


def _paired(first: Texts, second: Texts, work: Callable[[str, str], str]) -> Texts:
    """The work on each two texts that can occur together."""
    found = []
    for one, others in _candidates(first, second):
        for other in others:
            arms = one.arms | other.arms if other.arms else one.arms
            if not (one.arms and other.arms) or len(dict(arms)) == len(arms):
                text = work(one.text, other.text)
                found.append(Text(text if len(text) <= LONGEST else HOLE, arms))
    return widened(found) if found or not (first and second) else UNKNOWN_TEXT


def glued(first: str, second: str) -> str:
    return first + second[first.endswith(HOLE) and second.startswith(HOLE) :]


def _plus(first: str, second: str) -> str:
    """Two numbers may be a sum, which is not worked out."""
    is_sum = (first.isdigit() or first == HOLE) and (second.isdigit() or second == HOLE)
    return HOLE if is_sum else glued(first, second)


def _is_one(texts: Texts) -> bool:
    return len(texts) == 1 and not texts[0].arms


@lru_cache(maxsize=16)
def _sum_of_many(first: Texts, second: Texts) -> Texts:
    """These cost most, and come again when their code is followed again."""
    return _paired(first, second, _plus)


def _sum(first: Texts, second: Texts) -> Texts:
    is_many = len(first) * len(second) > 4 * MAX_SQL_TEXTS
    return _sum_of_many(first, second) if is_many else _paired(first, second, _plus)


def added(operands: Sequence[Texts]) -> Texts:
    if all(texts == UNKNOWN_TEXT for texts in operands):
        return UNKNOWN_TEXT
    # Plain pieces are joined first, and not to each of many texts in turn. After a word, no `+` is a sum.
    runs = [operands[0]]
    for texts in operands[1:]:
        last = runs[-1]
        if _is_one(last) and _is_one(texts) and last[0].text.strip(f"0123456789{HOLE}"):
            runs[-1] = _paired(last, texts, _plus)
        else:
            runs.append(texts)
    return reduce(_sum, runs)


def _concat(arguments: Sequence[Texts]) -> Texts:
    """Here NULL counts as empty text."""
    result: Texts = (Text(""),)
    for texts in arguments:
        result = _paired(result, texts or (Text(""),), glued)
    return result


def _quoted(text: str, mark: str) -> str:
    pair = _QUOTES.get(mark)
    return pair[0] + text.replace(pair[1], pair[1] * 2) + pair[1] if pair else HOLE


def _replace(texts: Texts, old: Texts, new: Texts) -> Texts:
    if len(old) != 1 or HOLE in (pattern := old[0].text) or not pattern:
        return UNKNOWN_TEXT

    def work(text: str, filler: str) -> str:
        # The usual collations ignore case.
        pieces, at, lower = [], 0, in_lower_case(text)
        while (found := lower.find(pattern.lower(), at)) >= 0:
            pieces.append(text[at:found])
            at = found + len(pattern)
        return HOLE if len(pieces) * len(filler) > LONGEST else filler.join([*pieces, text[at:]])

    return _paired(texts, new, work)


def _first_of(arguments: Sequence[Texts]) -> Texts:
    """A text that is known, and comes by no branch, is never NULL."""
    found: list[Text] = []
    for texts in arguments:
        found += texts
        if texts and all(HOLE not in text and not arms for text, arms in texts):
            break
    return widened(found)


def _filled(text: str, filler: str) -> str:
    """A number in place of the text names a stored message."""
    return HOLE if text.isdigit() else re.sub("%[sdi]", lambda _: filler, text, count=1)


def _character(text: str) -> str:
    return chr(int(text)) if text.isascii() and text.isdigit() and len(text) < 4 else HOLE


_OF_ONE: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("CHAR", "NCHAR"), _character),
    **{"UPPER": str.upper, "LOWER": str.lower, "LTRIM": str.lstrip, "RTRIM": str.rstrip, "TRIM": str.strip},
    "SPACE": lambda _: " ",
}


def of_function(function: str, arguments: Sequence[Texts], database: str) -> Texts:
    match function, arguments:
        case "DB_NAME", []:
            return (Text(database),)
        case "CONCAT", _:
            return _concat(arguments)
        case "CONCAT_WS", [gap, *rest]:
            return _concat([each for texts in rest if texts for each in (gap, texts)][1:])
        case "QUOTENAME", [texts, *mark]:
            return _paired(texts, mark[0] if mark else (Text("["),), _quoted)
        case "REPLACE", [texts, old, new]:
            return _replace(texts, old, new)
        case "ISNULL" | "COALESCE", _:
            return _first_of(arguments)
        case "FORMATMESSAGE", [texts, *fillers]:
            for filler in fillers:
                texts = _paired(texts, filler, _filled)
            return texts
        case _, [texts] if function in _SAME:
            return texts
        case _, [texts] if function in _OF_ONE:
            return widened(Text(_OF_ONE[function](text), arms) for text, arms in texts)
    return UNKNOWN_TEXT
