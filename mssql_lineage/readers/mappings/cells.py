"""The mapping sheet's columns, and how text goes into a cell and comes back unchanged."""

import re
from datetime import date, time, timedelta
from decimal import Decimal

from mssql_lineage.model.names import fold

PARTS = ("server", "database", "schema", "table", "column")
NAME_HEADERS = tuple(f"{side}.{part}_name" for side in ("source", "target") for part in PARTS)
HEADERS = (*NAME_HEADERS, "process", "kind", "lineage_transformation", "lineage_notes")

#: As a column: the whole table.
EVERY_COLUMN = "*"
#: As a source table: the row lists a column that has no source, and is no flow.
NO_SOURCE = "(no source)"
#: The sheet that lists the others, in a source-to-target workbook.
CONTENTS_HEADERS = ("Sheet", "Table", "Columns", "With No Source", "Description")
#: As SSMS writes an empty cell.
NULL = "NULL"
#: These start a cell that held no text. Unicode keeps both characters for a program's own use.
#: After the first comes why the cell cannot be read; after the second, a value that is fit for a note only.
UNREADABLE, NOT_A_NAME = "\ufdd0", "\ufdd1"

_BRACKETED = re.compile(r"\[((?:[^\]]|\]\])*)\]")
_PART = r"(\[(?:[^\]]|\]\])*\]|[^.\[\]]+)"
_TWO_PARTS = re.compile(rf"{_PART}\.{_PART}")
_GUARDED = re.compile(r"'*([=+\-@\t\r]|NULL\Z)")


def from_value(value: object) -> str:
    """The cell for a value from a workbook or a query."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and not abs(value) < 1e15:
        # Only 15 digits of what was typed are left.
        return f"{NOT_A_NAME}{value}"
    if isinstance(value, float):
        return f"{Decimal(f'{value:.15g}'):f}"
    if isinstance(value, date | time | timedelta):
        return f"{NOT_A_NAME}{value}"
    if isinstance(value, bytes):
        return f"{UNREADABLE}a cell holds binary data; cast it to text"
    return str(value)


def guard(text: str) -> str:
    """Put an apostrophe before CSV text that a spreadsheet would run as a formula, or we would drop."""
    return "'" + text if _GUARDED.match(text) else text


def read_text(cell: str) -> str:
    text = cell.strip()
    if text == NULL:
        return ""
    return text[1:].strip() if text.startswith("'") and _GUARDED.match(text) else text


def with_schema(cell: str, schema: str = "") -> tuple[str, str] | None:
    """A table's cell as schema and table, where brackets, `dbo` or its own schema show that it has both."""
    found = _TWO_PARTS.fullmatch(cell.strip())
    if not found:
        return None
    first, second = map(read_name, found.groups())
    sure = fold(first) == fold(schema or "dbo") or (not schema and "[" in cell)
    return (schema or first, second) if sure else None


def write_name(part: str, schema: str = "") -> str:
    """Bracket a part of a name that would otherwise read back as something else."""
    plain = part not in (NULL, EVERY_COLUMN, NO_SOURCE) and not (
        _BRACKETED.fullmatch(part) or with_schema(part, schema)
    )
    return part if plain else "[" + part.replace("]", "]]") + "]"


def read_name(cell: str) -> str:
    # A non-breaking space looks like a space, and gets into names pasted from web pages and mail.
    text = read_text(cell.replace("\xa0", " ").strip("\u200b\ufeff"))
    bracketed = _BRACKETED.fullmatch(text)
    return bracketed[1].replace("]]", "]").strip() if bracketed else text
