"""Tasks that answer from the catalog: what exists, and where it is used."""

import sys

from invoke.context import Context

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import say, say_some
from mssql_lineage.base.errors import one_of
from mssql_lineage.model.catalog import KINDS
from mssql_lineage.tasks import verdicts
from mssql_lineage.tasks.support import command
from mssql_lineage.writers import answers
from mssql_lineage.writers.catalog import print_objects, print_usages

_FORMAT = "table, csv or json."


@command(
    "pattern",
    pattern="A name or its last parts, with * and ?, such as 'Sales.*' or '*Email*'. Default: all.",
    kind=f"Only one of: {', '.join(KINDS)}.",
    tag="Only those with this tag, or with one that fits this pattern.",
    format=_FORMAT,
)
def objects(
    c: Context,
    pattern: str = "",
    kind: str = "",
    tag: str = "",
    format: str = "table",
    as_of: str = "",
    store: str = "",
) -> None:
    """List what exists, with or without flows.

    Example: objects '*Email*' --kind column
    """
    one_of(format, answers.FORMATS, "format")
    lineage = Lineage(store, as_of=as_of)
    found = lineage.objects(pattern, kind=kind, tag=tag)
    print_objects(found, format)
    sys.stdout.flush()
    if not found:
        say("Nothing loaded defines such an object. `usages` also finds a name that is used but not defined.")
        say_some([f"  {gap}" for gap in lineage.gaps()])


@command(
    name="A column, table or procedure, such as Sales.Customers.CustomerName; or a schema or database.",
    downstream="Also those of all that it feeds.",
    format=_FORMAT,
)
def usages(
    c: Context, name: str, downstream: bool = False, format: str = "table", as_of: str = "", store: str = ""
) -> None:
    """List every place that names something, or anything inside it, whether or not data moves.

    Example: usages dbo.Receipt.SoldAt
    """
    one_of(format, answers.FORMATS, "format")
    lineage = Lineage(store, as_of=as_of)
    with verdicts.minding_unread_code(lineage, name):
        asked = lineage.resolve(name)
    found = lineage.usages(asked, downstream=downstream)
    print_usages(found, asked, format)
    sys.stdout.flush()
    if found:
        verdicts.warn(lineage.unread(asked, found if downstream else ()))
        say_some([f"Warning: the answer may be short: {gap}" for gap in lineage.gaps()])
    else:
        verdicts.say_empty(lineage, asked, "uses")
