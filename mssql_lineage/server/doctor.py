"""Tries each thing that we assume of a server, and gives the cure for each failure."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mssql_lineage.base.errors import StoreError
from mssql_lineage.server import statements
from mssql_lineage.server.connection import Server, ServerFault, require_driver
from mssql_lineage.server.install import installed_format, require_version
from mssql_lineage.server.url import Address

_PROBE_SECONDS = 120


class Finding(NamedTuple):
    check: str
    #: None when an earlier failure made the check pointless.
    passed: bool | None
    detail: str


class Probe(NamedTuple):
    """R that gives a few words of detail, or stops."""

    check: str
    code: str
    cure: str

    def script(self) -> str:
        # R's error goes back as data: the message that carries it may not reach the client.
        return (
            f'answer <- tryCatch(paste("ok", {{\n{self.code}\n}}), error = conditionMessage)\n'
            "OutputDataSet <- data.frame(answer = answer, stringsAsFactors = FALSE)\n"
        )


PROBES = (
    Probe(
        "R round trip",
        "codes <- utf8ToInt(as.character(InputDataSet[[1]]))\nif (!identical(codes, c(233L, 22770L))) "
        'stop("R did not get its input as UTF-8")\nR.version.string',
        "Give Launchpad a UTF-8 locale and R 4.2, or use `render --engine local`.",
    ),
    Probe(
        "igraph",
        'paste("igraph", getNamespaceVersion(loadNamespace("igraph")))',
        "Install igraph into the library folder of the server's own R.",
    ),
    Probe(
        "cairo",
        'file <- tempfile()\ngrDevices::png(file, type = "cairo")\ngraphics::plot.new()\n'
        'grDevices::dev.off()\nstopifnot(file.exists(file))\n"drew a PNG"',
        "Install cairo, pango, fontconfig and a font on the server.",
    ),
    Probe(
        "images folder",
        'file <- tempfile(".doctor-", folder)\nif (!suppressWarnings(file.create(file))) '
        'stop("R cannot write there")\nunlink(file)\n"R can write there"',
        "Make the folder, and let R's account write to it. `render` gets its pictures even so; "
        "only a job on the server needs the folder.",
    ),
)


def _ask_r(server: Server, probe: Probe, folder: str) -> str:
    server.timeout = _PROBE_SECONDS
    rows = server.rows(statements.TRY_R, probe.script(), folder)
    answer = str(rows[0][0]) if rows else "R gave no answer"
    if not answer.startswith("ok "):
        raise StoreError(f"{answer}\n{probe.cure}")
    return answer.removeprefix("ok ")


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


def _try(check: str, attempt: Callable[[], str], possible: bool | None = True) -> Finding:
    if not possible:
        return Finding(check, None, "not tried")
    try:
        return Finding(check, True, attempt())
    except StoreError as error:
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

    def probing(probe: Probe) -> Callable[[], str]:
        return on_server(lambda server: _ask_r(server, probe, folder))

    named = "as the connection string names it" if address.raw else address.driver
    yield (driver := _try("driver", lambda: named or require_driver()))
    yield (login := _try("login", on_server(lambda server: str(address)), driver.passed))
    version = on_server(lambda server: require_version(*server.rows(statements.VERSION)[0]))
    yield _try("version", version, login.passed)
    yield _try("graph queries", lambda: _graph(address), login.passed)
    yield (scripts := _try("external scripts", on_server(_scripts), login.passed))
    yield (r := _try(PROBES[0].check, probing(PROBES[0]), scripts.passed))
    for probe in PROBES[1:]:
        yield _try(probe.check, probing(probe), r.passed)


def scripts_work(address: Address) -> bool:
    try:
        with Server(address, "master") as server:
            _ask_r(server, PROBES[0], "")
    except StoreError:
        return False
    return True
