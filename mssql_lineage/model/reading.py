"""All that a reader finds in one feed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name


class Problem(NamedTuple):
    """Something that a reader could not understand. `place` is a line, a cell or a path in the file."""

    file: str
    place: str
    cause: str
    #: The procedure, view or task that it is in.
    process: str = ""
    #: The names in the code that was not understood, folded. Any of them may be a table that it uses.
    mentions: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.file, self.place, self.process))) + f": {self.cause}"


class Covered(NamedTuple):
    """One statement or task that moves data, and how much of it was understood."""

    status: Literal["understood", "partly understood", "not understood"]
    #: Its main word, such as INSERT.
    statement: str
    process: str
    file: str
    line: int


@dataclass
class Reading:
    """All that a reader found in one feed."""

    flows: list[Flow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    #: Names as their definitions spell them. These spellings win over all others.
    declared: list[Name] = field(default_factory=list)
    #: Picks the feed's earlier flows that stay although this reading lacks them.
    keeps: Callable[[Flow], bool] | None = None
    #: For code, each statement that moves data.
    coverage: list[Covered] = field(default_factory=list)
    #: What the reader assumed or passed over, for the user to see. These are not stored.
    remarks: list[str] = field(default_factory=list)

    def include(self, other: "Reading") -> None:
        self.flows += other.flows
        self.problems += other.problems
        self.declared += other.declared
        self.coverage += other.coverage
        self.remarks += other.remarks
        first, second = self.keeps, other.keeps
        self.keeps = (lambda flow: first(flow) or second(flow)) if first and second else first or second
