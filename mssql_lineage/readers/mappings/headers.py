"""Recognises the header row of a mapping, however it is spelled."""

import re
from collections.abc import Mapping, Sequence

from mssql_lineage.base.errors import BadInput
from mssql_lineage.readers.mappings.cells import HEADERS, NAME_HEADERS

#: The header must be among this many rows.
HEADER_ROWS = 50


def _simplify(header: str) -> str:
    words = re.sub(r"[\W_]+", "", header.casefold()).replace("system", "server")
    return words.removeprefix("lineage").removesuffix("name")


_KNOWN = {_simplify(header): header for header in HEADERS} | {
    "note": "lineage_notes",
    "ruletransformation": "lineage_transformation",
}
_NEAR = re.compile(r"(source|src|from|target|tgt|trgt|dest|destination|to)(tab|tbl|col|field|object)\w{0,4}")


def recognise(row: Sequence[str], own: Mapping[str, str]) -> list[str]:
    """Our header for each cell of a row, or "" for a cell that is none."""
    known = _KNOWN | {_simplify(theirs): _KNOWN[_simplify(ours)] for theirs, ours in own.items()}
    return [known.get(_simplify(cell), "") for cell in row]


def is_header(found: Sequence[str]) -> bool:
    return sum(header in NAME_HEADERS for header in found) >= 2


def is_near_header(row: Sequence[str]) -> bool:
    """Whether a row reads as a mapping's header in other words, such as `Src Table, Dest Table`."""
    words = [_simplify(cell) for cell in row if len(cell) < 40]
    return sum(bool(_NEAR.fullmatch(word)) for word in words) >= 2 or words.count("table") >= 2


def positions(found: Sequence[str], where: str) -> dict[str, int]:
    """Where each of our columns stands. Refuses a header that would be misread."""
    twice = [header for header in HEADERS if found.count(header) > 1]
    if twice:
        raise BadInput(f"{where}: more than one column means {', '.join(twice)}. Rename or remove one.")
    needed = ["source.table_name", "target.table_name"]
    # One side alone suggests a misspelt header, which would silently change every name.
    for pair in zip(NAME_HEADERS[:5], NAME_HEADERS[5:], strict=True):
        if pair[0].endswith(("schema_name", "column_name")) and set(pair) & set(found):
            needed += pair
    missing = [header for header in needed if header not in found]
    if missing:
        raise BadInput(f"{where}: the header has no {' and no '.join(missing)}.")
    return {header: position for position, header in enumerate(found) if header}
