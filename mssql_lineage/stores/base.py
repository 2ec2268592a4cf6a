"""What every store does. tests/stores/contract.py holds the rules as tests."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import NamedTuple, Self

from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Problem, Reading

#: When a feed that has only ever failed was loaded.
NEVER = datetime(1970, 1, 1, tzinfo=UTC)
#: Also in sql/procedures/Save_Lineage_Publication.sql.
PUBLICATION_DAYS = 90


class Feed(NamedTuple):
    name: str
    #: The file, folder or server that the feed was last loaded from.
    origin: str
    flows: int
    loaded: datetime
    problems: list[Problem]
    #: Why the latest try to load it failed, if it did.
    failure: str = ""
    #: With no usages of its own, a feed's objects and usages are those that its flows show.
    objects: int = 0
    usages: int = 0
    #: Since when the store has had its catalog. None for code that was last loaded in format 1.
    cataloged: datetime | None = NEVER


class Record(NamedTuple):
    """One feed's statement of a flow, and the time for which it held."""

    flow: Flow
    feed: str
    since: datetime
    until: datetime | None
    #: The row of a mapping that states it, as it is stored. `encoding.read_row` reads it.
    row: str = ""


class Selection(NamedTuple):
    """Which objects or usages are wanted. Each field that is given narrows it."""

    #: Names of tables, without their schemas.
    tables: Collection[str] | None = None
    #: Patterns for the table's and the column's part of the name. The column "" is a whole table.
    table: str = "*"
    column: str = "*"
    process: str = ""
    feed: str = ""
    #: Those that held at this time, and not now.
    at: datetime | None = None


EVERYTHING = Selection()


class Change(NamedTuple):
    """What a load did to its feed. A flow with a new transformation or note is removed and added."""

    flows: int
    added: int
    removed: int


class Writer(ABC):
    """Changes a store, inside one transaction."""

    @abstractmethod
    def replace(self, feed: str, origin: str, reading: Reading, now: datetime) -> Change:
        """Make the reading all that the feed says."""

    @abstractmethod
    def save_feed(self, feed: Feed, removed: bool = False) -> int:
        """Write a feed's name, origin, time, problems and failure. Gives the feed's number."""

    @abstractmethod
    def note_publication(self, time: datetime) -> None:
        """Say that a site showing the lineage of this time was published."""


class Store(ABC):
    """Arguments match in any spelling. Results have one spelling for each name, and no set order."""

    #: Where the store is, fit to print.
    location: str

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def writing(self) -> AbstractContextManager[Writer]:
        """A transaction that waits for other writers, and is undone by an exception."""

    @abstractmethod
    def feeds(self) -> list[Feed]:
        """Those that were not removed."""

    @abstractmethod
    def publications(self) -> list[datetime]:
        """When a site was published, oldest first. Those of the last `PUBLICATION_DAYS` are kept."""

    def last_publication(self) -> datetime | None:
        return max(self.publications(), default=None)

    @abstractmethod
    def is_empty(self) -> bool:
        """Whether there is no current flow, object or usage."""

    def revision(self) -> str:
        """Text that changes whenever the current flows do; empty if the store cannot tell."""
        return ""

    @abstractmethod
    def records(self, feed: str = "", process: str = "") -> Iterator[Record]:
        """The current flows: all, or those of one feed or process."""

    @abstractmethod
    def history(self, since: datetime) -> Iterator[Record]:
        """The flows that began or ended after a time."""

    @abstractmethod
    def touching(self, tables: Collection[Name], direction: Direction) -> Iterator[Record]:
        """The current flows out of (down) or into (up) these tables and their columns."""

    @abstractmethod
    def places(self, named: str = "") -> list[Name]:
        """The schemas that hold a current flow's table: all, or those with a part of one name."""

    @abstractmethod
    def tables(self, named: str = "") -> list[Name]:
        """The tables in current flows: all, or those of one name."""

    @abstractmethod
    def columns(self, named: str, table: str = "") -> list[Name]:
        """The columns of one name in current flows: in any table, or in tables of one name."""

    @abstractmethod
    def matching(self, table: str, column: str) -> list[Name]:
        """The tables in current flows that fit a pattern, and have a column that fits another."""

    @abstractmethod
    def objects(self, selection: Selection = EVERYTHING) -> Iterator[CatalogObject]:
        """As each feed states them."""

    @abstractmethod
    def usages(self, selection: Selection = EVERYTHING) -> Iterator[Usage]:
        """As each feed states them."""

    @abstractmethod
    def catalog_places(self, named: str) -> list[Name]:
        """As `places`, for those that hold a current object or a name that is used."""
