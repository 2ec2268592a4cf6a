"""Sorts events into the calls that they came from, and leaves out the statements that failed.

A statement is reported when it ends, so an EXEC comes after all the statements that it ran.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from mssql_lineage.readers.runtime.event_xml import REQUEST_ENDS, STATEMENTS, Event

_EXEC = re.compile(r"\bEXEC(UTE)?\b|sp_executesql", re.I)
_ONLY_COMPILE = re.compile(r"SET\s+(?:FMTONLY|NOEXEC|PARSEONLY)\s+(ON|OFF)\b", re.I)


class Ran(NamedTuple):
    """One statement that ran to its end."""

    text: str
    time: datetime
    database: str
    line: int = 1
    query_hash: str = ""
    session: str = ""


@dataclass(eq=False)
class Call:
    """A batch (level 0), or one run of a module or of dynamic SQL."""

    level: int
    #: The ids of its database and module; None for a batch or dynamic SQL.
    ids: tuple[int, int] | None = None
    module: str = ""
    database: str = ""
    #: The text that started it, which may hold the module's schema.
    started_by: str = ""
    #: The text of the client's batch, where it was captured.
    batch: str = ""
    #: The line of its latest statement.
    line: int = 0
    steps: list["Ran | Call"] = field(default_factory=list)


class Request(NamedTuple):
    time: datetime
    session: str
    batch: Call


def _failed(event: Event, error: Event) -> bool:
    """Whether this, the first statement to end after an error, is the one that raised it.

    It need not be: a statement that jumps to a CATCH, or ends its batch, may never be reported.
    """
    since = (event.time - error.time).total_seconds() * 1e6
    # Times are cut to the millisecond.
    was_running = event.microseconds is not None and since <= event.microseconds + 1000
    if error.offset is not None and event.offset is not None:
        # An error in a trigger, or in the server's parameterised copy of a statement, has another offset.
        return was_running and (error.offset == event.offset or event.rows == 0)
    same_request = (error.request or error.batch) in ("", event.request or event.batch)
    return was_running or (same_request and not event.rows)


class _Builder:
    """Builds the calls of one request."""

    def __init__(self, first: Event) -> None:
        self.request = Request(first.time, first.session, Call(0))
        self.marker = first.request
        self.open = [self.request.batch]
        #: Whether statements are only compiled. It ends with the request, as sessions' numbers are reused.
        self.compiling = False

    def _close(self, level: int) -> Call | None:
        """End the calls at this level and deeper, and give the outermost of them."""
        closed = None
        while self.open[-1].level >= level:
            closed = self.open.pop()
        return closed

    def _disown(self, call: Call | None) -> None:
        """Where requests cannot be told apart, dynamic SQL that no EXEC claims came from the client."""
        same_batch = call and call.batch and call.batch == self.open[-1].batch
        if call and not (call.ids or self.marker or same_batch):
            self.request.batch.steps.append(self.open[-1].steps.pop())

    def end_module(self, event: Event) -> None:
        for call in reversed(self.open):
            if call.ids and call.module == event.module:
                call.started_by = event.text
                self._close(call.level)
                return

    def end(self, text: str = "") -> Request:
        if len(self.open) > 1:
            self.open[1].started_by = self.open[1].started_by or text
            self._disown(self._close(self.open[1].level + 1))
        return self.request

    def add(self, event: Event, failed: bool) -> None:
        inner = self._close(event.level + 1)
        called = inner if inner and _EXEC.search(event.text) else None
        top = self.open[-1]
        continues = (top.level, top.ids, top.module) == (event.level, event.ids, event.module)
        if called:
            called.started_by = event.text
        elif not (continues and event.line > top.line):
            self._disown(inner)
        if not continues:
            # Its first statement may be the EXEC of what came just before.
            call = Call(event.level, event.ids, event.module, event.database, batch=event.batch)
            call.steps += [top.steps.pop()] if called else []
            self._close(event.level)
            self.open[-1].steps.append(call)
            self.open.append(call)
        self.open[-1].line = event.line
        if setting := _ONLY_COMPILE.match(event.text):
            self.compiling = setting[1].upper() == "ON"
        elif not (failed or self.compiling):
            ran = Ran(event.text, event.time, event.database, event.line, event.query_hash, event.session)
            self.open[-1].steps.append(ran)


def _of_session(events: Iterable[Event]) -> Iterator[Request]:
    builder, error = None, None
    for event in events:
        if event.name == "error_reported":
            error = event
        elif event.name in STATEMENTS:
            if builder and event.request and builder.marker not in ("", event.request):
                yield builder.end()
                builder = None
            builder = builder or _Builder(event)
            builder.add(event, bool(error and _failed(event, error)))
            error = None
        elif event.name in REQUEST_ENDS:
            if builder:
                yield builder.end(event.text)
            builder, error = None, None
        elif builder:
            builder.end_module(event)
    if builder:
        yield builder.end()


def requests(events: Iterable[Event]) -> list[Request]:
    """In the order in which they began. The events may come in any order."""
    sessions = defaultdict(list)
    for event in sorted(events, key=lambda event: (event.time, event.sequence)):
        sessions[event.session or event.request].append(event)
    found = (request for own in sessions.values() for request in _of_session(own))
    return sorted(found, key=lambda request: request.time)
