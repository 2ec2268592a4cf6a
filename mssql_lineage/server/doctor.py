"""Tries each thing that we assume of a server, and gives the cure for each failure."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mssql_lineage.base.errors import LineageError, StoreError
from mssql_lineage.server import probes, statements
from mssql_lineage.server.connection import Server, ServerFault, require_driver
from mssql_lineage.server.install import installed_format, require_version
from mssql_lineage.server.url import Address


class Finding(NamedTuple):
    check: str
    #: None when an earlier failure made the check pointless.
    passed: bool | None
    detail: str

    def __str__(self) -> str:
        mark = {True: "ok", False: "FAILED", None: "-"}[self.passed]
        return f"{mark:8}{self.check}: " + self.detail.replace("\n", "\n" + " " * 8)


def _graph(address: Address) -> str:
    with Server(address) as server:
        if not installed_format(server):
            raise StoreError("The lineage tables are missing. Run `install`.")
        require_version(*server.rows(statements.VERSION)[0])
        server.run(statements.TRY_GRAPH)
    return "SHORTEST_PATH runs on the lineage tables"


def _scripts(server: Server) -> str:
    if server.rows(statements.SCRIPTS_ENABLED) != [(1,)]:
        raise StoreError("External scripts are off. Run `enable-scripts`, or use `render --engine local`.")
    return "on"


def attempted(check: str, attempt: Callable[[], str], possible: bool | None = True) -> Finding:
    if not possible:
        return Finding(check, None, "not tried")
    try:
        return Finding(check, True, attempt())
    except LineageError as error:
        return Finding(check, False, str(error))


def _connect(address: Address) -> Server:
    """Before `install`, the other checks can still run in master."""
    try:
        return Server(address)
    except ServerFault as fault:
        if not fault.may_lack_database:
            raise
    return Server(address, "master")


def examine(address: Address, folder: str) -> Iterator[Finding]:
    def on_server(ask: Callable[[Server], str]) -> Callable[[], str]:
        def attempt() -> str:
            with _connect(address) as server:
                return ask(server)

        return attempt

    named = "as the connection string names it" if address.raw else address.driver
    yield (driver := attempted("driver", lambda: named or require_driver()))
    yield (login := attempted("login", on_server(lambda server: str(address)), driver.passed))
    version = on_server(lambda server: require_version(*server.rows(statements.VERSION)[0]))
    yield attempted("version", version, login.passed)
    yield attempted("graph queries", lambda: _graph(address), login.passed)
    yield (scripts := attempted("external scripts", on_server(_scripts), login.passed))
    yield (r := attempted(probes.ROUND_TRIP.check, on_server(probes.ROUND_TRIP.ask), scripts.passed))
    more = (probes.EMPTY_PARAMETER, probes.LARGE_STRING, probes.IGRAPH, probes.CAIRO)
    for probe in (*more, probes.images_folder(folder)):
        yield attempted(probe.check, on_server(probe.ask), r.passed)
