"""Where tagged data has spread."""

import sys
from collections import Counter

from invoke.context import Context

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import count, say, say_some
from mssql_lineage.base.errors import one_of
from mssql_lineage.questions.tagged import NO_TAGS, Tagged
from mssql_lineage.tasks import verdicts
from mssql_lineage.tasks.support import command
from mssql_lineage.writers import answers
from mssql_lineage.writers.tagged import holds, print_tagged


def _summary(rows: list[Tagged]) -> str:
    kinds = Counter(kind for _, kind in {(row.name, holds(row)) for row in rows})
    words = {"tagged": "tagged", "copy": "copied", "derived": "derived", "may hold": "that may hold it"}
    counts = ", ".join(f"{kinds[kind]:,} {word}" for kind, word in words.items() if kinds[kind])
    return f"In {count(len({row.name.whole_table for row in rows}), 'table')}: {counts}."


@command(
    "tag",
    tag="A classification or a tag of lineage.toml, or a pattern for several. Default: all.",
    match="Tag the columns that fit this pattern, such as '*Email*'. Repeat it for each.",
    format="table, csv or json.",
)
def tagged(
    c: Context,
    tag: str = "",
    match: list[str] | None = None,
    format: str = "table",
    as_of: str = "",
    store: str = "",
) -> None:
    """List where tagged data has spread, as a copy or derived.

    Example: tagged --match '*Email*'
    """
    one_of(format, answers.FORMATS, "format")
    lineage = Lineage(store, as_of=as_of)
    rows, idle = lineage.tag_survey(tag, match or ())
    print_tagged(rows, format)
    sys.stdout.flush()
    if rows or not idle:
        say(_summary(rows) if rows else NO_TAGS)
    say_some([f"Warning: no column or table that is loaded fits '{pattern}'." for pattern in idle])
    verdicts.warn(lineage.unread_of(row.name for row in rows))
    say_some([f"Warning: the answer may be short: {gap}" for gap in lineage.gaps()])
