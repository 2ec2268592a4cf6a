"""The texts that a value may hold, each with the branches that lead to it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from mssql_lineage.base.limits import MAX_SQL_TEXTS
from mssql_lineage.tsql.syntax.words import HOLE

#: Branches that a text remembers. Forgetting one may join texts that never meet, and loses none.
_MOST_ARMS = 48
# Each word starts with a plain letter, which lets a search skip ahead.
_CONDITIONS = re.compile(r"(?:w(?<!\w.)here|a(?<!\w.)nd|o(?<!\w.)r)\b")
#: The likeliest to come late are first, as each search starts from the latest so far.
_BEFORE_CONDITIONS = [
    f"{word} " for word in "then union into insert update delete merge exec execute".split()
]
_choices = count()
_own_choices: ContextVar[Iterator[int]] = ContextVar("choices")


class Text(NamedTuple):
    """One text that a value may hold."""

    text: str
    #: The arm of each IF or CASE that leads to it. Texts from two arms of one are never joined.
    arms: frozenset[tuple[int, int]] = frozenset()


UNKNOWN_TEXT = (Text(HOLE),)


def in_lower_case(text: str) -> str:
    """To search in: each character keeps its place. Holes become NUL, as ASCII is ten times as quick."""
    text = text.replace(HOLE, "\0")
    return lower if len(lower := text.lower()) == len(text) else text


@lru_cache(maxsize=4 * MAX_SQL_TEXTS)
def _before_conditions(text: str) -> tuple[str, str]:
    """It in two: up to the conditions that it ends with, and those."""
    lower, start = in_lower_case(text), 0
    for word in _BEFORE_CONDITIONS:
        start = max(start, lower.rfind(word, start))
    found = _CONDITIONS.search(lower, start)
    return (lower[: found.start()], lower[found.start() :]) if found else (lower, "")


def _each_filter_once(texts: list[Text]) -> list[Text]:
    """Conditions that end a statement give their flows one by one, so their combinations add none."""
    seen: dict[str, set[object]] = {}
    kept = []
    for each in sorted(texts, key=lambda each: -len(each.text)):
        head, conditions = _before_conditions(each.text)
        own = {*each.arms, *conditions.split()}
        if (known := seen.get(head)) is None or not own <= known:
            seen[head] = own | (known or set())
            kept.append(each)
            if len(kept) > MAX_SQL_TEXTS:
                return texts
    return kept


def _is_past_saving(texts: list[Text]) -> bool:
    """A hole stands for some of them already, and dozens of branches have added to the rest."""
    return any(text[:1] == HOLE for text, _ in texts) and any(
        len(arms) >= _MOST_ARMS * 2 // 3 for _, arms in texts
    )


def widened(texts: Iterable[Text]) -> tuple[Text, ...]:
    """Each text once. Of too many, the shortest and longest stay, and a hole stands for the rest."""
    found = list(dict.fromkeys(texts))
    if len(found) > MAX_SQL_TEXTS:
        arms: dict[str, frozenset[tuple[int, int]]] = {}
        for text, own in found:
            arms[text] = arms.get(text, own) & own
        found = [Text(*each) for each in arms.items()]
    if len(found) > MAX_SQL_TEXTS and not _is_past_saving(found):
        found = _each_filter_once(found)
    if len(found) <= MAX_SQL_TEXTS:
        return tuple(found)
    found.sort(key=lambda each: len(each.text))
    return (*found[: MAX_SQL_TEXTS // 4], *found[-MAX_SQL_TEXTS // 4 :], *UNKNOWN_TEXT)


def new_choice() -> int:
    return next(_own_choices.get(_choices))


@contextmanager
def number_choices_from(first: int) -> Iterator[None]:
    before = _own_choices.set(count(first))
    try:
        yield
    finally:
        _own_choices.reset(before)


def _remembered(arms: frozenset[tuple[int, int]]) -> frozenset[tuple[int, int]]:
    """Of too many, the first stay, as a control table's row is among them, and the latest."""
    if len(arms) <= _MOST_ARMS:
        return arms
    ordered = sorted(arms)
    return frozenset((*ordered[: _MOST_ARMS // 3], *ordered[-_MOST_ARMS // 3 :]))


def either_text(arms: Sequence[tuple[Text, ...]], choice: int) -> tuple[Text, ...]:
    if all(texts == arms[0] for texts in arms):
        return arms[0]
    return widened(
        Text(text, _remembered(own) | {(choice, arm)})
        for arm, texts in enumerate(arms)
        for text, own in texts
        if (choice, arm) in own or choice not in dict(own)
    )
