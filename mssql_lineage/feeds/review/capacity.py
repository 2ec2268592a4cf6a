"""What one of SQL Server's data types loses of another's values."""

import math
import re
from typing import NamedTuple


class Capacity(NamedTuple):
    family: str
    #: The length of text or bytes, the greatest number, or the span of years.
    size: float
    #: Digits after the point, digits of a time, or 1 for text that holds any character.
    detail: float = 0


_TEXTS = {"char": 0, "varchar": 0, "nchar": 1, "nvarchar": 1}
_SYNONYMS = {"integer": "int", "dec": "decimal", "numeric": "decimal", "character": "char"}
_FIXED = {
    "text": Capacity("text", math.inf),
    "ntext": Capacity("text", math.inf, 1),
    "sysname": Capacity("text", 128, 1),
    "image": Capacity("bytes", math.inf),
    "bit": Capacity("number", 1),
    "tinyint": Capacity("number", 255),
    "smallint": Capacity("number", 2**15 - 1),
    "int": Capacity("number", 2**31 - 1),
    "bigint": Capacity("number", 2**63 - 1),
    "smallmoney": Capacity("number", 214_748, 4),
    "money": Capacity("number", 922_337_203_685_477, 4),
    "real": Capacity("number", 3.4e38, 39),
    "float": Capacity("number", 1.79e308, 40),
    "date": Capacity("date", 9999, -2),
    "smalldatetime": Capacity("date", 180, -1),
    "datetime": Capacity("date", 8247, 2.5),
}


def capacity(data_type: str) -> Capacity | None:
    """None for a type that is not compared, such as xml or an alias."""
    found = re.fullmatch(r"(\w+)(?:\((max|\d{1,4})(?:,(\d{1,2}))?\))?", data_type.lower().replace(" ", ""))
    if not found:
        return None
    name, size = _SYNONYMS.get(found[1], found[1]), math.inf if found[2] == "max" else int(found[2] or -1)
    if name in _TEXTS:
        return Capacity("text", abs(size), _TEXTS[name])
    if name in ("binary", "varbinary"):
        return Capacity("bytes", abs(size))
    if name == "decimal":
        scale = int(found[3] or 0)
        return Capacity("number", 10 ** (int(min(size, 38) if size > 0 else 18) - scale) - 1, scale)
    if name in ("datetime2", "datetimeoffset", "time"):
        return Capacity("time" if name == "time" else "date", 9999, size if size >= 0 else 7)
    return _FIXED.get("real" if name == "float" and 0 < size < 25 else name)


def loss(source: str, target: str) -> str:
    """What may happen to a value on its way, or nothing."""
    given, taken = capacity(source), capacity(target)
    if not (given and taken):
        return ""
    if given.family == "number" and taken.family == "text":
        digits = len(str(int(given.size))) + (given.detail and given.detail + 1)
        return "overflow" if digits > taken.size and given.detail < 39 else ""
    if given.family != taken.family:
        return "fail to convert" if given.family == "text" else ""
    is_string = given.family in ("text", "bytes")
    if given.size > taken.size:
        return "be truncated" if is_string else "overflow"
    if given.detail > taken.detail:
        return "lose characters" if is_string else "lose precision"
    return ""
