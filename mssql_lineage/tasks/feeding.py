"""Tasks that put lineage into the store."""

from pathlib import Path

from invoke.context import Context

from mssql_lineage.api import Lineage
from mssql_lineage.console import count, say
from mssql_lineage.loading import Loaded
from mssql_lineage.tasks.support import command


def report(loaded: Loaded, store: str, dry_run: bool = False) -> None:
    for problem in loaded.problems:
        say(str(problem))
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
    dry_run="Read and compare, but change nothing.",
    force="Load even if that empties the feed.",
)
def load(
    c: Context,
    path: str,
    feed: str = "",
    format: str = "",
    process: str = "",
    system: str = "",
    database: str = "",
    dry_run: bool = False,
    force: bool = False,
    store: str = "",
) -> None:
    """Load a file or folder, replacing what its feed said before.

    Example: load mappings.csv
    """
    lineage = Lineage(store)
    loaded = lineage.load(
        Path(path),
        feed=feed,
        format=format,
        process=process,
        system=system,
        database=database,
        dry_run=dry_run,
        force=force,
    )
    report(loaded, lineage.location, dry_run)
