"""A flow, and the evidence for it."""

from typing import Literal, NamedTuple

from mssql_lineage.model.names import Name, fold

Kind = Literal["direct", "indirect"]
#: Between the expressions that a value goes through in turn.
STEP = " → "
#: The notes of a flow from a temporal table to its history table.
VERSIONING = "System versioning"
Direction = Literal["up", "down"]


class Evidence(NamedTuple):
    """Where a flow was seen. It can change while the flow stays the same."""

    #: "code", "run" or "both"; empty for a flow that someone stated.
    seen: str = ""
    file: str = ""
    line: int = 0
    #: These five describe the last run: its time in ISO form, and its statement without literals.
    last_run: str = ""
    statement_type: str = ""
    query_hash: str = ""
    text: str = ""
    #: The server's number for the session that ran it.
    session: str = ""
    #: The called procedure or function that reads the source, and where it does.
    via_process: str = ""
    via_file: str = ""
    via_line: int = 0
    #: The code allows this flow and others in its place, and nothing tells which is meant.
    uncertain: bool = False

    def merged(self, other: "Evidence") -> "Evidence":
        seen = {self.seen, other.seen} - {""}
        place = self if self.file else other
        run = max(self, other, key=lambda each: each.last_run)
        return run._replace(
            seen="both" if len(seen) > 1 else "".join(seen),
            file=place.file,
            line=place.line,
            via_process=place.via_process,
            via_file=place.via_file,
            via_line=place.via_line,
            uncertain=self.uncertain and other.uncertain,
        )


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
    def surely_moves(self) -> bool:
        """Whether it is direct, and not uncertain."""
        return self.kind == "direct" and not self.evidence.uncertain

    @property
    def key(self) -> tuple[Name, Name, str, Kind]:
        """Equal for two statements of one flow."""
        return self.source.key, self.target.key, fold(self.process), self.kind


def combine(first: Flow, again: Flow) -> Flow:
    """One flow for two statements of it, with the transformations and notes of both."""
    if first.evidence.uncertain != again.evidence.uncertain:
        # What is certain says all. The names keep their first spelling.
        return Flow(*first[:4], *again[4:]) if first.evidence.uncertain else first

    def both(known: str, other: str) -> str:
        return known if f"\n{other}\n" in f"\n{known}\n" else "\n".join(filter(None, (known, other)))

    return first._replace(
        transformation=both(first.transformation, again.transformation),
        notes=both(first.notes, again.notes),
        evidence=first.evidence.merged(again.evidence),
    )
