"""Tasks that answer from the store."""

import sys
from pathlib import Path

from invoke.context import Context

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import count, say, some
from mssql_lineage.base.limits import MAX_REACH_ROWS
from mssql_lineage.questions.process_graph import in_words
from mssql_lineage.tasks import verdicts
from mssql_lineage.tasks.support import command
from mssql_lineage.writers import answers
from mssql_lineage.writers.process import how_it_runs

_FORMAT = "table, csv or json."


@command(name="The process.", format=_FORMAT)
def process(c: Context, name: str, format: str = "table", as_of: str = "", store: str = "") -> None:
    """List the columns that a process reads and writes, its steps, and what runs it.

    Example: process "Load F0411"
    """
    found = Lineage(store, as_of=as_of).process(name)
    uses = [("reads", column) for column in found.reads] + [("writes", column) for column in found.writes]
    items = ({"process": found.name, "access": access, "name": used._asdict()} for access, used in uses)
    answers.print_answer(format, ("access", "name"), uses, items)
    verdicts.follow_up(list(how_it_runs(found)), format)
    if not (uses or found.steps):
        say(f"{found.name} reads and writes no table, as far as its code could be read.")


@command(format=_FORMAT)
def processes(c: Context, format: str = "table", as_of: str = "", store: str = "") -> None:
    """List the processes, each with its number of flows."""
    lineage = Lineage(store, as_of=as_of)
    counts, graph = lineage.processes(), lineage.process_graph()
    run_by = {name: [in_words(each) for each in graph.starters_of(name)] for name in counts}
    items = (
        {"process": name, "flows": flows} | ({"run_by": run_by[name]} if run_by[name] else {})
        for name, flows in counts.items()
    )
    if format == "table":
        rows = ((name, flows, some(run_by[name], 2)) for name, flows in counts.items())
        answers.print_table(("process", "flows", "run by"), rows)
    else:
        answers.print_answer(format, ("process", "flows"), counts.items(), items)


@command(
    format="csv, xlsx, json, openlineage, purview or pbip. Default: by the output's ending, else csv.",
    output="The file to write, or for pbip the folder. Default: standard output.",
)
def export(c: Context, format: str = "", output: str = "", as_of: str = "", store: str = "") -> None:
    """Write all current flows, or a Power BI project that shows them.

    Example: export --format json --output flows.json
    """
    project = Lineage(store, as_of=as_of).export(Path(output) if output else sys.stdout.buffer, format)
    if project is None:
        return
    say(f"Open {project.path} in Power BI Desktop, and choose Refresh.")
    for part in project.kept:
        say(f"{part} was edited, so it is left as it is. To have it written again, delete it.")
    for side, names in project.cut.items():
        if names:
            say(
                f"Warning: for {count(names, 'name')}, the {side} page lists only the nearest steps, "
                f"and says so. It holds {MAX_REACH_ROWS:,} rows."
            )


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
