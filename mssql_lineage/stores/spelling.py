"""How a store spells names. Each part of a name has one spelling, whatever the feeds write.

A declared spelling beats any other. Otherwise the first one stays, until its own feed changes it.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from mssql_lineage.model.names import Name, fold

#: Parts form a tree: systems (level 1) down to columns (level 5), with "" for a missing schema or the whole
#: table. Processes are spelled by the same rule, so they are parts too, at level 0 under their own root.
NAME_ROOT, PROCESS_ROOT = 0, -1


class Part(NamedTuple):
    id: int
    parent: int
    level: int
    key: str
    spelling: str
    #: 0 or 1, as sqlite3 binds a bool several times more slowly.
    declared: int
    #: The feed that gave this spelling.
    feed: int


class Spellings:
    """Gives each name of one load its id, and works out which parts are new or spelled anew."""

    def __init__(self, feed: int, last_id: int, stored_children: Callable[[int], Iterable[Part]]) -> None:
        self._feed, self._last_stored, self._stored_children = feed, last_id, stored_children
        self.added: list[Part] = []
        self.respelled: list[Part] = []
        self._children: dict[int, dict[str, int]] = {}
        #: The stored parts that this load has not named yet. Only its first mention of one counts.
        self._unmentioned: dict[int, Part] = {}
        self._tables: dict[tuple[str, ...], int] = {}
        self._processes: dict[str, int] = {}
        self._declaring = 0

    def declare(self, names: Iterable[Name]) -> None:
        """Call it before any name is asked for."""
        self._declaring = 1
        for name in names:
            self.of_name(name)
        self._declaring = 0

    def of_name(self, name: Name) -> int:
        path = name[:4]
        table = self._tables.get(path)
        if table is None:
            table = NAME_ROOT
            for level, part in enumerate(path, 1):
                table = self._child(table, level, part)
            self._tables[path] = table
        return self._child(table, 5, name[4])

    def of_process(self, process: str) -> int:
        if (number := self._processes.get(process)) is None:
            number = self._processes[process] = self._child(PROCESS_ROOT, 0, process)
        return number

    def _child(self, parent: int, level: int, spelling: str) -> int:
        children = self._children.get(parent)
        if children is None:
            children = self._children[parent] = self._fetch(parent)
        key = fold(spelling)
        number = children.get(key)
        if number is None:
            number = children[key] = self._last_stored + len(self.added) + 1
            # A big mapping has a million, and this is quicker than calling the class.
            self.added.append(
                tuple.__new__(Part, (number, parent, level, key, spelling, self._declaring, self._feed))
            )
        elif number in self._unmentioned:
            self._mention(self._unmentioned.pop(number), spelling)
        return number

    def _fetch(self, parent: int) -> dict[str, int]:
        if parent > self._last_stored:
            return {}
        stored = list(self._stored_children(parent))
        self._unmentioned.update((part.id, part) for part in stored)
        return {part.key: part.id for part in stored}

    def _mention(self, stored: Part, spelling: str) -> None:
        own = (stored.declared, stored.feed) == (self._declaring, self._feed)
        if self._declaring > stored.declared or (own and spelling != stored.spelling):
            self.respelled.append(
                stored._replace(spelling=spelling, declared=self._declaring, feed=self._feed)
            )
