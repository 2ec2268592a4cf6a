"""What to draw: the options of `render`."""

from dataclasses import dataclass

from mssql_lineage.base.errors import BadInput, one_of
from mssql_lineage.model.names import Name

LEVELS = ("system", "database", "table", "column")
#: The others are drawn only when named. The drill-down picture mixes three levels.
LEVEL_CHOICES = (*LEVELS, "schema", "process", "drill")
DIRECTIONS = ("up", "down", "both")
FORMATS = ("png", "svg", "json", "pdf", "drawio", "mermaid")
#: The site's form of SVG, alone or with a PNG from the same layout.
SITE_SVG, SITE_SVG_AND_PNG = "site", "site+png"
ENGINES = ("auto", "server", "local")
#: Where the container mounts output/.
SERVER_FOLDER = "/var/opt/mssql/images"
#: Cairo refuses a side over 32,767 px.
MAX_SIDES = range(1000, 32_001)
_SPACES = str.maketrans("\t\r\n", "   ")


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
    #: Patterns of names or processes.
    exclude: tuple[str, ...] = ()
    all_lines: bool = False
    #: "slide", or empty for as many pages as it takes.
    fit: str = ""
    #: Each group's name and patterns, and the one that is the focus.
    groups: tuple[tuple[str, tuple[str, ...]], ...] = ()
    focus_group: str = ""
    #: What the legend calls the tagged data; and each name that has it, as "copy", "derived" or "may hold".
    tag: str = ""
    tagged: tuple[tuple[Name, str], ...] = ()
    #: Of a level that needs several pages, a local R draws only the first.
    front_only: bool = False

    def __post_init__(self) -> None:
        for level in self.levels:
            one_of(level, LEVEL_CHOICES, "level")
        one_of(self.direction, DIRECTIONS, "direction")
        if self.format not in ("svg+png", SITE_SVG, SITE_SVG_AND_PNG):
            one_of(self.format, FORMATS, "format")
        if self.depth is not None and self.depth < 1:
            raise BadInput("--depth must be 1 or more.")
        if self.max_side not in MAX_SIDES:
            raise BadInput(f"--max-side must be from {MAX_SIDES[0]} to {MAX_SIDES[-1]} pixels.")
        if self.fit:
            one_of(self.fit, ("slide",), "fit")
        if not all(pattern.strip() and pattern.isprintable() for pattern in self.exclude):
            raise BadInput("--exclude takes a name or process on one line, such as 'sys.*'.")
        if not (self.focus or self.focus_group) and (self.depth is not None or self.direction != "both"):
            raise BadInput("--depth and --direction need --focus.")

    def options(self) -> dict[str, str | int]:
        """The options of `render_lineage` in r/, but for `output_dir`."""
        focus = self.focus or Name("")
        return {
            "level": ",".join(self.levels),
            **{f"focus_{part}": text for part, text in focus._asdict().items()},
            "direction": self.direction,
            "depth": min(self.depth or 0, 2**31 - 1),
            "process": self.process,
            "indirect": int(self.indirect),
            "format": self.format,
            "max_side": self.max_side,
            "exclude": "\n".join(self.exclude),
            "all_lines": int(self.all_lines),
            "fit": self.fit,
            "groups": "\n".join("\t".join((name, *patterns)) for name, patterns in self.groups),
            "focus_group": self.focus_group,
            "tag": self.tag,
            "tagged": "\n".join(
                "\t".join(text.translate(_SPACES) for text in (state, str(name.whole_table), name.column))
                for name, state in self.tagged
            ),
        }
