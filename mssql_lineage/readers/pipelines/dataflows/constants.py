"""Works out the functions that scripts use to build names and queries, and to match columns."""

import operator
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from mssql_lineage.tsql.syntax.words import HOLE

#: A longer text or list is taken as not known, so that one which doubles at each step stays small.
_LONGEST = 1_000_000


def as_text(constant: object) -> str:
    if isinstance(constant, bool):
        return str(constant).lower()
    return str(constant) if isinstance(constant, str | int | float) else HOLE


def is_known(constant: object) -> bool:
    if isinstance(constant, list):
        return all(map(is_known, constant))
    return constant is not None and not (isinstance(constant, str) and HOLE in constant)


def _like(text: str, pattern: str) -> bool:
    return fnmatchcase(text, re.sub(r"[*?[]", r"[\g<0>]", pattern).replace("%", "*").replace("_", "?"))


def _substring(text: str, start: int, length: int = _LONGEST) -> str:
    return text[max(start - 1, 0) :][:length]


def _replace(text: str, old: str, new: str = "") -> str | None:
    return text.replace(old, new) if text.count(old) * len(new) < _LONGEST else None


def _regex_replace(text: str, pattern: str, new: str) -> str:
    return re.sub(pattern, lambda found: re.sub(r"\$(\d)", lambda at: found[int(at[1])] or "", new), text)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "true": lambda: True,
    "false": lambda: False,
    **dict.fromkeys(("==", "===", "equals"), operator.eq),
    **dict.fromkeys(("!=", "<>", "notEquals"), operator.ne),
    **dict.fromkeys(("<=>", "equalsIgnoreCase"), lambda a, b: a.lower() == b.lower()),
    **dict.fromkeys(("<", "lesser"), operator.lt),
    **dict.fromkeys(("<=", "lesserOrEqual"), operator.le),
    **dict.fromkeys((">", "greater"), operator.gt),
    **dict.fromkeys((">=", "greaterOrEqual"), operator.ge),
    **dict.fromkeys(("!", "not"), operator.not_),
    **dict.fromkeys(("+", "add"), operator.add),
    **dict.fromkeys(("-", "minus"), lambda a, b=None: -a if b is None else a - b),
    **dict.fromkeys(("length", "size"), len),
    **dict.fromkeys(("rlike", "regexMatch"), lambda text, pattern: bool(re.search(pattern, text))),
    "isNull": lambda _: False,
    "toInteger": int,
    "lower": str.lower,
    "upper": str.upper,
    "initCap": lambda text: " ".join(word.capitalize() for word in text.split(" ")),
    "trim": str.strip,
    "ltrim": str.lstrip,
    "rtrim": str.rstrip,
    "left": lambda text, count: text[:count],
    "right": lambda text, count: text[max(len(text) - count, 0) :],
    "substring": _substring,
    "replace": _replace,
    "regexReplace": _regex_replace,
    "split": str.split,
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "instr": lambda text, part: text.find(part) + 1,
    "locate": lambda part, text, start=1: text.find(part, start - 1) + 1,
    "like": _like,
    "in": operator.contains,
}


def _partly_known(name: str, values: Sequence[object]) -> object:
    """The functions that give something although an argument is not known."""
    if name in ("&&", "and", "||", "or"):
        deciding = name in ("||", "or")
        if any(value is deciding for value in values):
            return deciding
        return not deciding if all(isinstance(value, bool) for value in values) else None
    if name == "concat" or (name in ("+", "add") and any(isinstance(value, str) for value in values)):
        return "".join(map(as_text, values))
    if name == "concatWS" and values:
        return as_text(values[0]).join(map(as_text, values[1:]))
    if name == "toString" and len(values) == 1:
        return as_text(values[0])
    return list(values) if name == "array" else None


def applied(name: str, values: Sequence[object]) -> object:
    """The result of a function or operator, or None if that is known only at run time."""
    result = _partly_known(name, values)
    if result is None and name in _FUNCTIONS and all(map(is_known, values)):
        try:
            result = _FUNCTIONS[name](*values)
        except (TypeError, ValueError, AttributeError, IndexError, OverflowError, re.error):
            # Data Factory converts between types more freely, and its patterns are Java's.
            return None
    return None if isinstance(result, str | list) and len(result) > _LONGEST else result
