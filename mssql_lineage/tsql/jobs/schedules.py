"""Puts a schedule into words, from the columns of msdb's sysschedules."""

from mssql_lineage.tsql.jobs.model import number
from mssql_lineage.tsql.syntax.tokens import shown
from mssql_lineage.tsql.syntax.words import HOLE

Values = dict[str, str]

_DAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_RELATIVE_DAYS = dict(enumerate((*_DAYS, "day", "weekday", "weekend day"), 1))
_ORDINALS = {1: "first", 2: "second", 4: "third", 8: "fourth", 16: "last"}
_UNITS = {2: "second", 4: "minute", 8: "hour"}
_EVENTS = {64: "When SQL Server Agent starts", 128: "When the computer is idle"}
_ONCE, _DAILY, _WEEKLY, _MONTHLY, _RELATIVE = 1, 4, 8, 16, 32
_LAST_TIME, _LAST_DATE = 235959, 99991231


def every(count: int | str, unit: str) -> str:
    return f"every {unit}" if str(count) in ("", "0", "1") else f"every {count} {unit}s"


def _time(hhmmss: int) -> str:
    return f"{hhmmss // 10000:02}:{hhmmss // 100 % 100:02}" + (f":{hhmmss % 100:02}" if hhmmss % 100 else "")


def _date(yyyymmdd: int) -> str:
    return f"{yyyymmdd // 10000}-{yyyymmdd // 100 % 100:02}-{yyyymmdd % 100:02}"


def _days(values: Values, kind: int) -> str:
    interval, factor = number(values, "freq_interval"), number(values, "freq_recurrence_factor")
    if kind == _ONCE:
        day = number(values, "active_start_date")
        return f"once on {_date(day)}" if day else "once"
    if kind == _DAILY:
        return every(interval, "day")
    if kind == _WEEKLY and (days := [day for bit, day in enumerate(_DAYS) if interval >> bit & 1]):
        return f"{every(factor, 'week')} on {', '.join(days)}"
    if kind == _MONTHLY:
        return f"{every(factor, 'month')} on day {interval}"
    ordinal = _ORDINALS.get(number(values, "freq_relative_interval"))
    if kind == _RELATIVE and ordinal and interval in _RELATIVE_DAYS:
        return f"{every(factor, 'month')} on the {ordinal} {_RELATIVE_DAYS[interval]}"
    return ""


def _times(values: Values, kind: int) -> str:
    start, end = number(values, "active_start_time"), number(values, "active_end_time", _LAST_TIME)
    if kind == _ONCE or not (unit := _UNITS.get(number(values, "freq_subday_type"))):
        return f" at {_time(start)}"
    hours = f" from {_time(start)} to {_time(end)}" if start or end != _LAST_TIME else ""
    return f", {every(number(values, 'freq_subday_interval'), unit)}{hours}"


def _when(values: Values) -> str:
    kind = number(values, "freq_type", _ONCE if len(values) > 1 else 0)
    shaping = (text for name, text in values.items() if name.startswith("freq_") or name.endswith("_time"))
    if kind in _EVENTS:
        return _EVENTS[kind]
    if not all(text.strip().isdecimal() for text in shaping) or not (days := _days(values, kind)):
        return f"On the schedule '{shown(values.get('schedule_name', HOLE))}', whose times are not known"
    last = number(values, "active_end_date", _LAST_DATE)
    until = f", until {_date(last)}" if last != _LAST_DATE and kind != _ONCE else ""
    return days[0].upper() + days[1:] + _times(values, kind) + until


def in_words(values: Values, *, job_is_enabled: bool) -> str:
    if not job_is_enabled:
        return f"{_when(values)} (job disabled)"
    return _when(values) + ("" if number(values, "enabled", 1) else " (disabled)")
