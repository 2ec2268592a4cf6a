"""What is not used, and what to run in which order."""

import sys

from invoke.context import Context

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import count, say, say_some, some
from mssql_lineage.base.errors import one_of
from mssql_lineage.model.names import Name
from mssql_lineage.questions.unused import KINDS
from mssql_lineage.tasks.support import command
from mssql_lineage.writers import answers
from mssql_lineage.writers.tree import short_name
from mssql_lineage.writers.upkeep import conflict_text, print_steps, print_unused, without_implied_columns

_FORMAT = "table, csv or json."
_CONFLICTS = {
    "before": "Warning: the stated order runs a reader before its writer:",
    "unordered": "Note: no order is stated between a reader and its writer, so they may run at once:",
}


def _tables(names: list[Name]) -> str:
    apart = len({name[:2] for name in names}) > 1
    return some((str(name) if apart else short_name(name) for name in names), 8)


def _warn(heading: str, warnings: list[str]) -> None:
    if warnings:
        say(f"Warning: {heading}:")
        say_some([f"  {each}" for each in warnings], "`feeds` lists every problem.")


@command(kind=f"Only one of: {', '.join(KINDS)}.", format=_FORMAT)
def unused(c: Context, kind: str = "", format: str = "table", as_of: str = "", store: str = "") -> None:
    """List what nothing loaded reads or calls, and what feeds only such things. The surest come first.

    Example: unused --kind table
    """
    one_of(format, answers.FORMATS, "format")
    lineage = Lineage(store, as_of=as_of)
    found, warnings, unmatched, without_reports = lineage.survey(kind)
    shown = without_implied_columns(found) if format == "table" else found
    print_unused(shown, format, every_column=bool(kind))
    sys.stdout.flush()
    for pattern in unmatched:
        say(f"Warning: nothing fits '{pattern}' in entry_points.")
    if without_reports:
        models = some((name.database for name in without_reports), 8)
        say(f"No loaded report reads these models, so all of each counts as in use: {models}.")
    if not found:
        say("Nothing was found to be unused.")
        return
    if hidden := len(found) - len(shown):
        say(f"Not shown: {count(hidden, 'column')} of what is listed. `--kind column` lists every column.")
    say("Applications, reports and jobs that are not loaded may use any of these.")
    if not lineage.config.entry_points:
        say("Name what they use as entry_points in lineage.toml, and all that feeds it leaves this list.")
    _warn("code that was not read may use any of them too", warnings)


@command(
    to="Only what is needed for this table, view or schema.",
    after="Only this process, and what must run again after it.",
    ignore="Leave out the tables and processes that fit this pattern. Can be repeated.",
    format=_FORMAT,
)
def order(
    c: Context,
    to: str = "",
    after: str = "",
    ignore: list[str] | None = None,
    format: str = "table",
    as_of: str = "",
    store: str = "",
) -> None:
    """List the processes in waves, each after those that write what it reads.

    It warns where a job, package or pipeline runs a reader before its writer.

    Example: order --to dw.Sale
    """
    one_of(format, answers.FORMATS, "format")
    found = Lineage(store, as_of=as_of).schedule(to, after, ignore or ())
    print_steps(found.steps, format)
    sys.stdout.flush()
    for pattern in found.unmatched:
        say(f"Warning: no table or process fits --ignore '{pattern}'.")
    if not found.steps:
        say("No process that is loaded writes " + ("what was asked for." if to or after else "a table."))
    if found.audit_tables:
        say(f"Set aside as audit tables: {_tables(found.audit_tables)}.")
    say_some(
        [
            f"Cycle: {some(cycle.processes, 4)} need each other, through {_tables(cycle.tables)}."
            for cycle in found.cycles
        ],
        "`--format json` has them all.",
    )
    for finding, heading in _CONFLICTS.items():
        if lines := [f"  {conflict_text(each)}" for each in found.conflicts if each.finding == finding]:
            say(heading)
            say_some(lines, "`--format json` has them all.")
    _warn("code that was not read may add to this order", found.warnings)
