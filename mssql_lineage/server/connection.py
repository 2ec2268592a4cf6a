"""One connection to SQL Server, through pyodbc."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, Self

from mssql_lineage.base.errors import BadInput, StoreError
from mssql_lineage.server.faults import INSTALL_DRIVER, NoDriver, ServerFault, explain
from mssql_lineage.server.url import Address

__all__ = ["NoDriver", "Server", "ServerFault", "odbc", "require_driver"]

_LOGIN_SECONDS = 15
# pyodbc waits for ever by default, and a broken Launchpad never answers.
_QUERY_SECONDS = 1800


def odbc() -> Any:
    """pyodbc needs the system's ODBC manager, so it is imported only when it is used."""
    try:
        import pyodbc
    except ImportError as error:
        raise NoDriver(f"Cannot load pyodbc: {error}. Install unixODBC. {INSTALL_DRIVER}") from error
    # A pooled connection would outlive its database's drop, and its server's restart.
    # pyodbc reads this once, at its first use of any kind.
    pyodbc.pooling = False
    return pyodbc


def require_driver() -> str:
    """The newest of Microsoft's drivers on this machine."""
    found = [name for name in odbc().drivers() if re.fullmatch(r"ODBC Driver \d+ for SQL Server", name)]
    if not found:
        raise NoDriver(f"No ODBC driver for SQL Server was found. {INSTALL_DRIVER}")
    return str(max(found))


class Server:
    """In autocommit, because database DDL and RECONFIGURE fail inside a transaction."""

    def __init__(self, address: Address, database: str = "") -> None:
        self.address = address
        self.timeout = _QUERY_SECONDS
        self._odbc = odbc()
        driver = address.driver or ("" if address.raw else require_driver())
        if address.user and not address.password:
            raise StoreError(f"Set LINEAGE_PASSWORD to the password for {address}.")
        with self._explained([]):
            text = address.connection_string(driver, database)
            self._connection = self._odbc.connect(text, autocommit=True, timeout=_LOGIN_SECONDS)
        self.run("SET NOCOUNT, XACT_ABORT ON;")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(self._odbc.Error):
            self._connection.close()

    @contextmanager
    def _explained(self, messages: list[str], statement: str = "") -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            broken = ascii(error.object[error.start : error.end])
            raise BadInput(f"A text has {broken}, which is not Unicode, so it cannot be sent.") from None
        except self._odbc.Error as error:
            said = [str(error.args[-1]), *messages]
            state = str(error.args[0])
            raise explain(str(self.address), state, said, self.address.password, statement) from None

    def rows(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        """The rows of the last result. All results are read, since a later error shows only then."""
        rows: list[tuple[Any, ...]] = []
        messages: list[str] = []
        with self._explained(messages, sql):
            self._connection.timeout = self.timeout
            with closing(self._connection.cursor()) as cursor:
                # Long text would otherwise go as ntext, which _SC and _UTF8 collations refuse.
                as_max = (self._odbc.SQL_WVARCHAR, 0, 0)
                cursor.setinputsizes([as_max if isinstance(value, str) else None for value in values])
                cursor.execute(sql, *values)
                more = True
                while more:
                    messages += [text for _, text in cursor.messages or ()]
                    if cursor.description:
                        rows = list(map(tuple, cursor.fetchall()))
                    more = cursor.nextset()
        return rows

    def run(self, sql: str, *values: object) -> None:
        self.rows(sql, *values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN TRANSACTION;")
        try:
            yield
        except BaseException:
            # If the connection is lost, the server has rolled back already.
            with suppress(StoreError):
                self.run("IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION;")
            raise
        self.run("COMMIT TRANSACTION;")
