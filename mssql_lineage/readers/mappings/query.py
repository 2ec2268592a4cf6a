"""Reads a mapping from the result of a SQL query. Nothing is ever committed."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.mappings import cells, headers
from mssql_lineage.readers.mappings.mapping import read_rows, refuse_bad_rows
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.server.connection import odbc
from mssql_lineage.server.connection_string import values_of
from mssql_lineage.server.faults import plain

_LOGIN_SECONDS = 15
_QUERY_SECONDS = 1800
_SECRET = re.compile(r"pwd|pass|secret|token|key")


def _read_results(results: Iterator[Any], label: str, options: ReadOptions) -> Reading:
    """Read each result that has a mapping's columns. `results` gives a cursor that stands at each."""
    whole, mapped, seen = Reading(), False, []
    for cursor in results:
        seen = [column[0] for column in cursor.description]
        found = headers.recognise(seen, options.headers)
        if headers.is_header(found) or headers.is_near_header(seen):
            headers.positions(found, f"{label}, columns {', '.join(seen)}")
            rows = ([cells.from_value(value) for value in row] for row in cursor)
            reading = read_rows(enumerate(chain([seen], rows)), label, "row", options) or Reading()
            whole.flows += reading.flows
            whole.rows += reading.rows
            whole.problems += reading.problems
            mapped = True
    if not mapped:
        gave = f"the columns {', '.join(seen)}" if seen else "no result"
        raise BadInput(
            f"{label}: the query gave {gave}. A mapping has these: {', '.join(cells.NAME_HEADERS)}."
        )
    refuse_bad_rows(whole.problems)
    return whole


def _odbc_results(cursor: Any) -> Iterator[Any]:
    """A batch gives row counts among its results, and a later error shows only when it is reached."""
    while True:
        if cursor.description:
            yield cursor
        if not cursor.nextset():
            return


def _without_secrets(text: str, connection_string: str) -> str:
    secrets = [value for key, value in values_of(connection_string).items() if _SECRET.search(key)]
    secrets += [secret.replace("}", "}}") for secret in secrets]
    # A password with a semicolon and no braces falls into pieces, which a driver may quote.
    secrets += [piece.strip() for piece in connection_string.split(";") if "=" not in piece]
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def read_odbc(connection_string: str, sql: str, label: str, options: ReadOptions) -> Reading:
    driver = odbc()
    try:
        # Closing rolls back. The connection's own `with` would commit.
        with closing(driver.connect(connection_string, autocommit=False, timeout=_LOGIN_SECONDS)) as link:
            # Not every driver has a time limit.
            with suppress(driver.Error):
                link.timeout = _QUERY_SECONDS
            return _read_results(_odbc_results(link.execute(sql)), label, options)
    except driver.Error as error:
        said = plain(_without_secrets(str(error.args[-1]), connection_string))
        if "Can't open lib" in said or error.args[0] == "IM002":
            said += f" The ODBC drivers here are: {', '.join(driver.drivers()) or 'none'}."
        raise BadInput(f"{label}: {said}") from None
    except UnicodeError:
        raise BadInput(f"{label}: the driver gave text that is not Unicode. Cast it to nvarchar.") from None


def _forbid_other_files(action: int, *_: str | None) -> int:
    """ATTACH and VACUUM INTO can create a file, even on a read-only connection."""
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


def read_sqlite(path: Path, sql: str, label: str, options: ReadOptions) -> Reading:
    if not path.is_file():
        raise BadInput(f"{label}: {path} does not exist, or is not a file.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as link:
            link.set_authorizer(_forbid_other_files)
            cursor = link.execute(sql)
            return _read_results(iter([cursor] if cursor.description else []), label, options)
    except sqlite3.Error as error:
        raise BadInput(f"{label}: cannot query {path}: {error}") from error
