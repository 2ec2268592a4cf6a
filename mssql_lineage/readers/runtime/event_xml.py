"""Reads the XML of Extended Events: a ring buffer, or the rows of an event file."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from sys import intern
from typing import NamedTuple, cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers.expat import ErrorString

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.reading import Problem

STATEMENTS = ("sp_statement_completed", "sql_statement_completed")
REQUEST_ENDS = ("sql_batch_completed", "rpc_completed")
_USED = (*STATEMENTS, *REQUEST_ENDS, "module_end", "error_reported")
_DECLARATION = re.compile(r"<\?xml\s[^<>]*>")
# A statement may hold characters that XML forbids, and the server writes them all the same.
_FORBIDDEN = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#x0*(?:[0-8BCEF]|1[0-9A-F]);", re.I)
# The server's names for these are two letters, sent as one number.
_FUNCTIONS = ("20038", "18004", "17993", "FN", "TF", "IF", "FNSCALAR", "FNTABLE")
_CHUNK = 1 << 20
_DYNAMIC = ("20801", "20816", "ADHOC", "PREPARED")


class Event(NamedTuple):
    name: str
    time: datetime
    sequence: int
    session: str
    #: Equal for the events of one batch or remote call. Empty if the capture cannot tell.
    request: str
    #: The text of that batch or call, where it was captured.
    batch: str
    database: str
    #: The ids of the database and the object that the statement is in; None in dynamic SQL or a batch.
    ids: tuple[int, int] | None
    #: That object's name, without its schema.
    module: str
    level: int
    line: int
    #: Where the statement starts in its module or batch.
    offset: int | None
    text: str
    query_hash: str
    microseconds: int | None
    rows: int | None


class Capture(NamedTuple):
    events: list[Event]
    problems: list[Problem]


def _values(element: Element) -> dict[str, str]:
    """An event's fields and actions. Of two with one name, the one that is filled counts."""
    values = {}
    for child in element:
        if (value := child.find("{*}value")) is not None:
            # A tsql_frame comes as an element or as its text.
            frame = "".join(f'offsetStart="{each.get("offsetStart")}"' for each in value)
            if text := frame or (value.text or "").strip():
                values[child.get("name", "")] = text
    return values


def _event(name: str, stamp: str, values: dict[str, str]) -> Event | None:
    """None for an event that has no bearing on lineage."""

    def number(field: str) -> int | None:
        if not re.fullmatch(r"(-?\d{1,20})?", values.get(field, "")):
            raise BadInput(f"its {field} is not a whole number")
        return int(values[field]) if field in values else None

    kind, module = values.get("object_type", "").upper(), values.get("object_name", "")
    # A function cannot write to a table, and a severity up to 10 is only a message.
    if kind in _FUNCTIONS or (name == "error_reported" and number("severity") in range(11)):
        return None
    try:
        time = datetime.fromisoformat(stamp.strip())
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise BadInput("its timestamp is not a time such as 2026-01-31T08:00:00Z") from None
    inner = name in ("sp_statement_completed", "module_end")
    in_module = inner and kind not in _DYNAMIC and module != "Dynamic SQL"
    ids = (number("source_database_id") or 0, number("object_id") or 0)
    activity = re.fullmatch(r"(.+)[-:](\d{1,10})", values.get("attach_activity_id", ""))
    frame = re.search(r"offsetStart=.(\d{1,10})", values.get("tsql_frame", ""))
    digest = number("query_hash") or number("query_hash_signed")
    return Event(
        intern(name),
        time,
        number("event_sequence") or (int(activity[2]) if activity else 0),
        intern(values.get("session_id", "")),
        intern(activity[1].upper() if activity else ""),
        intern(values.get("sql_text", "")),
        intern(values.get("database_name", "")),
        ids if in_module and (module or (kind and ids[1])) else None,
        intern(module if in_module else ""),
        # The server stops at 32 levels.
        min(max(number("nest_level") or 1, 1), 64) if inner else 0,
        number("line_number") or 1,
        int(frame[1]) if frame and name == "error_reported" else number("offset"),
        intern(values.get("statement") or values.get("batch_text", "")),
        f"0x{digest % 2**64:016X}" if digest else "",
        number("duration"),
        number("row_count"),
    )


def losses(target: Element, label: str) -> list[Problem]:
    """What a target admits that it did not keep or show."""
    dropped = target.get("droppedCount", "0") != "0" or any(b.get("dropped", "0") != "0" for b in target)
    causes = []
    if target.get("truncated") == "1":
        causes.append("the server cut this XML short, so its newest events are missing")
    if dropped:
        causes.append("the server dropped some events, so a statement may be missing")
    return [Problem(label, "", f"{cause}; read more often, or capture to a file") for cause in causes]


def _elements(text: str, label: str) -> Iterator[Element]:
    """Each element, as it ends. Inside our own root no DOCTYPE is legal, so no entity can be declared."""
    xml = f"<capture>{_FORBIDDEN.sub(' ', _DECLARATION.sub('', text))}</capture>"
    parser: XMLPullParser[Element] = XMLPullParser()
    try:
        for at in range(0, len(xml), _CHUNK):
            parser.feed(xml[at : at + _CHUNK])
            yield from (cast(Element, found[-1]) for found in parser.read_events())
        parser.close()
        yield from (cast(Element, found[-1]) for found in parser.read_events())
    except ParseError as error:
        if "<!DOCTYPE" in text.partition("<event")[0]:
            raise BadInput(f"{label} has a DOCTYPE, which is never read. Event XML has none.") from None
        raise BadInput(
            f"{label}, line {error.position[0]}: this is not whole XML ({ErrorString(error.code)}). "
            "Save events as XML, not as CSV or text, which quote or cut long values."
        ) from None


def parse(text: str, label: str) -> Capture:
    """The events may stand alone, one after another, or inside any other elements."""
    capture, total, holder = Capture([], []), 0, False
    for element in _elements(text, label):
        tag, name = element.tag.rpartition("}")[2], element.get("name", "")
        if tag == "event" and ("timestamp" in element.attrib or element.find("{*}data") is not None):
            total += 1
            try:
                if name in _USED and (event := _event(name, element.get("timestamp", ""), _values(element))):
                    capture.events.append(event)
            except BadInput as error:
                capture.problems.append(Problem(label, f"event {total}", str(error)))
            element.clear()
        elif tag == "RingBufferTarget":
            holder = True
            capture.problems.extend(losses(element, label))
        elif tag == "events":
            holder = holder or not (len(element) or (element.text or "").strip())
    if not (total or holder):
        raise BadInput(
            f'{label} holds no Extended Events. Expected elements such as <event name="{STATEMENTS[0]}">.'
        )
    if total and not any(event.name in STATEMENTS for event in capture.events):
        cause = f"none of its events shows a statement that ran; capture {' and '.join(STATEMENTS)}"
        capture.problems.append(Problem(label, "", cause))
    return capture
