"""Names, flows and problems: what readers produce and stores keep."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["direct", "indirect"]
Direction = Literal["up", "down"]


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
        return Name._make(map(fold, self))

    def with_column(self, column: str) -> "Name":
        return Name(self[0], self[1], self[2], self[3], column)

    @property
    def whole_table(self) -> "Name":
        return self.with_column("")

    def holds(self, other: "Name") -> bool:
        """Whether the other name is this one or lies inside it. Both must be spelled alike."""
        parts = max(i for i, part in enumerate(self) if part) + 1
        return self[:parts] == other[:parts]


class Evidence(NamedTuple):
    """Where a flow was seen. It can change while the flow stays the same."""

    #: "code", "run" or "both"; empty for a flow that someone stated.
    seen: str = ""
    file: str = ""
    line: int = 0
    #: The rest describe the last run: its time in ISO form, and its statement without literals.
    last_run: str = ""
    statement_type: str = ""
    query_hash: str = ""
    text: str = ""
    #: The server's number for the session that ran it.
    session: str = ""

    def merged(self, other: "Evidence") -> "Evidence":
        seen = {self.seen, other.seen} - {""}
        place = self if self.file else other
        run = max(self, other, key=lambda each: each.last_run)
        return Evidence("both" if len(seen) > 1 else "".join(seen), place.file, place.line, *run[3:])


class Flow(NamedTuple):
    """A value moves from source to target (direct), or the source steers the target (indirect)."""

    source: Name
    target: Name
    process: str = ""
    kind: Kind = "direct"
    transformation: str = ""
    notes: str = ""
    evidence: Evidence = Evidence()

    def ends(self, direction: Direction) -> tuple[Name, Name]:
        """The near end and the far end, for a walk in that direction."""
        return (self.source, self.target) if direction == "down" else (self.target, self.source)

    @property
    def key(self) -> tuple[Name, Name, str, Kind]:
        """Equal for two statements of one flow."""
        return self.source.key, self.target.key, fold(self.process), self.kind


def combine(first: Flow, again: Flow) -> Flow:
    """One flow for two statements of it, with the transformations and notes of both."""

    def both(known: str, other: str) -> str:
        return known if f"\n{other}\n" in f"\n{known}\n" else "\n".join(filter(None, (known, other)))

    return first._replace(
        transformation=both(first.transformation, again.transformation),
        notes=both(first.notes, again.notes),
        evidence=first.evidence.merged(again.evidence),
    )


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
