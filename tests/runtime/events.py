"""Writes event XML as the server does, and stands in for a server."""

from datetime import UTC, datetime, timedelta
from xml.sax.saxutils import escape

START = datetime(2025, 3, 1, 8, tzinfo=UTC)
ACTIONS = ("session_id", "database_name", "query_hash", "sql_text", "attach_activity_id", "tsql_frame")


def event(name, **fields):
    """A field that is None is left out."""
    return name, {"session_id": 51, "database_name": "DW"} | fields


def batch(text, **fields):
    return event("sql_statement_completed", statement=text, **fields)


def inside(module, text, level=1, **fields):
    own = {"object_id": sum(module.encode()), "object_type": 8272, "object_name": module, "nest_level": level}
    return event("sp_statement_completed", source_database_id=5, statement=text, **own | fields)


def dynamic(text, level=2, **fields):
    return inside("Dynamic SQL", text, level, object_type=20801, **fields)


def error(**fields):
    return event("error_reported", **{"severity": 16} | fields)


def xml(*events, start=START):
    """The events are a second apart."""
    lines = []
    for at, (name, fields) in enumerate(events):
        time = (start + timedelta(seconds=at)).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        lines.append(f'<event name="{name}" package="sqlserver" timestamp="{time}">')
        for field, value in fields.items():
            tag = "action" if field in ACTIONS else "data"
            if value is not None:
                lines.append(f'  <{tag} name="{field}"><value>{escape(str(value))}</value></{tag}>')
        lines.append("</event>")
    return "\n".join(lines)


def ring(*events, truncated=0, **more):
    body = xml(*events, **more)
    return f'<RingBufferTarget truncated="{truncated}" droppedCount="0">\n{body}\n</RingBufferTarget>'


CREATE_SESSION = "CREATE EVENT SESSION"


class FakeServer:
    """Gives the rows, or raises the error, set for each statement, and fails on any other."""

    def __init__(self, answers):
        self.answers, self.sent, self.address = answers, [], None

    def __call__(self, address, database=""):
        self.address, self.database = address, database or address.database
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def rows(self, sql, *values):
        self.sent.append((sql, *values))
        # A session's definition is made from a template, so it is known by how it starts.
        key = CREATE_SESSION if sql.startswith(CREATE_SESSION) else sql
        assert key in self.answers, f"The test gives no answer to: {sql}"
        answer = self.answers[key]
        if isinstance(answer, Exception):
            raise answer
        return answer(*values) if callable(answer) else answer

    run = rows
