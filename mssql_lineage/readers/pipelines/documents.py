"""Parses the JSON of a factory, with the line of each object, and finds its parts whatever their case."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mssql_lineage.base.errors import BadInput
from mssql_lineage.readers.bi.reports.documents import document

Json = dict[str, Any]

_BRACE = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|([{}\n])')
_COMMENT = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.S)


class Placed(Json):
    """An object that knows the line on which it starts."""

    line = 0


def _starts(text: str) -> Iterator[int]:
    """The first line of each object, in the order in which they end, as the parser makes them."""
    line, waiting = 1, list[int]()
    for sign in filter(None, _BRACE.findall(text)):
        if sign == "\n":
            line += 1
        elif sign == "{":
            waiting.append(line)
        else:
            yield waiting.pop()


def parse(text: str) -> Json:
    # It words each fault, and refuses what is nested too deeply.
    document(text, "")
    starts = _starts(text)

    def placed(pairs: list[tuple[str, Any]]) -> Placed:
        found = Placed(pairs)
        found.line = next(starts, 0)
        return found

    found, _ = json.JSONDecoder(object_pairs_hook=placed).raw_decode(text, text.index("{"))
    if re.search(r"\\u(?:[dD][89a-fA-F]|0000)", text):
        whole = json.dumps(found, ensure_ascii=False).replace("\\\\", "")
        if re.search("[\ud800-\udfff]|\\\\u0000", whole):
            raise BadInput("it holds a NUL character, or half of a Unicode surrogate pair.")
    result: Json = found
    return result


def without_comments(text: str) -> str:
    """An ARM template may have them. Every line keeps its number."""
    return _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def line_of(node: object) -> int:
    return node.line if isinstance(node, Placed) else 0


def get(node: Any, *keys: str) -> Any:
    """What lies under these keys, or None."""
    for key in keys:
        if not isinstance(node, dict):
            return None
        if key not in node:
            key = next((each for each in node if each.lower() == key.lower()), key)
        node = node.get(key)
    return node


def part(node: Any, *keys: str) -> Json:
    return found if isinstance(found := get(node, *keys), dict) else {}


def parts(node: Any, *keys: str) -> list[Json]:
    found = get(node, *keys)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def word(node: Any, *keys: str) -> str:
    """Text that is no expression, such as a name or a type."""
    return found.strip() if isinstance(found := get(node, *keys), str) else ""
