"""Turns the rows of dbo.DataEntity into the tree of parts that spelling.py works on, and back.

A row holds a whole name, and whether its last part is declared and by which feed. So a declared system,
database or schema has a row of its own. Any other part is as the first row beneath it has it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.stores.spelling import NAME_ROOT, PROCESS_ROOT, Part, Spellings


class Entity(NamedTuple):
    """A row of dbo.DataEntity. A new one has the id 0."""

    id: int
    name: Name
    declared: bool
    feed: int


def _level(name: Name) -> int:
    return max(level for level, part in enumerate(name, 1) if part or level == 1)


class NameTree:
    def __init__(self, entities: Sequence[Entity], processes: Iterable[tuple[str, int]], feed: int) -> None:
        """The entities are in the order of their ids, and the processes in that of their first use."""
        self._entities = entities
        self._parts: dict[int, Part] = {}
        self._children: dict[int, dict[str, Part]] = defaultdict(dict)
        declared = sorted((each for each in entities if each.declared), key=lambda each: _level(each.name))
        #: The id of each entity's column part. Rows inserted by hand may give several entities one part.
        self.part_of: dict[int, int] = {}
        for entity in (*declared, *(each for each in entities if not each.declared)):
            parent = NAME_ROOT
            for level, spelling in enumerate(entity.name, 1):
                parent = self._add(parent, level, spelling, entity.declared, entity.feed)
            self.part_of[entity.id] = parent
        for process, spelled_by in processes:
            self._add(PROCESS_ROOT, 0, process, False, spelled_by)
        self.spellings = Spellings(feed, len(self._parts), lambda parent: self._children[parent].values())

    def _add(self, parent: int, level: int, spelling: str, declared: bool, feed: int) -> int:
        siblings, key = self._children[parent], fold(spelling)
        if key not in siblings:
            part = Part(len(self._parts) + 1, parent, level, key, spelling, int(declared), feed)
            siblings[key] = self._parts[part.id] = part
        return siblings[key].id

    def stored_process(self, process: str) -> int:
        return self._children[PROCESS_ROOT][fold(process)].id

    def settle(self) -> list[tuple[str, str]]:
        """Take in what the load has named. Gives the old and new spelling of each respelled process."""
        processes = [part for part in self.spellings.respelled if part.parent == PROCESS_ROOT]
        respelled = [(self.spelling(part.id), part.spelling) for part in processes]
        self._parts.update((part.id, part) for part in (*self.spellings.added, *self.spellings.respelled))
        return respelled

    def processes(self) -> list[Part]:
        return [part for part in self._parts.values() if part.parent == PROCESS_ROOT]

    def spelling(self, part: int) -> str:
        return self._parts[part].spelling

    def entity(self, part: int, number: int = 0) -> Entity:
        """The row for the name that ends in this part."""
        path = [self._parts[part]]
        while path[0].parent != NAME_ROOT:
            path.insert(0, self._parts[path[0].parent])
        name = Name(*(each.spelling for each in path))
        last = path[_level(name) - 1]
        return Entity(number, name, bool(last.declared), last.feed)

    def changed_entities(self) -> list[Entity]:
        now = (self.entity(self.part_of[each.id], each.id) for each in self._entities)
        return [new for new, old in zip(now, self._entities, strict=True) if new != old]

    def new_entities(self, named: Iterable[int]) -> list[Entity]:
        """A row for each of these parts that has none, and for each declared part."""
        declared = (part.id for part in self._parts.values() if part.declared)
        known = {each.name.key for each in self._entities}
        wanted = {entity.name.key: entity for entity in map(self.entity, dict.fromkeys((*declared, *named)))}
        return [entity for key, entity in wanted.items() if key not in known]


class FirstSpellings:
    """For reading: rows inserted by hand may spell one name in several ways."""

    def __init__(self) -> None:
        self._parts: dict[tuple[str, ...], str] = {}
        self._names: dict[Name, Name] = {}

    def of(self, name: Name) -> Name:
        if name not in self._names:
            key = name.key
            parts = (self._parts.setdefault(key[: at + 1], part) for at, part in enumerate(name))
            self._names[name] = Name._make(parts)
        return self._names[name]
