"""Turns what the driver and the server say into one message with a cure."""

import re
from collections.abc import Iterable, Sequence

from mssql_lineage.base.errors import StoreError

INSTALL_DRIVER = (
    "Install Microsoft's ODBC Driver 18 for SQL Server "
    "(https://learn.microsoft.com/sql/connect/odbc/download-odbc-driver-for-sql-server)."
)
_DRAW_HERE = "`render --engine local` draws on this machine instead."
_BY_NUMBER = {
    229: "Ask for membership of the role lineage_reader, or lineage_writer to load.",
    262: "`install` needs the role db_owner in the database, or dbcreator to create it.",
    297: "The login lacks a permission. Extended Events and the server's own views need VIEW SERVER STATE.",
    4060: "Run `install` to create the database, or give the login access to it.",
    18456: "Check the user in the URL, the password in LINEAGE_PASSWORD, and that `install` has been run.",
    39004: "R failed on the server. `doctor` checks its igraph, cairo and folder.",
    39011: f"Start the Launchpad service (launchpadd on Linux). {_DRAW_HERE}",
    39012: f"The server's R runtime is missing or broken: see the Launchpad log. {_DRAW_HERE}",
    39020: f"Machine Learning Services is not installed on this server. {_DRAW_HERE}",
    39021: f"The server cannot start R: see the Launchpad log. {_DRAW_HERE}",
    39023: f"Run `enable-scripts`. {_DRAW_HERE}",
    39025: "External scripts are still starting. Try again in a minute.",
    39111: "Accept the Machine Learning Services licence on the server (ACCEPT_EULA_ML=Y), and restart it.",
    39127: "Give R more memory with an external resource pool, or draw less with --focus.",
}
_BY_NUMBER_IN_R = {297: "To run R, the login needs: GRANT EXECUTE ANY EXTERNAL SCRIPT."}
_BY_STATE = {
    "08": "Check the host and port, and that the server is running.",
    "HYT": "It did not answer in time. Check the host and port, and that the server is running.",
    "28": _BY_NUMBER[18456],
    "IM": INSTALL_DRIVER,
}
_SLOW_QUERY = "The server took the statement, and did not finish it in time. It may be busy, or blocked."
_SLOW_R = f"The server took the script, and R did not answer in time: see the Launchpad log. {_DRAW_HERE}"
_RUNS_R = re.compile("sp_execute_external_script|Render_Data_Lineage")
_UNTRUSTED = "Install the server's certificate, or add ?trust_server_certificate=yes to the URL."
_UNTRUSTED_RAW = (
    "Install the server's certificate, or add TrustServerCertificate=yes to the connection string."
)
# The driver puts an error's number at the end of its message. One elsewhere is data.
_NUMBER = re.compile(r"\((\d{3,5})\)(?= \(SQL[A-Z]\w+\)|; \[|$)")


class NoDriver(StoreError):
    """pyodbc, the ODBC manager or the SQL Server driver is missing."""


class ServerFault(StoreError):
    """The server could not be reached, or refused a statement."""

    def __init__(self, message: str, numbers: Iterable[int] = (), in_r: bool = False) -> None:
        super().__init__(message)
        self.numbers = frozenset(numbers)
        #: R failed or hung. Off Windows pyodbc reads only the first error, so the cause is in the log alone.
        self.in_r = in_r

    @property
    def may_lack_database(self) -> bool:
        """A missing database raises both 4060 and 18456, and off Windows pyodbc reads only the first."""
        return not self.numbers.isdisjoint((4060, 18456))


def plain(text: str) -> str:
    """A driver's message without its state, its vendors' prefixes and the call that failed."""
    text = re.sub(
        r"\[[0-9A-Z]{5}\] |(\[(unixODBC|Microsoft|FreeTDS|[^\[\]]*(Driver|SQL Server)[^\[\]]*)\])", "", text
    )
    return " ".join(re.sub(r" \((0|SQL[A-Z]\w+)\)", "", text).split())


def explain(place: str, state: str, texts: Sequence[str], password: str, statement: str = "") -> StoreError:
    """`statement` is what failed, or "" for the login."""
    numbers = [int(number) for text in texts for number in _NUMBER.findall(text)]
    said = " ".join(
        dict.fromkeys(plain(text.replace(password, "***") if password else text) for text in texts)
    )
    if "Can't open lib" in said or state.startswith("IM"):
        return NoDriver(f"Cannot use {place}: {said}\n{INSTALL_DRIVER}")
    runs_r = bool(_RUNS_R.search(statement))
    timed_out = bool(statement) and state.startswith("HYT")
    by_number = _BY_NUMBER | _BY_NUMBER_IN_R if runs_r else _BY_NUMBER
    # A missing database also fails the login, and its cure is the more exact one.
    cures = [cure for number, cure in by_number.items() if number in numbers]
    if state.startswith("08") and "certificate" in said.lower():
        cures.append(_UNTRUSTED_RAW if place.startswith("odbc:") else _UNTRUSTED)
    cures += [_SLOW_R if runs_r else _SLOW_QUERY] if timed_out else []
    cures += [cure for start, cure in _BY_STATE.items() if state.startswith(start)]
    in_r = runs_r and (timed_out or any(number // 1000 == 39 for number in numbers))
    return ServerFault("\n".join([f"Cannot use {place}: {said}", *cures[:1]]), numbers, in_r)
