"""Logs all that a run asks of the catalog and tells it, so that the run can be replayed in its place."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, MutableMapping, MutableSet
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from mssql_lineage.model.names import Name
from mssql_lineage.tsql.state.fingerprints import Fingerprints
from mssql_lineage.tsql.state.values import Relation

#: A field of the catalog, and then the key of a mapping inside it. For a call, the method.
Path = tuple[Any, ...]
Action = Literal["get", "has", "keys", "call", "depend", "set", "delete"]
#: The key or arguments, and then the answer that was given, or the value that was set.
Entry = tuple[Action, Path, Any, Any]

_OWN_ANSWER = frozenset((Name, bool, int, type(None)))
_ABSENT: Any = object()


@dataclass
class Log:
    entries: list[Entry] = field(default_factory=list)
    #: False once the run has done something that the entries do not show.
    complete: bool = True
    #: The last answer to each question, since the last write.
    answers: dict[tuple[Action, Path, Any], object] = field(default_factory=dict)
    #: What each call has given, since the last write.
    results: dict[tuple[str, object], object] = field(default_factory=dict)
    #: The last rows that it stored in each place. Reading those back asks nothing of other code.
    own_rows: dict[tuple[Path, Any], Relation] = field(default_factory=dict)
    #: The lists, dicts and sets that it was given, by id.
    containers: dict[int, object] = field(default_factory=dict)


class Journal:
    def __init__(self) -> None:
        self.fingerprint = Fingerprints()
        #: None while no run is logged.
        self.log: Log | None = None
        #: What takes back each change so far. None while changes are final.
        self.undo: list[Callable[[], object]] | None = None
        #: For the current run, the version of each thing as it first asked about it.
        self.versions_seen: dict[Hashable, int] = {}

    def answer(self, value: object) -> object:
        return value if type(value) in _OWN_ANSWER else self.fingerprint(value)

    def note_read(self, action: Action, path: Path, key: object, value: object) -> None:
        if log := self.log:
            if type(value) is Relation and log.own_rows.get((path, key)) is value:
                return
            question, answer = (action, path, key), self.answer(value)
            if log.answers.get(question, _ABSENT) != answer:
                log.answers[question] = answer
                log.entries.append((*question, answer))
                if isinstance(value, list | dict | set):
                    log.containers[id(value)] = value

    def note_write(self, action: Action, path: Path, key: object, value: object) -> None:
        if log := self.log:
            log.answers.clear()
            log.results.clear()
            if type(value) is Relation:
                log.own_rows[path, key] = value
            log.entries.append((action, path, key, value))

    def call(self, name: str, function: Callable[..., Any], *arguments: object) -> Any:
        """Log only the answer. A replay calls the function again, for what it does to the catalog."""
        if not (log := self.log):
            return function(*arguments)
        if (known := log.results.get((name, arguments), _ABSENT)) is not _ABSENT:
            return known
        self.log = None
        try:
            answer = function(*arguments)
        except Exception:
            log.complete = False
            raise
        finally:
            self.log = log
        self.note_read("call", (name,), arguments, answer)
        log.results[name, arguments] = answer
        return answer

    def roll_back(self, size: int) -> None:
        """Take back all changes but the first so many."""
        while self.undo and len(self.undo) > size:
            self.undo.pop()()


class Tracked(MutableMapping[Any, Any]):
    """A dict whose every use is logged. With `default`, a missing key reads as that, and stays missing."""

    def __init__(self, journal: Journal, path: Path, default: Callable[[], Any] | None = None) -> None:
        self._journal, self._path, self._default = journal, path, default
        self.data: dict[Any, Any] = {}

    def get(self, key: Any, default: Any = None) -> Any:
        if self._journal.log:
            self._journal.note_read("get", self._path, key, value := self.data.get(key))
            if value is None:
                self._journal.note_read("has", self._path, key, key in self.data)
        return self.data.get(key, default)

    def __getitem__(self, key: Any) -> Any:
        if (value := self.get(key, _ABSENT)) is not _ABSENT:
            return value
        if self._default is None:
            raise KeyError(key)
        return self._default()

    def __contains__(self, key: object) -> bool:
        if self._journal.log:
            self._journal.note_read("has", self._path, key, key in self.data)
        return key in self.data

    def __iter__(self) -> Iterator[Any]:
        keys = tuple(self.data)
        if self._journal.log:
            self._journal.note_read("keys", self._path, None, self._journal.fingerprint.afresh(keys))
        return iter(keys)

    def __len__(self) -> int:
        return sum(1 for _ in self) if self._journal.log else len(self.data)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._journal.note_write("set", self._path, key, value)
        data, undo = self.data, self._journal.undo
        if undo is not None:
            undo.append(partial(data.__setitem__, key, data[key]) if key in data else partial(data.pop, key))
        data[key] = value

    def __delitem__(self, key: Any) -> None:
        if key not in self:
            raise KeyError(key)
        self._journal.note_write("delete", self._path, key, None)
        if self._journal.undo is not None:
            self._journal.undo.append(partial(setattr, self, "data", self.data))
            self.data = dict(self.data)
        del self.data[key]

    def clear(self) -> None:
        for key in self:
            del self[key]


class TrackedSet(MutableSet[Any]):
    def __init__(self, journal: Journal, path: Path) -> None:
        self.members = Tracked(journal, path)

    def __contains__(self, member: object) -> bool:
        return member in self.members

    def __iter__(self) -> Iterator[Any]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)

    def add(self, value: Any) -> None:
        self.members[value] = None

    def discard(self, value: Any) -> None:
        self.members.pop(value, None)


class TrackedGroups:
    """A dict of dicts, in which every key has one, empty at first. So its keys cannot be listed."""

    __iter__ = None

    def __init__(self, journal: Journal, path: Path) -> None:
        self._journal, self._path = journal, path
        self._groups: dict[Any, Tracked] = {}

    def __getitem__(self, key: Any) -> Tracked:
        if key not in self._groups:
            self._groups[key] = Tracked(self._journal, (*self._path, key))
        return self._groups[key]

    def __setitem__(self, key: Any, group: dict[Any, Any]) -> None:
        self[key].clear()
        self[key].update(group)

    def __contains__(self, key: object) -> bool:
        return bool(self[key])

    def get(self, key: Any, _: object = None) -> Tracked:
        return self[key]


def tracked(journal: Journal, name: str, empty: object) -> object:
    """What stands for a field of the catalog."""
    if type(empty) is dict:
        return Tracked(journal, (name,))
    if type(empty) is set:
        return TrackedSet(journal, (name,))
    if isinstance(empty, defaultdict) and empty.default_factory is int:
        return Tracked(journal, (name,), int)
    if isinstance(empty, defaultdict) and empty.default_factory is dict:
        return TrackedGroups(journal, (name,))
    raise TypeError(f"The uses of Catalog.{name} cannot be logged.")
