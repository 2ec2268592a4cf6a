"""Tasks that set up and check a SQL Server."""

from pathlib import Path

from invoke.context import Context

from mssql_lineage.base.console import count, printable, say
from mssql_lineage.base.errors import BadInput, StoreError
from mssql_lineage.base.files import replacing
from mssql_lineage.config.settings import store_location
from mssql_lineage.render.in_database import procedure_script
from mssql_lineage.render.picture import SERVER_FOLDER
from mssql_lineage.server import doctor as checks
from mssql_lineage.server import install as setup
from mssql_lineage.server.container.log import log_behind
from mssql_lineage.server.report import report_text
from mssql_lineage.server.url import Address, is_server, parse
from mssql_lineage.tasks.support import command


def _server(store: str) -> Address:
    location = store_location(store)
    if not is_server(location):
        raise BadInput(
            f"The store is the file {location}, and this task is for a server. "
            "Run `up`, or give --store mssql://user@host:port/database."
        )
    return parse(location)


@command()
def enable_scripts(c: Context, store: str = "") -> None:
    """Let the server run R: turn on `external scripts enabled`."""
    address = _server(store)
    setup.enable_scripts(address)
    say(f"External scripts are enabled on {address}. If `doctor` then finds no R, restart the server.")


@command()
def install(c: Context, store: str = "") -> None:
    """Create the lineage database, its graph tables and its procedures, or bring them up to date."""
    address = _server(store)
    setup.install(address, procedure_script())
    say(f"Installed into {address}.")


@command(
    server_folder="The folder on the server that R should write to.",
    report="Also write a text file for a bug report: versions, findings and log, with no password.",
)
def doctor(c: Context, server_folder: str = SERVER_FOLDER, store: str = "", report: str = "") -> None:
    """Try each thing that we assume of the server, and give the cure for each failure."""
    address, findings = _server(store), []
    for finding in checks.examine(address, server_folder):
        print(printable(str(finding)), flush=True)
        findings.append(finding)
    failed = sum(finding.passed is False for finding in findings)
    log = log_behind(address) if failed or report else ""
    if failed and log:
        print(printable(log), flush=True)
    if report:
        with replacing(Path(report)) as draft:
            draft.write_text(report_text(address, findings, log), encoding="utf-8")
        say(f"Wrote {report}. It names the server and the login, and holds no password.")
    if failed:
        raise StoreError(f"{count(failed, 'check')} failed on {address}.")
