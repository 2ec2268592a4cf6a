"""Turns our values into bytes and back. A module goes as its fingerprint, and code does not go at all."""

import io
import pickle
import zlib
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NoReturn

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.tsql.state.fingerprints import Fingerprints
from mssql_lineage.tsql.state.outcome import Place
from mssql_lineage.tsql.syntax.definitions import Module
from mssql_lineage.tsql.syntax.tokens import Code


class _ModuleReference:
    """Stands in a pickle for the look-up of a module."""


def _refuse(value: object) -> NoReturn:
    raise pickle.PicklingError("Code stays in its process, as it may hold secrets.")


class _Unpickler(pickle.Unpickler):
    """Makes only our own values."""

    modules: Mapping[bytes, Module]

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _ModuleReference.__name__):
            return self.modules.__getitem__
        if (module, name) == ("builtins", "dict"):
            return dict
        if module.startswith(("mssql_lineage.model.", "mssql_lineage.tsql.")) and "." not in name:
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in the cache.")


def dump(value: object, fingerprint: Fingerprints | None = None) -> bytes:
    def reference(module: Module) -> Any:
        if not fingerprint or fingerprint(module) not in fingerprint.modules:
            _refuse(module)
        return _ModuleReference, (fingerprint(module),)

    pickler = pickle.Pickler(out := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        Module: reference,
        Code: _refuse,
        MappingProxyType: lambda each: (dict, (dict(each),)),
        # These are most of the values, and Python's own way with a named tuple is slower.
        **dict.fromkeys((Name, Usage, Flow, Evidence, Place), lambda each: (type(each), tuple(each))),
    }
    pickler.dump(value)
    return zlib.compress(out.getbuffer(), 1)


def load(data: bytes, fingerprint: Fingerprints | None = None) -> Any:
    """Raises KeyError if it names a module that has changed."""
    unpickler = _Unpickler(io.BytesIO(zlib.decompress(data)))
    unpickler.modules = fingerprint.modules if fingerprint else {}
    return unpickler.load()
