"""A model's objects in the shape of TMSL, the JSON of a .bim, into which each saved form is first put."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_NAME
from mssql_lineage.readers.bi.tabular.model import Place

_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]++|\\.)*+"|(\{\s*)|(\})')
_NOT_TEXT = re.compile("[\ud800-\udfff\0]")


class Element:
    """Keys ignore case. One that is missing reads as empty."""

    def __init__(self, values: dict[str, Any], place: Place) -> None:
        self._values = {key.lower(): value for key, value in values.items()}
        self.place = place

    def __bool__(self) -> bool:
        return bool(self._values)

    def __setitem__(self, key: str, value: object) -> None:
        self._values[key.lower()] = value

    def append(self, key: str, child: "Element") -> None:
        if self._values.get(key.lower()) is None:
            self[key] = []
        self._get(key, list, "a list").append(child)

    def fault(self, cause: str) -> BadInput:
        return BadInput(f"{cause}, at line {self.place.line}." if self.place.line else f"{cause}.")

    def _get(self, key: str, wanted: Any, called: str) -> Any:
        value = self._values.get(key.lower())
        if value is not None and not isinstance(value, wanted):
            raise self.fault(f"its `{key}` should be {called}")
        return value

    def text(self, key: str) -> str:
        """JSON gives a long text as a list of lines."""
        value = self._get(key, str | list, "text") or ""
        if isinstance(value, list):
            if not all(isinstance(line, str) for line in value):
                raise self.fault(f"its `{key}` should be text")
            value = "\n".join(value)
        return _NOT_TEXT.sub("\ufffd", value).replace("\r\n", "\n").strip()

    def flag(self, key: str, default: bool = False) -> bool:
        value = self._get(key, bool | str, "true or false")
        return default if value is None else str(value).lower() == "true"

    @property
    def name(self) -> str:
        if len(name := self.text("name")) > MAX_NAME:
            raise self.fault(f"'{name[:30]}...' is over the limit of {MAX_NAME:,} characters for a name")
        return name

    def child(self, key: str) -> "Element":
        found: Element | None = self._get(key, Element, "an object")
        return Element({}, self.place) if found is None else found

    def children(self, key: str) -> list["Element"]:
        found: list[Element] = self._get(key, list, "a list") or []
        if not all(isinstance(each, Element) for each in found):
            raise self.fault(f"its `{key}` should be a list of objects")
        return found


def _lines_of_objects(text: str) -> Iterator[int]:
    """The line of each object's first key, in the order in which the objects end."""
    line, counted, opened = 1, 0, list[int]()
    for found in _STRING_OR_BRACE.finditer(text):
        if found[1]:
            line, counted = line + text.count("\n", counted, found.end()), found.end()
            opened.append(line)
        elif found[2]:
            yield opened.pop()


def of_json(text: str, file: str, *, has_lines: bool = True) -> Element:
    lines = _lines_of_objects(text)

    def element(values: dict[str, Any]) -> Element:
        return Element(values, Place(file, next(lines) if has_lines else 0))

    try:
        root = json.loads(text, object_hook=element, strict=False)
    except json.JSONDecodeError as error:
        raise BadInput(f"its JSON is damaged or cut short, at line {error.lineno}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise BadInput("its JSON is nested too deeply, or has too long a number.") from None
    if not isinstance(root, Element):
        raise BadInput("it holds JSON, but no tabular model.")
    return root


def model_in(root: Element) -> Element:
    """That of a database, or of a script that deploys one."""
    databases = (root, *(root.child(verb).child("database") for verb in ("createOrReplace", "create")))
    if not (model := next(filter(None, (each.child("model") for each in databases)), None)):
        raise BadInput("it holds JSON, but no tabular model.")
    return model
