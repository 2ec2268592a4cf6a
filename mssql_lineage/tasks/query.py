"""Tasks that answer from the store."""

import sys
from pathlib import Path

from invoke.context import Context

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import say, say_some
from mssql_lineage.base.errors import UnknownName, one_of
from mssql_lineage.model.flows import Direction
from mssql_lineage.questions.unread import Unread
from mssql_lineage.tasks.support import command, whole_number
from mssql_lineage.writers import answers

_FORMAT = "table, csv or json."
_TRACE = {
    "name": "A column or table, such as Staging.F0411.RPDIVJ; or a schema, database or system.",
    "depth": "Stop after this many steps.",
    "direct": "Follow only the flows in which a value moves, and no join or filter.",
    "format": _FORMAT,
}


def _warn(unread: list[Unread]) -> None:
    if unread:
        say("Warning: the answer may lack flows. Code that was not understood mentions its tables:")
    lines = [f"  {', '.join(each.tables)}: in {each.feed}, {each.problem}" for each in unread]
    say_some(lines, "`feeds` lists every problem.")


def _trace(lineage: Lineage, name: str, direction: Direction, depth: str, direct: bool, format: str) -> None:
    one_of(format, answers.FORMATS, "format")
    ask = lineage.impact if direction == "down" else lineage.origin
    try:
        rows = ask(name, whole_number(depth, "--depth"), direct=direct)
    except UnknownName:
        # Unread code may be all that uses it.
        _warn(lineage.unread(name))
        raise
    answers.print_reached(rows, format)
    sys.stdout.flush()
    if not rows:
        say(f"Nothing is known {direction}stream of {name}{' by direct flows' if direct else ''}.")
    _warn(lineage.unread(name, rows))


@command(**_TRACE)
def impact(
    c: Context,
    name: str,
    depth: str = "",
    direct: bool = False,
    format: str = "table",
    as_of: str = "",
    store: str = "",
) -> None:
    """List everything downstream of a name: what breaks if it changes.

    Example: impact Finance.JDE.F0411.RPDIVJ
    """
    _trace(Lineage(store, as_of=as_of), name, "down", depth, direct, format)


@command(**_TRACE)
def origin(
    c: Context,
    name: str,
    depth: str = "",
    direct: bool = False,
    format: str = "table",
    as_of: str = "",
    store: str = "",
) -> None:
    """List everything upstream of a name: where it comes from.

    Example: origin "EDW.Dim Employee.Tenure"
    """
    _trace(Lineage(store, as_of=as_of), name, "up", depth, direct, format)


@command(name="The process.", format=_FORMAT)
def process(c: Context, name: str, format: str = "table", as_of: str = "", store: str = "") -> None:
    """List the columns that a process reads and writes.

    Example: process "Load F0411"
    """
    found = Lineage(store, as_of=as_of).process(name)
    uses = [("reads", column) for column in found.reads] + [("writes", column) for column in found.writes]
    items = ({"process": found.name, "access": access, "name": used._asdict()} for access, used in uses)
    answers.print_answer(format, ("access", "name"), uses, items)


@command(format=_FORMAT)
def processes(c: Context, format: str = "table", as_of: str = "", store: str = "") -> None:
    """List the processes, each with its number of flows."""
    counts = Lineage(store, as_of=as_of).processes().items()
    items = ({"process": name, "flows": flows} for name, flows in counts)
    answers.print_answer(format, ("process", "flows"), counts, items)


@command(
    format="csv, xlsx, json, openlineage or purview. Default: by the output's ending, else csv.",
    output="The file to write. Default: standard output.",
)
def export(c: Context, format: str = "", output: str = "", as_of: str = "", store: str = "") -> None:
    """Write all current flows.

    Example: export --format json --output flows.json
    """
    Lineage(store, as_of=as_of).export(Path(output) if output else sys.stdout.buffer, format)


@command(
    feed="Fill it with this feed's flows.",
    format="xlsx or csv. Default: by the output's ending, else csv.",
    output="The file to write. Default: standard output.",
)
def template(c: Context, feed: str = "", format: str = "", output: str = "", store: str = "") -> None:
    """Write a mapping sheet to fill in: empty, or with a feed's last load.

    Example: template --output mappings.xlsx
    """
    Lineage(store).template(Path(output) if output else sys.stdout.buffer, format, feed=feed)
