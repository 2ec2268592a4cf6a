"""The mapping sheet's columns, and how text goes into a cell and comes back unchanged."""

import re

PARTS = ("server", "database", "schema", "table", "column")
NAME_HEADERS = tuple(f"{side}.{part}_name" for side in ("source", "target") for part in PARTS)
HEADERS = (*NAME_HEADERS, "process", "kind", "lineage_transformation", "lineage_notes")

#: As a column: the whole table.
EVERY_COLUMN = "*"
#: As SSMS writes an empty cell.
NULL = "NULL"

_BRACKETED = re.compile(r"\[((?:[^\]]|\]\])*)\]")
_GUARDED = re.compile(r"'*([=+\-@\t\r]|NULL\Z)")


def guard(text: str) -> str:
    """Put an apostrophe before CSV text that a spreadsheet would run as a formula, or we would drop."""
    return "'" + text if _GUARDED.match(text) else text


def read_text(cell: str) -> str:
    text = cell.strip()
    if text == NULL:
        return ""
    return text[1:].strip() if text.startswith("'") and _GUARDED.match(text) else text


def write_name(part: str) -> str:
    """Bracket a part of a name that would otherwise read back as something else."""
    plain = part not in (NULL, EVERY_COLUMN) and not _BRACKETED.fullmatch(part)
    return part if plain else "[" + part.replace("]", "]]") + "]"


def read_name(cell: str) -> str:
    # A non-breaking space looks like a space, and gets into names pasted from web pages and mail.
    text = read_text(cell.replace("\xa0", " ").strip("\u200b\ufeff"))
    bracketed = _BRACKETED.fullmatch(text)
    return bracketed[1].replace("]]", "]").strip() if bracketed else text
