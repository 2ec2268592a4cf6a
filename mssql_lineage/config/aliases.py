"""Gives a system one name, however a feed spells its server."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading


def _key(server: str) -> str:
    """Equal for the ways to write one address: with `tcp:`, with `,port` or `:port`, and with 1433."""
    address = re.sub(r"\s*,\s*(?=\d+\Z)", ":", fold(server).removeprefix("tcp:"))
    return address.removesuffix(":1433")


class Aliases:
    def __init__(self, others: Mapping[str, Iterable[str]]) -> None:
        """`others` holds each system's other names."""
        self._systems: dict[str, str] = {}
        for system, names in others.items():
            for name in (system, *names):
                if (known := self._systems.setdefault(_key(name), system.strip())) != system.strip():
                    raise BadInput(f"'{name}' is a name of both {known} and {system}. Keep it under one.")

    def __call__(self, server: str) -> str:
        return self._systems.get(_key(server), server)

    def applied(self, reading: Reading) -> Reading:
        if not self._systems:
            return reading
        system = cache(self)

        def renamed(name: Name) -> Name:
            return name if (own := system(name.system)) == name.system else Name(own, *name[1:])

        return reading.with_names(renamed)
