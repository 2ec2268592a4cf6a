"""Starts, reads and stops the Extended Events session that captures statements."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from defusedxml.ElementTree import fromstring

from mssql_lineage.base.errors import BadInput, StoreError
from mssql_lineage.base.templating import fill
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Problem
from mssql_lineage.readers.runtime import event_xml
from mssql_lineage.readers.runtime import statements as sql
from mssql_lineage.readers.runtime.event_xml import Capture
from mssql_lineage.server.connection import Server, ServerFault
from mssql_lineage.server.url import Address, parse

_AZURE_DATABASE, _MANAGED_INSTANCE = 5, 8


def connect(url: str, database: str = "") -> Server:
    """`database` serves where the URL names none, since such a URL would stand for the lineage store's."""
    address = parse(url)
    if address.database != Address.database or fold(Address.database) in fold(url):
        return Server(address)
    if not database:
        raise BadInput("Name the database: mssql://user@host/database.")
    return Server(address, database)


def _literal(text: str) -> str:
    """This DDL takes no parameter or expression. The server would drop a backslash before a line break."""
    if re.search("[\0-\x1f]", text):
        raise BadInput(f"{text!r} has a control character, so it cannot be part of a capture.")
    return "N'" + text.replace("'", "''") + "'"


def definition(azure: bool, databases: Sequence[str], file: str) -> str:
    """With no databases, all are captured. With no file, events stay in memory."""
    if file and not (file.lower().endswith(".xel") and len(file) <= 230):
        raise BadInput("--file must end in .xel, and have at most 230 characters.")
    return fill(
        "sql/capture.sql.j2",
        session=sql.SESSION,
        scope="DATABASE" if azure else "SERVER",
        databases=list(map(_literal, databases)),
        file=file and _literal(file),
    )


def _is_azure(server: Server) -> bool:
    return bool(server.rows(sql.EDITION)[0][0] == _AZURE_DATABASE)


def _database(server: Server, name: str) -> str:
    rows = server.rows(sql.DATABASE_NAME, name)
    if not rows:
        raise BadInput(f"{server.address.host} has no database '{name}' that this login can see.")
    return str(rows[0][0])


def start(server: Server, databases: Sequence[str], all_databases: bool, file: str) -> list[str]:
    """Give the databases that are captured: none for all."""
    edition, own = server.rows(sql.EDITION)[0]
    azure, cloud = edition == _AZURE_DATABASE, edition in (_AZURE_DATABASE, _MANAGED_INSTANCE)
    if azure and (databases or all_databases):
        raise BadInput("Azure SQL Database captures only the database in the URL.")
    if cloud and file and not file.lower().startswith("https://"):
        raise BadInput("On Azure SQL, --file is the https:// address of a blob.")
    names = [] if all_databases else [_database(server, name) for name in databases] or [own]
    create = definition(azure, [] if azure else names, file or ("" if cloud else f"{sql.SESSION}.xel"))
    if server.rows(sql.DEFINED[azure]):
        raise StoreError(f"{server.address} has a capture already. To change it, run `capture-stop` first.")
    server.run(create)
    try:
        server.run(sql.START[azure])
    except StoreError:
        with suppress(StoreError):
            server.run(sql.DROP[azure])
        raise
    return names


def stop(server: Server) -> bool:
    """Whether there was a capture."""
    azure = _is_azure(server)
    defined = bool(server.rows(sql.DEFINED[azure]))
    if defined:
        server.run(sql.DROP[azure])
    return defined


def all_files(current: str) -> str:
    """The path that reads a session's older files too. Blobs are matched by prefix, with no wildcard."""
    prefix = re.sub(r"(?i)\d*\.xel\Z", "", current)
    return prefix if prefix.lower().startswith("https://") else f"{prefix}*.xel"


def read(server: Server, label: str) -> Capture:
    edition, own = server.rows(sql.EDITION)[0]
    azure = edition == _AZURE_DATABASE
    events, problems = _read_target(server, label, azure)
    if any(map(any, server.rows(sql.DROPPED[azure]))):
        cause = "the session dropped events that were too many or too large, so a statement may be missing"
        problems.append(Problem(label, "", cause))
    if azure:
        # There the session sees one database, whatever name and number its events have for it.
        events = [e._replace(database=own, ids=e.ids and (0, e.ids[1])) for e in events]
    return Capture(events, problems)


def _read_target(server: Server, label: str, azure: bool) -> Capture:
    targets = dict(server.rows(sql.TARGET[azure]))
    if targets.get("ring_buffer"):
        return event_xml.parse(targets["ring_buffer"], label)
    target = fromstring(targets.get("event_file") or "<none/>")
    if (file := target.find("File")) is None:
        raise StoreError(f"No capture is running on {server.address}. Run `capture-start`.")
    capture = Capture([], event_xml.losses(target, label))
    for at, (text,) in enumerate(server.rows(sql.FILE_EVENTS, all_files(file.get("name"))), 1):
        try:
            events, problems = event_xml.parse(text, label)
            capture.events.extend(events)
            capture.problems.extend(each._replace(place=f"event {at}") for each in problems if each.place)
        except BadInput:
            capture.problems.append(Problem(label, f"event {at}", "the server's XML cannot be read"))
    return capture


def module_names(
    server: Server, ids: Collection[tuple[int, int]]
) -> dict[tuple[int, int], tuple[str, str, str]]:
    """The database, schema and name of those modules that still exist, and that the login can see."""
    names = {}
    for pair in sorted(ids):
        with suppress(ServerFault):
            if all(row := server.rows(sql.MODULE_NAME, *pair)[0]):
                names[pair] = row
    return names
