"""How a statement went: what it moves, and what was not understood of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mssql_lineage.model.names import Name


class Place(NamedTuple):
    process: str
    file: str
    line: int


@dataclass
class Outcome:
    """How a statement went, over all the times that it was followed."""

    verb: str
    place: Place
    #: It puts data somewhere.
    moves_data: bool = False
    #: Some of where its data comes from was found.
    has_sources: bool = False
    faults: dict[str, None] = field(default_factory=dict)
    mentions: set[str] = field(default_factory=set)
    #: It could not be parsed, so it may have given flows before.
    parse_failed: bool = False
    #: It is all that its process does, as a report's query is.
    is_whole_process: bool = False
    #: It uses a #table that only a caller can have made.
    needs_caller: bool = False
    #: The faults that may hide a name. Only these matter in a statement that moves no data.
    unread: dict[str, None] = field(default_factory=dict)
    #: As in `Problem`.
    tables: set[Name] = field(default_factory=set)
    procedures: set[Name] = field(default_factory=set)
    columns: set[Name] = field(default_factory=set)
    missing_code: set[Name] = field(default_factory=set)

    @classmethod
    def unparsed(cls, place: Place, cause: object, mentions: set[str], verb: str = "BATCH") -> "Outcome":
        return cls(
            verb, place, moves_data=True, faults={str(cause): None}, mentions=mentions, parse_failed=True
        )

    def may_use(self, other: "Outcome") -> None:
        """It may use all that the other may."""
        self.mentions |= other.mentions
        self.tables |= other.tables
        self.procedures |= other.procedures
        self.columns |= other.columns
        self.missing_code |= other.missing_code

    def include(self, other: "Outcome") -> None:
        self.moves_data |= other.moves_data
        self.has_sources |= other.has_sources
        self.faults |= other.faults
        self.may_use(other)
        self.parse_failed |= other.parse_failed
        self.needs_caller |= other.needs_caller
