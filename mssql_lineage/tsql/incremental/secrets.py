"""Tells the traces that may hold a secret, which stay out of the cache.

What a run finds is masked as in the store. But what it tells the catalog, such as a function's result or
the rows of a ##table, holds texts as they are, and other runs may pass those on.
"""

from mssql_lineage.tsql.incremental.traces import Unit
from mssql_lineage.tsql.state.fingerprints import Fingerprints
from mssql_lineage.tsql.state.journal import Entry
from mssql_lineage.tsql.syntax.definitions import Table
from mssql_lineage.tsql.syntax.passwords import masked_line, masked_settings
from mssql_lineage.tsql.syntax.tokens import Code


def _has_secret(code: Code) -> bool:
    text = code.text
    return (
        bool(code.secrets)
        or masked_settings(text) != text
        or any(masked_line(line) != line for line in text.split("\n"))
    )


class Secrets:
    def __init__(self, fingerprint: Fingerprints) -> None:
        self._modules = fingerprint.modules
        #: The places in the catalog that may hold one.
        self._tainted: set[object] = set()

    def may_be_in(self, unit: Unit, entries: list[Entry]) -> bool:
        """Must be asked of each run in turn."""
        written = [
            (path, key)
            for action, path, key, value in entries
            if action == "set" and not isinstance(value, int | Table | None)
        ]
        if not written:
            return False
        read = {(path, key): answer for action, path, key, answer in entries if action == "get"}
        called = [self._modules[answer].span for answer in read.values() if answer in self._modules]
        codes = {span.code for span in (*unit.spans, *called)}
        if found := not self._tainted.isdisjoint(read) or any(map(_has_secret, codes)):
            self._tainted.update(written)
        return found
