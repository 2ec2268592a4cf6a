"""Reads Extended Events: exported XML, or the capture that runs on a server."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import decode, read_bytes
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.runtime import event_session, event_xml
from mssql_lineage.readers.runtime.calls import requests
from mssql_lineage.readers.runtime.replay import replay
from mssql_lineage.readers.sql.live_code import system_at
from mssql_lineage.tsql.syntax.scripts import DEFAULT_SYSTEM

EXPORT = (
    "SELECT CAST(event_data AS xml) FROM sys.fn_xe_file_target_read_file(N'name*.xel', NULL, NULL, NULL) "
    "FOR XML PATH(''), ROOT('events');"
)


def read(path: Path, options: ReadOptions) -> Reading:
    if path.is_dir():
        raise BadInput(f"{path} is a folder. Load each file of events in turn, with the same --feed.")
    with path.open("rb") as file:
        start = file.read(4096)
    binary = b"\0" in start and b"<event" not in start.replace(b"\0", b"")
    if binary and path.suffix.lower() == ".xel":
        raise BadInput(f"{path} is a binary event file. Run this on SQL Server, and save its XML:\n{EXPORT}")
    events, problems = event_xml.parse(decode(read_bytes(path), str(path)), str(path))
    if not options.database and any(not e.database and e.name in event_xml.STATEMENTS for e in events):
        raise BadInput(f"{path} has events without the action database_name. Give --database.")
    # A file says nothing of the time after its last event.
    newest = min(max(event.time for event in events), datetime.now(UTC)) if events else None
    reading = replay(requests(events), options, str(path), options.system or DEFAULT_SYSTEM, {}, newest)
    return replace(reading, problems=problems + reading.problems)


def read_server(url: str, options: ReadOptions) -> Reading:
    with event_session.connect(url, options.database or "master") as server:
        label = "the capture"
        events, problems = event_session.read(server, label)
        known = event_session.module_names(server, {event.ids for event in events if event.ids})
    system = system_at(server.address, options)
    reading = replay(requests(events), options, label, system, known, datetime.now(UTC))
    return replace(reading, problems=problems + reading.problems)
