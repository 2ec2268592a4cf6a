"""Tasks that follow flows: impact, origin and explain."""

import shutil
import sys
from collections.abc import Sequence

from invoke.context import Context

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import say, say_some
from mssql_lineage.base.errors import BadInput, one_of
from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import Direction
from mssql_lineage.model.names import Name
from mssql_lineage.questions.trace import Reached
from mssql_lineage.questions.tree import Branch, Tree
from mssql_lineage.tasks import verdicts
from mssql_lineage.tasks.support import command, whole_number
from mssql_lineage.writers import answers
from mssql_lineage.writers import tree as trees
from mssql_lineage.writers.native import branch_json, write_array

_TRACE = {
    "name": "A column or table, such as Staging.F0411.RPDIVJ; or a schema, database or system.",
    "depth": "Stop after this many steps.",
    "direct": "Follow only the flows in which a value surely moves: no join, filter or uncertain flow.",
    "format": "tree, table, csv or json. Default: tree on a terminal, else table.",
    "indirect": "In a tree, also follow joins, filters and conditions. The other formats always do.",
}


def _meant(lineage: Lineage, typed: str) -> Name:
    """Of several names that fit, only one may be in a flow."""
    with verdicts.minding_unread_code(lineage, typed):
        name = lineage.resolve(typed, flows_first=True)
    if others := [str(each) for each in lineage.names(typed) if each != name]:
        say(f"This is about {name}. '{typed}' also fits names that no flow has:")
        say_some([f"  {each}" for each in others])
    return name


def _unlisted_code(lineage: Lineage, name: Name, listed: Sequence[Reached | Branch]) -> list[Usage]:
    """Code that uses the name, or reads what it feeds, and that no flow of the answer stands for."""
    shown = {row.process for row in listed if isinstance(row, Branch)}
    shown |= {each.flow.process for row in listed if isinstance(row, Reached) for each in row.flows}
    usages = lineage.usages_of({name, *(row.name for row in listed if row.name)})
    return [
        each
        for each in usages
        if each.process not in shown and (name.holds(each.name) or each.use in ("read", "filter"))
    ]


def _print_tree(tree: Tree) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else trees.WIDTH
    print("\n".join(trees.lines(tree, min(max(width, 60), trees.WIDTH))))


def _end_origin(lineage: Lineage, name: Name, listed: Sequence[Reached | Branch], format: str) -> None:
    if not listed and name.table and lineage.objects(str(name.whole_table), kind="procedure"):
        say("It is of a procedure's result set. `explain` shows any columns that go into it.")
        return
    writers = [] if listed else [each for each in lineage.usages_of([name]) if each.use == "write"]
    if writers:
        verdicts.list_code(
            "This code writes it, with no value that is known to come from a column:", writers, name, format
        )
    verdicts.close(lineage, name, listed, bool(writers), "writes")


def _end_impact(lineage: Lineage, name: Name, listed: Sequence[Reached | Branch], format: str) -> None:
    if others := _unlisted_code(lineage, name, listed):
        heading = "Other code that uses it, or reads what it feeds:" if listed else "But this code uses it:"
        verdicts.list_code(heading, others, name, format, " --downstream")
    verdicts.close(lineage, name, listed, bool(others), "uses")


def _trace(
    lineage: Lineage, typed: str, direction: Direction, depth: str, direct: bool, indirect: bool, format: str
) -> None:
    format = one_of(
        format or ("tree" if sys.stdout.isatty() else "table"), ("tree", *answers.FORMATS), "format"
    )
    if direct and indirect:
        raise BadInput("Give --direct or --indirect, not both.")
    steps, name = whole_number(depth, "--depth"), _meant(lineage, typed)
    listed: Sequence[Reached | Branch]
    if format == "tree":
        tree = lineage.tree(name, direction, steps, indirect=indirect, uncertain=not direct)
        _print_tree(tree._replace(indirect=0) if direct else tree)
        listed, direct = tree.branches, direct or bool(tree.indirect)
    else:
        listed = rows = (lineage.impact if direction == "down" else lineage.origin)(
            name, steps, direct=direct
        )
        answers.print_reached(rows, format)
    sys.stdout.flush()
    if not listed:
        say(f"Nothing is known {direction}stream of {typed}{' by direct flows' if direct else ''}.")
    (_end_impact if direction == "down" else _end_origin)(lineage, name, listed, format)


@command(**_TRACE)
def impact(
    c: Context,
    name: str,
    depth: str = "",
    direct: bool = False,
    format: str = "",
    as_of: str = "",
    store: str = "",
    indirect: bool = False,
) -> None:
    """List everything downstream of a name: what breaks if it changes.

    Example: impact Finance.JDE.F0411.RPDIVJ
    """
    _trace(Lineage(store, as_of=as_of), name, "down", depth, direct, indirect, format)


@command(**_TRACE)
def origin(
    c: Context,
    name: str,
    depth: str = "",
    direct: bool = False,
    format: str = "",
    as_of: str = "",
    store: str = "",
    indirect: bool = False,
) -> None:
    """List everything upstream of a name: where it comes from.

    Example: origin "EDW.Dim Employee.Tenure"
    """
    _trace(Lineage(store, as_of=as_of), name, "up", depth, direct, indirect, format)


@command(
    name="A column, such as Fact.Sale.Profit; or a table, or a procedure for its result set.",
    depth=_TRACE["depth"],
    indirect="Also follow joins, filters and conditions.",
    format="tree or json.",
)
def explain(
    c: Context,
    name: str,
    depth: str = "",
    indirect: bool = False,
    format: str = "tree",
    as_of: str = "",
    store: str = "",
) -> None:
    """Show how a column is made, back to its first sources.

    Example: explain report.Margin.Margin
    """
    one_of(format, ("tree", "json"), "format")
    lineage = Lineage(store, as_of=as_of)
    with verdicts.minding_unread_code(lineage, name):
        tree = lineage.explain(name, whole_number(depth, "--depth"), indirect=indirect)
    if format == "json":
        write_array(map(branch_json, tree.branches), sys.stdout.buffer)
    else:
        _print_tree(tree)
    sys.stdout.flush()
    _end_origin(lineage, tree.name, tree.branches, format)
