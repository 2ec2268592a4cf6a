"""Parsed JSON that knows its place, so that a value of the wrong type is refused by its path."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_JSON_NESTING, MAX_NAME
from mssql_lineage.model.reading import Problem

_TYPES = {
    dict: "an object",
    list: "an array",
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
}
_NOT_TEXT = re.compile("[\ud800-\udfff]")
_START = re.compile(r"[^\s\ufeff]")


class Node:
    """One value. A missing key or a null reads as an empty object, array or text."""

    __slots__ = ("_parent", "_step", "file", "value")

    def __init__(self, value: Any, file: str, step: str | int, parent: "Node | None" = None) -> None:
        self.value, self.file, self._step, self._parent = value, file, step, parent

    @property
    def place(self) -> str:
        if self._parent is None:
            return str(self._step)
        return self._parent.place + (f"[{self._step}]" if type(self._step) is int else f".{self._step!s:.80}")

    def problem(self, cause: str) -> Problem:
        return Problem(self.file, self.place.encode(errors="backslashreplace").decode(), cause)

    def fault(self, cause: str) -> BadInput:
        return BadInput(f"{self.problem(cause)}. Nothing was loaded.")

    def _as(self, wanted: type) -> Any:
        if type(self.value) is wanted:
            return self.value
        if self.value is None:
            return wanted()
        raise self.fault(f"expected {_TYPES[wanted]}, found {_TYPES[type(self.value)]}")

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Node":
        return Node(self._as(dict).get(key), self.file, key, self)

    def __iter__(self) -> Iterator["Node"]:
        return (Node(value, self.file, index, self) for index, value in enumerate(self._as(list)))

    def has(self, *keys: str) -> bool:
        """Whether this is an object with any of the keys."""
        return type(self.value) is dict and any(key in self.value for key in keys)

    def items(self) -> Iterator[tuple["Node", "Node"]]:
        for key, value in self._as(dict).items():
            yield Node(key, self.file, key, self), Node(value, self.file, key, self)

    def number(self) -> int:
        return int(self._as(int))

    def flag(self) -> bool:
        return bool(self._as(bool))

    def text(self) -> str:
        text: str = self._as(str)
        if not text.isascii() and _NOT_TEXT.search(text):
            raise self.fault("the text holds half of a Unicode surrogate pair")
        return text

    def required(self) -> str:
        if text := self.text().strip():
            return text
        raise self.fault("it is missing or empty")

    def checked(self, name: str) -> str:
        """A name that was taken from this value."""
        if len(name) > MAX_NAME:
            raise self.fault(f"'{name[:30]}...' is over the limit of {MAX_NAME:,} characters for a name")
        if "\0" in name:
            raise self.fault("the name holds a NUL character")
        return name

    def name(self, required: bool = False) -> str:
        return self.checked(self.required() if required else self.text().strip())

    def unpacked(self) -> "Node":
        """The value itself or, if it is text, the JSON in that text."""
        if type(self.value) is not str:
            return self
        values = [value for _, value in _values(self.value, f"{self.file}, {self.place}")]
        if len(values) > 1:
            raise self.fault("the text holds more than one JSON value")
        return Node(values[0] if values else None, self.file, self._step, self._parent)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        for key, value in pairs:
            if found[key] != value:
                raise ValueError(f"an object has two values for the key {key[:80]!r}")
    return found


def _too_deep(value: Any) -> bool:
    level: list[Any] = [[value]]
    for _ in range(MAX_JSON_NESTING + 1):
        level = [
            inner.values() if type(inner) is dict else inner
            for outer in level
            for inner in outer
            if type(inner) in (dict, list)
        ]
        if not level:
            return False
    return True


def _cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 3]
    if not after:
        return "the text ends too soon"
    if after.startswith(("//", "/*", "#")):
        return "comments are not allowed"
    if after == "```":
        return "remove the Markdown fence"
    if before.endswith(",") and after[0] in "]}":
        return "remove the comma before this bracket"
    return error.msg.removesuffix(" at").removesuffix(" starting")


def _values(text: str, label: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value of the text, with the line that it starts on."""
    decoder, line, counted, end = json.JSONDecoder(object_pairs_hook=_object), 1, 0, 0
    while found := _START.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, counted)
            if _too_deep(value):
                raise RecursionError
        except json.JSONDecodeError as error:
            cause = _cause(error)
            raise BadInput(
                f"{label}, line {error.lineno}, column {error.colno}: bad JSON: {cause}."
            ) from None
        except RecursionError:
            raise BadInput(
                f"{label}, line {line}: JSON is nested over the limit of {MAX_JSON_NESTING} levels."
            ) from None
        except ValueError as error:
            raise BadInput(f"{label}, from line {line}: bad JSON: {str(error).split(';')[0]}.") from None
        yield line, value


def parse(text: str, file: str) -> list[Node]:
    """The records of a JSON or JSON Lines file: its values, with arrays opened."""
    values = list(_values(text, file))
    if not values:
        raise BadInput(f"{file} is empty.")
    roots = [Node(value, file, f"line {line}, $" if len(values) > 1 else "$") for line, value in values]
    return [record for root in roots for record in (root if type(root.value) is list else [root])]
