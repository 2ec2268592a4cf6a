"""Turns our values into bytes and back. A module goes as its fingerprint, and code does not go at all."""

import io
import pickle
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from itertools import repeat
from types import MappingProxyType
from typing import Any, NoReturn

from zlib_ng import zlib_ng

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.tsql.declarations.outlines import OutlinedProcedure
from mssql_lineage.tsql.state.fingerprints import Fingerprints
from mssql_lineage.tsql.state.outcome import Place
from mssql_lineage.tsql.syntax.definitions import Module
from mssql_lineage.tsql.syntax.tokens import Code


class _ModuleReference:
    """Stands in a pickle for the look-up of a module."""


class Records(list[Any]):
    """Named tuples of one type. In such a list they go by column, which is several times quicker."""


class _Columns:
    """Stands in a pickle for `_from_columns`."""


class _Numbered:
    """Stands in a pickle for `_from_numbers`."""


class _Repeating(list[Any]):
    """A column of named tuples, of which each goes once."""


def _as_columns(records: Records) -> Any:
    if not records:
        return list, ()
    columns = zip(*records, strict=True)
    packed = [_Repeating(each) if type(each[0]) in (Name, Evidence) else each for each in columns]
    return _Columns, (type(records[0]), packed)


def _from_columns(kind: type[tuple[Any, ...]], columns: list[Any]) -> list[Any]:
    return list(map(tuple.__new__, repeat(kind), zip(*columns, strict=True)))


def _as_numbers(column: _Repeating) -> Any:
    numbers = {each: number for number, each in enumerate(dict.fromkeys(column))}
    return _Numbered, (Records(numbers), list(map(numbers.__getitem__, column)))


def _from_numbers(records: list[Any], numbers: list[int]) -> list[Any]:
    return list(map(records.__getitem__, numbers))


_READERS = {_Columns.__name__: _from_columns, _Numbered.__name__: _from_numbers}


def _refuse(value: object) -> NoReturn:
    raise pickle.PicklingError("Code stays in its process, as it may hold secrets.")


@cache
def _own_class(module: str, name: str) -> type:
    if module.startswith(("mssql_lineage.model.", "mssql_lineage.tsql.")):
        found = getattr(import_module(module), name, None)
        if isinstance(found, type) and found.__module__ == module:
            return found
    raise pickle.UnpicklingError(f"{module}.{name} has no place in the cache.")


class _Unpickler(pickle.Unpickler):
    """Makes only our own values."""

    modules: Mapping[bytes, Module]

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _ModuleReference.__name__):
            return self.modules.__getitem__
        if module == __name__ and name in _READERS:
            return _READERS[name]
        if module == "builtins" and name in ("dict", "list"):
            return dict if name == "dict" else list
        return _own_class(module, name)


def dump(value: object, fingerprint: Fingerprints | None = None) -> bytes:
    def reference(module: Module) -> Any:
        if not fingerprint or fingerprint(module) not in fingerprint.modules:
            _refuse(module)
        return _ModuleReference, (fingerprint(module),)

    pickler = pickle.Pickler(out := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        Module: reference,
        OutlinedProcedure: reference,
        Records: _as_columns,
        _Repeating: _as_numbers,
        Code: _refuse,
        MappingProxyType: lambda each: (dict, (dict(each),)),
        # These are most of the values, and Python's own way with a named tuple is slower.
        **dict.fromkeys((Name, Usage, Flow, Evidence, Place), lambda each: (type(each), tuple(each))),
    }
    pickler.dump(value)
    return zlib_ng.compress(out.getbuffer(), 1)


def load(data: bytes, fingerprint: Fingerprints | None = None) -> Any:
    """Raises KeyError if it names a module that has changed."""
    unpickler = _Unpickler(io.BytesIO(zlib_ng.decompress(data)))
    unpickler.modules = fingerprint.modules if fingerprint else {}
    return unpickler.load()
