"""The functions whose result follows from their arguments. Any other, such as `utcNow`, gives a hole."""

import base64
import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote, urljoin

from mssql_lineage.base.limits import MAX_EXPRESSION_VALUE
from mssql_lineage.readers.pipelines.values import Cell, as_text, identity, is_known
from mssql_lineage.tsql.syntax.words import HOLE

#: What a function raises for arguments that it does not take.
FAILURES = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
_MOST_IN_RANGE = 100_000


def _concat(*values: Any) -> Any:
    if values and all(isinstance(each, list) for each in values):
        return [item for each in values for item in each]
    return "".join(map(as_text, values))


def _join(items: list[Any], joint: str) -> str:
    if not isinstance(items, list) or len(items) * len(joint) > MAX_EXPRESSION_VALUE:
        raise ValueError
    return joint.join(map(as_text, items))


def _replace(text: str, old: str, new: str) -> str:
    if not old or HOLE in old or text.count(old) * len(new) > MAX_EXPRESSION_VALUE:
        raise ValueError
    return text.replace(old, new)


def _alike(*values: Any) -> tuple[Any, ...]:
    """A cell is kept as text, whatever its column's type, so it can be compared only with text."""
    if any(isinstance(each, Cell) for each in values) and not all(isinstance(each, str) for each in values):
        raise TypeError
    return values


def _equals(*values: Any) -> bool:
    first, second = _alike(*values)
    return bool(first == second)


def _order(first: Any, second: Any) -> int:
    _alike(first, second)
    return int(first > second) - int(first < second)


def _contains(whole: Any, item: Any) -> bool:
    if isinstance(whole, list):
        return any(_equals(each, item) for each in whole)
    return item.lower() in map(str.lower, whole) if isinstance(whole, dict) else item in whole


def _union(*values: Any) -> Any:
    if all(isinstance(each, dict) for each in values):
        return {key: item for each in values for key, item in each.items()}
    if not all(isinstance(each, list) for each in values):
        raise TypeError
    return list({identity(item): item for each in values for item in each}.values())


def _intersection(first: list[Any], *others: list[Any]) -> list[Any]:
    kept = [set(map(identity, each)) for each in others]
    return [item for item in _union(first) if all(identity(item) in each for each in kept)]


def _split(text: str, joints: str | list[str]) -> list[str]:
    return re.split("|".join(map(re.escape, joints if isinstance(joints, list) else [joints])), text)


def _bool(value: Any) -> bool:
    return {"true": True, "false": False, "1": True, "0": False}[as_text(value).lower()]


def _number(value: Any) -> Any:
    if not isinstance(value, int | float) or abs(value) > 2**63:
        raise TypeError
    return value


def _div(first: Any, second: Any) -> Any:
    return int(first / second) if isinstance(first, int) and isinstance(second, int) else first / second


def _format(text: str, *values: Any) -> str:
    return re.sub(r"\{(\d+)\}", lambda found: as_text(values[int(found[1])]), text)


def _from_base64(text: str) -> str:
    return base64.b64decode(text).decode()


#: These keep what is known of text or a list that has holes.
_PARTIAL: dict[str, Callable[..., Any]] = {
    "concat": _concat,
    "format": _format,
    "join": _join,
    "replace": _replace,
    "tolower": str.lower,
    "toupper": str.upper,
    "trim": str.strip,
    "createarray": lambda *values: list(values),
    "union": _union,
}
_EXACT: dict[str, Callable[..., Any]] = {
    "string": as_text,
    "json": lambda text: json.loads(text) if isinstance(text, str) else text,
    "array": lambda value: value if isinstance(value, list) else [value],
    "int": int,
    "float": float,
    "bool": _bool,
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "base64tostring": _from_base64,
    "decodebase64": _from_base64,
    "uricomponent": lambda text: quote(text, safe=""),
    "encodeuricomponent": lambda text: quote(text, safe=""),
    "uricomponenttostring": unquote,
    "decodeuricomponent": unquote,
    "uri": urljoin,
    "split": _split,
    "substring": lambda text, start, size=None: text[start:][:size],
    "startswith": lambda text, start: text.lower().startswith(start.lower()),
    "endswith": lambda text, end: text.lower().endswith(end.lower()),
    "indexof": lambda text, other: text.lower().find(other.lower()),
    "lastindexof": lambda text, other: text.lower().rfind(other.lower()),
    "contains": _contains,
    "empty": lambda value: value is None or len(value) == 0,
    "length": len,
    "first": lambda items: items[0],
    "last": lambda items: items[-1],
    "skip": lambda items, size: items[size:],
    "take": lambda items, size: items[:size],
    "intersection": _intersection,
    "range": lambda start, size: list(range(start, start + size)) if size <= _MOST_IN_RANGE else HOLE,
    "equals": _equals,
    "greater": lambda first, second: _order(first, second) > 0,
    "greaterorequals": lambda first, second: _order(first, second) >= 0,
    "less": lambda first, second: _order(first, second) < 0,
    "lessorequals": lambda first, second: _order(first, second) <= 0,
    "not": lambda value: not _bool(value),
    "and": lambda *values: all(map(_bool, values)),
    "or": lambda *values: any(map(_bool, values)),
    "add": lambda first, second: _number(first) + _number(second),
    "sub": lambda first, second: _number(first) - _number(second),
    "mul": lambda first, second: _number(first) * _number(second),
    "div": _div,
    "mod": lambda first, second: first - second * _div(_number(first), _number(second)),
    "min": min,
    "max": max,
}


def applied(function: str, arguments: list[Any]) -> Any:
    """Raises one of `FAILURES` if the result cannot be worked out."""
    if function in _PARTIAL:
        return _PARTIAL[function](*arguments)
    if function == "string" and isinstance(arguments[0], str):
        return arguments[0]
    if function in ("and", "or") and any(each is (function == "or") for each in arguments):
        return function == "or"
    if not is_known(arguments):
        raise ValueError
    return _EXACT[function](*arguments)
