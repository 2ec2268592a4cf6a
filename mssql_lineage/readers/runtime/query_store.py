"""Reads the statements that a database's Query Store saw run to their end."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from mssql_lineage.base.errors import StoreError
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.runtime import event_session
from mssql_lineage.readers.runtime import statements as sql
from mssql_lineage.readers.runtime.calls import Call, Ran, Request
from mssql_lineage.readers.runtime.replay import replay
from mssql_lineage.readers.sql.live_code import system_at

# The second is the state of a readable secondary replica.
_CAPTURING = ("READ_WRITE", "READ_CAPTURE_SECONDARY")


def read_rows(rows: Iterable[Any], database: str, system: str, options: ReadOptions) -> Reading:
    """Query Store knows no sessions. A module's statements count as one run of it, in the order given."""
    label, now = f"the Query Store of {database}", datetime.now(UTC)
    calls: dict[object, Call] = {}
    known = {}
    hidden: dict[Problem, None] = {}
    for at, (number, schema, name, text, digest, time, restricted) in enumerate(rows):
        if restricted:
            cause = "the server hides a statement, as it is encrypted or holds a password"
            hidden[Problem(label, "", cause, f"{schema}.{name}" if name else "")] = None
            continue
        if name:
            known[0, number] = (database, schema, name)
        call = calls.setdefault(number or (at,), Call(1, (0, number) if number else None, "", database))
        call.steps.append(Ran(text, time.replace(tzinfo=UTC), database, query_hash=digest))
    requests = [Request(now, str(at), call) for at, call in enumerate(calls.values())]
    reading = replay(requests, options, label, system, known, now)
    return replace(reading, problems=[*hidden, *reading.problems])


def read_server(url: str, options: ReadOptions) -> Reading:
    with event_session.connect(url, options.database) as server:
        database, state, mode, variants = server.rows(sql.QUERY_STORE_STATE)[0]
        if state not in (*_CAPTURING, "READ_ONLY"):
            raise StoreError(
                f"Query Store is not on in {database}. Run this there:\n{sql.TURN_ON_QUERY_STORE}"
            )
        rows = server.rows(sql.QUERY_STORE[variants is not None])
    reading = read_rows(rows, database, system_at(server.address, options), options)
    if state not in _CAPTURING or mode != "ALL":
        cause = f"it is {state} and captures {mode}, so statements are missing; run {sql.TURN_ON_QUERY_STORE}"
        reading.problems.append(Problem(f"the Query Store of {database}", "", cause))
    return reading
