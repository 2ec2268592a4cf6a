"""T-SQL's operators and functions on single values. A hole stands for a value that is not known."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import Any

from mssql_lineage.model.patterns import split
from mssql_lineage.tsql.state import strings
from mssql_lineage.tsql.state.rows import Cell
from mssql_lineage.tsql.state.run_time_names import is_suffixed
from mssql_lineage.tsql.state.texts import Text
from mssql_lineage.tsql.syntax.words import HOLE

INTEGERS = frozenset("INT INTEGER BIGINT SMALLINT TINYINT BIT".split())
_STRINGS = frozenset("VARCHAR NVARCHAR CHAR NCHAR SYSNAME TEXT NTEXT".split())
_ORDERS = {"=": (0,), "<>": (-1, 1), "!=": (-1, 1), "<": (-1,), ">": (1,), "<=": (-1, 0), ">=": (0, 1)}
_SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_NUMBER = re.compile(r"-?\d{1,18}")


def is_hole(cell: Cell) -> bool:
    return isinstance(cell, str) and HOLE in cell


def sort_key(cell: Cell) -> tuple[int, Any]:
    """The usual collations ignore case and trailing spaces."""
    return (
        (0, 0) if cell is None else (2, cell.rstrip(" ").casefold()) if isinstance(cell, str) else (1, cell)
    )


def cast(cell: Cell, to: str) -> Cell:
    if cell is None or to in _STRINGS:
        return cell if cell is None else str(cell)
    text = {"true": "1", "false": "0"}.get(str(cell).lower(), str(cell))
    return int(text) if to in INTEGERS and _NUMBER.fullmatch(text) else HOLE


def compare(sign: str, left: Cell, right: Cell) -> Cell:
    if left is None or right is None:
        return None
    if isinstance(left, int) != isinstance(right, int):
        left, right = cast(left, "INT"), cast(right, "INT")
    if (is_hole(left) or is_hole(right)) and not (left == right and is_suffixed(str(left))):
        return HOLE
    first, second = sort_key(left), sort_key(right)
    return (first > second) - (first < second) in _ORDERS[sign]


def negated(cell: Cell) -> Cell:
    return not cell if isinstance(cell, bool) else cell


def connected(cells: Iterable[Cell], *, decisive: bool) -> Cell:
    """OR if True decides it, and AND if False does."""
    result: Cell = not decisive
    for cell in cells:
        if cell is decisive:
            return cell
        if not isinstance(cell, bool) and result != HOLE:
            result = cell
    return result


def arithmetic(sign: str, left: Cell, right: Cell) -> Cell:
    if left is None or right is None:
        return None
    if isinstance(left, str) and isinstance(right, str):
        return strings.glued(left, right) if sign == "+" else HOLE
    first, second = cast(left, "INT"), cast(right, "INT")
    if not (isinstance(first, int) and isinstance(second, int)):
        return HOLE
    if sign in _SIGNS:
        return cast(_SIGNS[sign](first, second), "INT")
    return divmod(first, second)[sign == "%"] if first >= 0 and second > 0 else HOLE


def _like(text: str, pattern: str, escape: str = "") -> Cell:
    if pattern.count("%") > 6:
        return HOLE

    def piece(found: re.Match[str]) -> str:
        if escape and found[0][0] == escape:
            return re.escape(found[0][1:])
        if found[0][0] == "[" and found[0][1:]:
            return "[" + found[0][1:-1].replace("\\", "\\\\").replace("[", "\\[") + "]"
        return {"%": ".*", "_": "."}.get(found[0], re.escape(found[0]))

    pieces = (f"{re.escape(escape)}.|" if escape else "") + r"\[[^\]]+\]|."
    try:
        return bool(re.fullmatch(re.sub(pieces, piece, pattern, flags=re.S), str(text), re.I | re.S))
    except re.error:
        return HOLE


def _name_part(name: str, at: int) -> Cell:
    parts = split(name)
    return (parts[-at] or None) if 0 < at <= len(parts) else None


def _stuff(text: str, at: int, size: int, new: str) -> Cell:
    return text[: at - 1] + new + text[at - 1 + size :] if 0 < at <= len(text) else None


#: These need all of their arguments.
_EXACT: dict[str, Callable[..., Cell]] = {
    "LEN": lambda text: len(str(text).rstrip(" ")),
    "LEFT": lambda text, size: text[:size] if size >= 0 else HOLE,
    "RIGHT": lambda text, size: text[max(len(text) - size, 0) :] if size >= 0 else HOLE,
    "SUBSTRING": lambda text, at, size: text[max(at - 1, 0) : max(at - 1 + size, 0)] if size >= 0 else HOLE,
    "CHARINDEX": lambda part, text, at=1: text.lower().find(part.lower(), max(at - 1, 0)) + 1,
    "REVERSE": lambda text: text[::-1],
    "STUFF": _stuff,
    "LIKE": _like,
    "PARSENAME": _name_part,
    "NULLIF": lambda first, second: None if compare("=", first, second) is True else first,
}


def call(function: str, arguments: list[Cell], database: str) -> Cell:
    if function in ("ISNULL", "COALESCE"):
        return next((each for each in arguments if each is not None), None)
    if function == "LIKE" and is_suffixed(name := str(arguments[0])) and arguments[1] == f"{name}%":
        return True
    if function in _EXACT:
        if any(map(is_hole, arguments)):
            return HOLE
        return None if None in arguments else _EXACT[function](*arguments)
    texts = [() if each is None else (Text(str(each)),) for each in arguments]
    result = strings.of_function(function, texts, database)
    return result[0].text if result else None
