"""Tasks that draw."""

from pathlib import Path

from invoke.context import Context

from mssql_lineage.api import Lineage
from mssql_lineage.console import printable, say
from mssql_lineage.errors import BadInput
from mssql_lineage.render.picture import LEVELS
from mssql_lineage.resources import resource
from mssql_lineage.tasks.feeding import report
from mssql_lineage.tasks.support import command, whole_number

_OUTPUT = "The folder to write to."


def _list(files: list[Path]) -> None:
    for file in files:
        print(printable(str(file)))


@command(
    all_levels="Draw all four levels.",
    level="system, database, table or column.",
    focus="Draw only what leads to and from this name.",
    direction="From the focus: up, down or both.",
    depth="Steps from the focus.",
    process="Draw only this process's flows.",
    indirect="Also draw indirect flows, dashed.",
    format="png, svg or json.",
    max_side="The longest side of a page, in pixels.",
    output=_OUTPUT,
)
def render(
    c: Context,
    all_levels: bool = False,
    level: str = "",
    focus: str = "",
    direction: str = "both",
    depth: str = "",
    process: str = "",
    indirect: bool = False,
    format: str = "png",
    max_side: str = "4000",
    output: str = "output",
    store: str = "",
) -> None:
    """Draw the lineage.

    Example: render --level column --focus Staging.F0411 --direction down
    """
    if all_levels == bool(level):
        raise BadInput(f"Give either --all-levels, or --level with one of: {', '.join(LEVELS)}.")
    lineage = Lineage(store)
    picture = lineage.picture(
        LEVELS if all_levels else (level.lower(),),
        focus=focus,
        direction=direction,
        depth=whole_number(depth, "--depth"),
        process=process,
        indirect=indirect,
        format=format,
        max_side=whole_number(max_side, "--max-side") or 0,
    )
    _list(lineage.render(picture, Path(output)))


@command(output=_OUTPUT)
def demo(c: Context, output: str = "output") -> None:
    """Load the bundled example into a store of its own, and draw it."""
    lineage = Lineage(Path(output) / "demo.db")
    report(lineage.load(resource("examples", "finance-hr.csv"), feed="finance-hr"), lineage.location)
    _list(lineage.render(lineage.picture(), Path(output)))
    say(f"Now try the task: impact Finance.JDE.F0411.RPDIVJ --store {lineage.location}")
