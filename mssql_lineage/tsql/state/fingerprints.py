"""Digests of values by their content, which are the same in every process."""

import os
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from hashlib import blake2b

from mssql_lineage.model.names import Name
from mssql_lineage.tsql.syntax.definitions import Module
from mssql_lineage.tsql.syntax.tokens import Code, Span

_SCALARS = frozenset((str, bytes, int, float, bool, type(None), Name))


def _digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


class Fingerprints:
    def __init__(self) -> None:
        #: By id. The value is held, so that no other takes its id.
        self._known: dict[int, tuple[object, bytes]] = {}
        self.modules: dict[bytes, Module] = {}

    def __call__(self, value: object) -> bytes:
        """For a value that does not change from now on."""
        if type(value) in _SCALARS:
            return self.afresh(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, self._of_new(value)
        return self._known[id(value)][1]

    def afresh(self, value: object) -> bytes:
        return _digest(repr(self._plain(value)))

    def _of_new(self, value: object) -> bytes:
        if isinstance(value, Code):
            return _digest(f"{value.first_line} {value.text}")
        if isinstance(value, Module):
            return self.afresh(value.content)
        return self.afresh(value)

    def register(self, module: Module) -> None:
        """Let its fingerprint stand for it. Two feeds may hold the same module, and each gets its own."""
        found = self(module)
        while self.modules.setdefault(found, module) is not module:
            found = self.afresh(found)
        self._known[id(module)] = module, found

    def _plain(self, value: object) -> object:
        if type(value) in _SCALARS:
            return value
        if isinstance(value, tuple | list):
            items = [each if type(each) in _SCALARS else self._plain(each) for each in value]
            return (items, self._plain(vars(value))) if hasattr(value, "__dict__") else items
        if isinstance(value, Span):
            return self(value.code), value.at, value.end
        if isinstance(value, Code | Module):
            return self(value)
        if isinstance(value, Mapping):
            return self._plain(list(value.items()))
        if isinstance(value, Set):
            return sorted(repr(self._plain(each)) for each in value)
        if is_dataclass(value):
            return type(value).__name__, self._plain([getattr(value, each.name) for each in fields(value)])
        # What cannot be compared is never the same.
        return os.urandom(16)
