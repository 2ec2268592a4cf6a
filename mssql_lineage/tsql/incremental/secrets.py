"""Tells the traces that hold a secret, which stay out of the cache.

What a run finds is masked as in the store. But what it tells the catalog, such as a function's result or
the rows of a ##table, holds texts as they are, from its own code or from any other.
"""

import re
from functools import cached_property

from mssql_lineage.tsql.incremental.traces import Unit
from mssql_lineage.tsql.state.fingerprints import Fingerprints
from mssql_lineage.tsql.state.journal import Entry
from mssql_lineage.tsql.syntax.definitions import Table
from mssql_lineage.tsql.syntax.lines import masked_text
from mssql_lineage.tsql.syntax.passwords import masked_line, may_hold_secret
from mssql_lineage.tsql.syntax.tokens import Code

_WORD = re.compile(r"""[^\s'"=;\\]+""")
#: A word no longer than this, such as an alias beside a masked string, is part of many others.
_LONGEST_BY_CHANCE = 4


def _shown(batch: str) -> str:
    return masked_text(Code(batch)).casefold()


def _hidden_words(batch: str) -> set[str]:
    """Those that the store would never show of it."""
    if not may_hold_secret(batch) and masked_line(batch) == batch:
        return set()
    return set(_WORD.findall(batch.casefold())) - set(_WORD.findall(_shown(batch)))


def written_texts(entries: list[Entry]) -> list[object]:
    """The values that a run gave the catalog, but for those that hold only names or numbers."""
    written = (value for action, _, _, value in entries if action == "set")
    return [each for each in written if not isinstance(each, int | Table | None)]


class Secrets:
    def __init__(self, units: list[Unit], fingerprint: Fingerprints) -> None:
        self._units, self._fingerprint = units, fingerprint

    @cached_property
    def _words(self) -> set[str]:
        return set().union(*map(_hidden_words, {text for unit in self._units for text in unit.texts}))

    def are_in(self, unit: Unit, entries: list[Entry]) -> bool:
        if not (text := " ".join(map(self._fingerprint.text_of, written_texts(entries))).casefold()):
            return False
        whole = set(_WORD.findall(text))
        found = [
            w for w in self._words if w in whole or (len(w) > _LONGEST_BY_CHANCE and repr(w)[1:-1] in text)
        ]
        # Masking errs on the safe side, so it also hides plain words that this unit's code shows openly.
        shown = " ".join(map(_shown, unit.texts)) if found else ""
        return any(word not in shown for word in found)
