"""Tasks that put lineage into the store."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from invoke.context import Context
from invoke.exceptions import Exit

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import count, printable, say, say_some
from mssql_lineage.base.errors import BadInput, LineageError
from mssql_lineage.feeds.loader import Loaded
from mssql_lineage.model.reading import Covered, Problem
from mssql_lineage.stores import is_server
from mssql_lineage.tasks.support import INTERRUPTED, command


def _place(statement: Covered) -> tuple[str, str, str]:
    """As a problem gives it. A packed file has no lines."""
    return statement.file, f"line {statement.line}" if statement.line else "", statement.process


def _faults(loaded: Loaded) -> list[str]:
    """A line for each problem, and for each statement not fully understood that no problem points at."""
    statements = [each for each in loaded.coverage if each.status != "understood"]
    verdicts = {_place(each): each.status for each in statements}
    places = [(problem.file, problem.place, problem.process) for problem in loaded.problems]
    pairs, named = zip(loaded.problems, places, strict=True), set(places)
    lines = [f"{problem} ({verdicts[at]})" if at in verdicts else str(problem) for problem, at in pairs]
    for each in statements:
        if (at := _place(each)) not in named:
            lines.append(str(Problem(each.file, at[1], f"{each.statement} {each.status}.", each.process)))
    return lines


def parse_variables(written: list[str]) -> dict[str, str]:
    variables = {}
    for text in written:
        if not (found := re.fullmatch(r"\s*([\w-]+)\s*=(.*)", text)):
            raise BadInput("Write --variable NAME=VALUE, with the name as it is inside $( ).")
        variables[found[1]] = found[2].strip()
    return variables


@contextmanager
def saying_what_changed(lineage: Lineage) -> Iterator[None]:
    """After Ctrl-C the store is asked, as the key may come just after a feed was written."""
    start = datetime.now(UTC)
    try:
        yield
    except KeyboardInterrupt:
        try:
            feeds = lineage.feeds() if is_server(lineage.location) or Path(lineage.location).exists() else []
        except LineageError:
            raise Exit("Interrupted. `feeds` shows when each feed was last loaded.", INTERRUPTED) from None
        if loaded := ", ".join(f"'{feed.name}'" for feed in feeds if feed.loaded >= start):
            message = f"Interrupted after loading {loaded}. The other feeds have the flows that they had."
        elif any(feed.failure for feed in feeds):
            message = "Interrupted. Nothing was changed in any feed's lineage."
        else:
            message = "Interrupted. Nothing was changed in the store."
        raise Exit(printable(message), INTERRUPTED) from None


def report(loaded: Loaded, store: str, dry_run: bool = False) -> None:
    statements = ", and `load --coverage FILE` every statement" if loaded.coverage else ""
    say_some(_faults(loaded), f"After a load, `feeds` lists every problem{statements}.")
    say_some(loaded.remarks)
    if loaded.coverage:
        found = Counter[str](each.status for each in loaded.coverage)
        statuses = ("understood", "partly understood", "not understood")
        say(f"Statements that move data: {', '.join(f'{found[each]:,} {each}' for each in statuses)}.")
    if loaded.objects or loaded.usages:
        say(f"Catalog: {count(loaded.objects, 'object')} and {count(loaded.usages, 'usage')}.")
    say(
        f"{'Would load' if dry_run else 'Loaded'} {count(loaded.flows, 'flow')} as feed '{loaded.feed}' "
        f"into {store}: {loaded.added:,} added, {loaded.removed:,} removed."
    )


@command(
    path="The file or folder.",
    feed="The feed to replace. Default: one of this file's own.",
    format="The input's format, where it is not recognised.",
    process="The process of flows that name none. Default: the feed's name.",
    system="The system of names that have none.",
    database="The database of names that have none.",
    encoding="That of scripts and CSV files which are not Unicode. Default: windows-1252.",
    variable="NAME=VALUE: a SQLCMD variable of the code. Repeat it for each.",
    coverage="A .csv file to list each statement that moves data in, with how much of it was understood.",
    dry_run="Read and compare, but change nothing.",
    force="Load even if that empties the feed or is over max_loss, or a script seems cut short.",
)
def load(
    c: Context,
    path: str,
    feed: str = "",
    format: str = "",
    process: str = "",
    system: str = "",
    database: str = "",
    variable: list[str] | None = None,
    coverage: str = "",
    dry_run: bool = False,
    force: bool = False,
    store: str = "",
    encoding: str = "",
) -> None:
    """Load a file or folder, replacing what its feed said before.

    Example: load mappings.csv
    """
    lineage = Lineage(store)
    with saying_what_changed(lineage):
        loaded = lineage.load(
            Path(path),
            feed=feed,
            format=format,
            process=process,
            system=system,
            database=database,
            encoding=encoding,
            variables=parse_variables(variable or []),
            coverage=coverage,
            dry_run=dry_run,
            force=force,
        )
        report(loaded, lineage.location, dry_run)
