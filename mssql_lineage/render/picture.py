"""What to draw: the options of `render`."""

from dataclasses import dataclass

from mssql_lineage.errors import BadInput
from mssql_lineage.model import Name

LEVELS = ("system", "database", "table", "column")
DIRECTIONS = ("up", "down", "both")
FORMATS = ("png", "svg", "json")
#: Cairo refuses a side over 32,767 px.
MAX_SIDES = range(1000, 32_001)


@dataclass(frozen=True)
class Picture:
    levels: tuple[str, ...] = LEVELS
    #: A system, database, schema, table or column, spelled as the store spells it.
    focus: Name | None = None
    direction: str = "both"
    #: Steps from the focus; None follows every flow to its end.
    depth: int | None = None
    process: str = ""
    indirect: bool = False
    format: str = "png"
    max_side: int = 4000

    def __post_init__(self) -> None:
        choices = [("level", level, LEVELS) for level in self.levels]
        choices += [("direction", self.direction, DIRECTIONS), ("format", self.format, FORMATS)]
        for what, given, allowed in choices:
            if given not in allowed:
                raise BadInput(f"Unknown {what} '{given}'. Choose from: {', '.join(allowed)}.")
        if self.depth is not None and self.depth < 1:
            raise BadInput("--depth must be 1 or more.")
        if self.max_side not in MAX_SIDES:
            raise BadInput(f"--max-side must be from {MAX_SIDES[0]} to {MAX_SIDES[-1]} pixels.")
        if self.focus is None and (self.depth is not None or self.direction != "both"):
            raise BadInput("--depth and --direction need --focus.")
