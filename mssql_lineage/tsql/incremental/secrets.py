"""Tells the traces that hold a secret, which stay out of the cache.

What a run finds is masked as in the store. But what it tells the catalog, such as a function's result or
the rows of a ##table, holds texts as they are, from its own code or from any other.
"""

import re
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from functools import cache, cached_property

from mssql_lineage.tsql.incremental.traces import Unit
from mssql_lineage.tsql.state.journal import Entry
from mssql_lineage.tsql.syntax.definitions import Module, Table
from mssql_lineage.tsql.syntax.lines import masked_text
from mssql_lineage.tsql.syntax.passwords import masked_line, may_hold_secret
from mssql_lineage.tsql.syntax.tokens import Code

_WORD = re.compile(r"""[^\s'"=;\\]+""")
#: A word no longer than this, such as an alias beside a masked string, is part of many others.
_LONGEST_BY_CHANCE = 4


def _shown(batch: str) -> str:
    """All that the store may show of it."""
    is_plain = not may_hold_secret(batch) and masked_line(batch) == batch
    return batch if is_plain else masked_text(Code(batch))


def written_texts(entries: list[Entry]) -> list[object]:
    """The values that a run gave the catalog, but for those that hold only names or numbers."""
    written = (value for action, _, _, value in entries if action == "set")
    return [each for each in written if not isinstance(each, int | Table | None)]


def _strings_in(values: list[object]) -> set[str]:
    """Each write of a ##table holds most of the one before, so no part is looked at twice."""
    found, seen, waiting = set[str](), set[int](), list(values)
    while waiting:
        if isinstance(value := waiting.pop(), str):
            found.add(value)
        elif id(value) not in seen and not isinstance(value, Module):
            seen.add(id(value))
            if isinstance(value, Mapping):
                waiting += [*value, *value.values()]
            elif isinstance(value, tuple | list | Set):
                waiting += value
            elif is_dataclass(value):
                waiting += [getattr(value, each.name) for each in fields(value)]
    return found


class Secrets:
    def __init__(self, units: list[Unit]) -> None:
        self._units, self._shown = units, cache(_shown)

    @cached_property
    def _words(self) -> set[str]:
        """Those that the store would never show of some batch."""
        found = set[str]()
        for text in {text for unit in self._units for text in unit.texts}:
            if (shown := self._shown(text)) != text:
                found |= set(_WORD.findall(text.casefold())) - set(_WORD.findall(shown.casefold()))
        return found

    def are_in(self, unit: Unit, entries: list[Entry]) -> bool:
        if not (texts := _strings_in(written_texts(entries))):
            return False
        whole = set[str]().union(*(_WORD.findall(text.casefold()) for text in texts))
        text = " ".join(whole)
        found = [w for w in self._words if w in whole or (len(w) > _LONGEST_BY_CHANCE and w in text)]
        # Masking errs on the safe side, so it also hides plain words that this unit's code shows openly.
        shown = " ".join(map(self._shown, unit.texts)).casefold() if found else ""
        return any(word not in shown for word in found)
