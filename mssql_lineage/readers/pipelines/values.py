"""The values of expressions: JSON, in which a hole stands for what is known only at run time."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from mssql_lineage.base.limits import MAX_EXPRESSION_VALUE, MAX_SQL_TEXTS
from mssql_lineage.tsql.state.values import NOTHING, Relation, Value, mixed
from mssql_lineage.tsql.syntax.words import HOLE

#: A private character after a hole says which columns fill it.
_FIRST_TAG, _TAGS = 0x100000, 0xFFFE
TAG = re.compile("[\U00100000-\U0010fffd]")


class Cell(str):
    """A value of a Lookup that is known, as it is a constant or the code seeds its table."""

    sources: Value = NOTHING


@dataclass(eq=False)
class Row:
    """A row that a Lookup or a script gives."""

    relation: Relation
    #: Those that are known, by their folded names.
    cells: Mapping[str, object] = field(default_factory=dict)


@dataclass(eq=False)
class SomeOf:
    """A list of unknown length, each of whose items is one of these."""

    items: list[Any]


@dataclass(eq=False)
class OneOf:
    """A variable that branches leave with different values."""

    items: list[Any]


def _inside(value: Any) -> Iterator[Any]:
    waiting = [value]
    while waiting:
        yield (each := waiting.pop())
        if isinstance(each, SomeOf | OneOf):
            waiting += each.items
        elif isinstance(each, list | dict):
            waiting += each.values() if isinstance(each, dict) else each


def is_known(value: Any) -> bool:
    return not any(
        HOLE in each if isinstance(each, str) else isinstance(each, Row | SomeOf | OneOf)
        for each in _inside(value)
    )


def bounded(value: Any) -> Any:
    """A value may double at each step. One that has grown too large is not known."""
    inside = islice(_inside(value), MAX_EXPRESSION_VALUE + 1)
    size = sum(1 + (len(each) if isinstance(each, str) else 0) for each in inside)
    return value if size <= MAX_EXPRESSION_VALUE else HOLE


def plain(text: str) -> str:
    return TAG.sub("", text)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, bool | int | float):
        return "" if value is None else str(value)
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")) if is_known(value) else HOLE


def identity(value: Any) -> str:
    """Equal for two values that lead to the same flows."""

    def described(each: Any) -> object:
        if isinstance(each, Row):
            return [repr(each.relation), dict(each.cells)]
        return [type(each).__name__, each.items]

    return json.dumps(value, default=described)


class Holes:
    """Remembers the columns behind each hole, so that text carries them wherever it is pasted."""

    def __init__(self) -> None:
        self._values: list[Value] = []
        self._tags: dict[str, str] = {}

    def of(self, value: Value) -> str:
        key = repr(value[:3])
        if value.has_sources and key not in self._tags and len(self._values) < _TAGS:
            self._tags[key] = chr(_FIRST_TAG + len(self._values))
            self._values.append(Value(*value[:3]))
        return HOLE + self._tags.get(key, "")

    def sources(self, value: Any) -> Value:
        """All the columns that went into a value."""
        found = []
        for each in _inside(value):
            if isinstance(each, Cell):
                found.append(each.sources)
            elif isinstance(each, str):
                places = (ord(tag) - _FIRST_TAG for tag in TAG.findall(each))
                found += [self._values[at] for at in places if at < len(self._values)]
            elif isinstance(each, Row):
                rows = each.relation
                found.append(mixed([*rows.values, rows.unlisted]).with_rows(rows.rows))
        return mixed(found)

    def one_of(self, values: Iterable[Any]) -> Any:
        flat = (each for value in values for each in (value.items if isinstance(value, OneOf) else [value]))
        found = list({identity(each): each for each in flat}.values())
        if not 0 < len(found) <= MAX_SQL_TEXTS:
            return self.of(self.sources(found))
        return found[0] if len(found) == 1 else OneOf(found)
