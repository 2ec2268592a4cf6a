"""Small R scripts that each try one thing that drawing in the database relies on."""

from typing import NamedTuple

from mssql_lineage.base.errors import StoreError
from mssql_lineage.server import statements
from mssql_lineage.server.connection import Server
from mssql_lineage.server.url import Address

PROBE_SECONDS = 60
_DRAW_HERE = "Use `render --engine local`, and send us the file of `doctor --report`."
# The renderer is a script of about 200 KB, and a picture comes back as some MB of hexadecimal.
_LARGE = "0123456789ABCDEF" * 62_500
_COPIES = 4


class Probe(NamedTuple):
    """R that gives a few words of detail, or stops. It has `text` as the variable `given`."""

    check: str
    code: str
    cure: str
    text: str = ""
    #: What must follow the detail, on a line of its own.
    echo: str = ""

    def script(self) -> str:
        # R's error goes back as data: the message that carries it may not reach the client.
        return (
            f'answer <- tryCatch(paste("ok", {{\n{self.code}\n}}), error = conditionMessage)\n'
            "OutputDataSet <- data.frame(answer = answer, stringsAsFactors = FALSE)\n"
        )

    def detail(self, answer: str) -> str:
        if not answer.startswith("ok "):
            raise StoreError(f"{answer}\n{self.cure}")
        detail, _, echo = answer.removeprefix("ok ").partition("\n")
        if echo != self.echo:
            raise StoreError(
                f"R sent {len(self.echo):,} characters, and {len(echo):,} other ones came back.\n{self.cure}"
            )
        return detail

    def ask(self, server: Server) -> str:
        server.timeout = PROBE_SECONDS
        rows = server.rows(statements.TRY_R, self.script(), self.text)
        return self.detail(str(rows[0][0]) if rows else "R gave no answer")


ROUND_TRIP = Probe(
    "R round trip",
    "codes <- utf8ToInt(as.character(InputDataSet[[1]]))\nif (!identical(codes, c(233L, 22770L))) "
    'stop("R did not get its input as UTF-8")\nR.version.string',
    "Give Launchpad a UTF-8 locale and R 4.2, or use `render --engine local`.",
)
EMPTY_PARAMETER = Probe(
    "empty parameter",
    'value <- get0("given")\nsaid <- paste("R gets it as", deparse(value)[1])\n'
    "if (any(!is.na(value) & nzchar(as.character(value)))) stop(said)\nsaid",
    _DRAW_HERE,
)
LARGE_STRING = Probe(
    "large string",
    f"# {'.' * 78}\n"
    * 4000
    + f'if (!identical(nchar(given), {len(_LARGE)}L)) stop("R got ", sum(nchar(given)), '
    f'" of {len(_LARGE)} characters")\n'
    f'paste0("1 MB reaches R, and {_COPIES} MB come back\\n", strrep(given, {_COPIES}))',
    _DRAW_HERE,
    _LARGE,
    _LARGE * _COPIES,
)
IGRAPH = Probe(
    "igraph",
    'paste("igraph", getNamespaceVersion(loadNamespace("igraph")))',
    "Install igraph into the library folder of the server's own R.",
)
CAIRO = Probe(
    "cairo",
    'file <- tempfile()\ngrDevices::png(file, type = "cairo")\ngraphics::plot.new()\n'
    'grDevices::dev.off()\nstopifnot(file.exists(file))\n"drew a PNG"',
    "Install cairo, pango, fontconfig and a font on the server.",
)


def images_folder(folder: str) -> Probe:
    return Probe(
        "images folder",
        'file <- tempfile(".doctor-", given)\nif (!suppressWarnings(file.create(file))) '
        'stop("R cannot write there")\nunlink(file)\n"R can write there"',
        "Make the folder, and let R's account write to it. `render` gets its pictures even so; "
        "only a job on the server needs the folder.",
        folder,
    )


def r_fault(address: Address) -> str:
    """Why the server does not run R, or ""."""
    try:
        with Server(address, "master") as server:
            ROUND_TRIP.ask(server)
    except StoreError as error:
        return str(error)
    return ""
