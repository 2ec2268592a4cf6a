"""Gives a system or a database one name, however a feed spells it."""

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


def same_address(server: str, other: str) -> bool:
    return _key(server) == _key(other)


class Aliases:
    def __init__(
        self, others: Mapping[str, Iterable[str]], databases: Mapping[str, Iterable[str]] | None = None
    ) -> None:
        """`others` holds each system's other names, and `databases` each database's, as `system/database`."""
        self._systems: dict[str, str] = {}
        for system, names in others.items():
            for name in (system, *names):
                if (known := self._systems.setdefault(_key(name), system.strip())) != system.strip():
                    raise BadInput(f"'{name}' is a name of both {known} and {system}. Keep it under one.")
        self._databases: dict[tuple[str, str], Name] = {}
        for written, names in (databases or {}).items():
            own = self._database(written)
            for name in (written, *names):
                system, database, *_ = self._database(name)
                if (first := self._databases.setdefault((_key(system), fold(database)), own)) != own:
                    raise BadInput(f"'{name}' is a name of both {first} and {own}. Keep it under one.")

    def _database(self, written: str) -> Name:
        system, _, database = (part.strip() for part in written.rpartition("/"))
        if not (system and database):
            raise BadInput(f"[database_aliases]: write '{written}' as system/database.")
        return Name(self(system), database)

    def place(self, server: str, database: str) -> Name:
        """The one name of a server's database."""
        system = self(server)
        return self._databases.get((_key(system), fold(database)), Name(system, database))

    def __call__(self, server: str) -> str:
        return self._systems.get(_key(server), server)

    def applied(self, reading: Reading) -> Reading:
        if not (self._systems or self._databases):
            return reading
        place = cache(self.place)

        def renamed(name: Name) -> Name:
            own = place(name.system, name.database)[:2]
            return name if own == name[:2] else Name(*own, *name[2:])

        return reading.with_names(renamed)
