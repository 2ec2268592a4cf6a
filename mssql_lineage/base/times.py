"""Reads the dates that users type."""

import re
from datetime import UTC, date, datetime, time

from mssql_lineage.base.errors import BadInput

Moment = str | date


def moment(given: Moment, *, day_ends: bool = False) -> datetime:
    """A date alone means the start of that day, or its end. With no zone, the time is UTC."""
    text = given.strip() if isinstance(given, str) else given.isoformat()
    try:
        found = datetime.fromisoformat(text)
        if day_ends and re.fullmatch(r"[\d-]+", text) and len(text) <= len("2026-01-31"):
            found = datetime.combine(found, time.max)
        elif day_ends and not isinstance(given, datetime) and not found.microsecond:
            # Times are shown to the second, so one that is copied must hold the load that it names.
            found = found.replace(microsecond=time.max.microsecond)
        return (found if found.tzinfo else found.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise BadInput(f"'{given}' is not a date. Write 2026-01-31, or 2026-01-31T18:00 (UTC).") from None
