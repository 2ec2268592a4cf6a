"""Names, and what makes two spellings one name."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """What identifies a name: its text without case, outer spaces or Unicode normal form."""
    return unicodedata.normalize(
        "NFC", unicodedata.normalize("NFD", text.strip().replace("\xa0", " ")).casefold()
    )


def quote(part: str) -> str:
    """One part of a dotted name, in brackets where it would not read back without them."""
    return "[" + part.replace("]", "]]") + "]" if "." in part or part.startswith("[") else part


class Name(NamedTuple):
    """A column, or with later parts left empty a whole table, schema, database or system."""

    system: str
    database: str = ""
    schema: str = ""
    table: str = ""
    column: str = ""

    def __str__(self) -> str:
        return ".".join(quote(part) for part in self if part)

    @property
    def key(self) -> "Name":
        """Equal for two spellings of one name."""
        return _key(self)

    def with_column(self, column: str) -> "Name":
        # A load or a site makes millions, and this is twice as quick as the constructor.
        return tuple.__new__(Name, (*self[:4], column))

    @property
    def whole_table(self) -> "Name":
        return self.with_column("")

    def holds(self, other: "Name") -> bool:
        """Whether the other name is this one or lies inside it. Both must be spelled alike."""
        parts = max(i for i, part in enumerate(self) if part) + 1
        return self[:parts] == other[:parts]


@lru_cache(maxsize=1 << 14)
def _key(name: Name) -> Name:
    return Name._make(map(fold, name))
