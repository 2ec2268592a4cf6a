"""Tasks that capture what runs on a server."""

from invoke.context import Context

from mssql_lineage.base.console import say
from mssql_lineage.config.settings import read_config, store_location
from mssql_lineage.feeds import capture
from mssql_lineage.stores import shown
from mssql_lineage.tasks.load import report
from mssql_lineage.tasks.support import command

_SERVER = "An mssql:// URL, or the name of a feed of lineage.toml that has one."


@command(
    server=_SERVER,
    databases="The databases to capture, with commas between. Default: the one in the URL.",
    all_databases="Capture every database.",
    file="The .xel file that the server writes. Default: one in its log folder; on Azure SQL, memory.",
)
def capture_start(
    c: Context, server: str, databases: str = "", all_databases: bool = False, file: str = ""
) -> None:
    """Start an Extended Events session that captures the statements that run.

    Example: capture-start mssql://me@sql01/Warehouse
    """
    names = [name.strip() for name in databases.split(",") if name.strip()]
    captured = capture.start(server, read_config(), names, all_databases, file)
    say(f"Capturing {', '.join(captured) or 'all databases'} until `capture-stop`. `capture-read` loads it.")


@command(
    server=_SERVER,
    feed="The feed to add to. Default: this server's own.",
    system="The system of its tables. Default: the host, or its alias.",
    process="The process of statements outside any procedure. Default: the feed's name.",
    dry_run="Read and compare, but change nothing.",
    force="Load even if every flow of the feed has expired.",
)
def capture_read(
    c: Context,
    server: str,
    feed: str = "",
    system: str = "",
    process: str = "",
    dry_run: bool = False,
    force: bool = False,
    store: str = "",
) -> None:
    """Load what the capture has seen run. Flows of earlier reads stay until they expire."""
    location = store_location(store)
    loaded = capture.load(server, read_config(), location, feed, system, process, dry_run, force)
    report(loaded, shown(location), dry_run)


@command(server=_SERVER)
def capture_stop(c: Context, server: str) -> None:
    """Remove the Extended Events session. Run capture-read first, to keep what it saw."""
    if capture.stop(server, read_config()):
        say("The capture is stopped. Any files that it wrote stay on the server, and hold literals.")
    else:
        say("There is no capture to stop.")
