"""Says in words when triggers start pipelines, and what they pass to them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mssql_lineage.readers.pipelines.documents import Json, get, part, parts, word
from mssql_lineage.readers.pipelines.expressions import Evaluator
from mssql_lineage.readers.pipelines.resources import TRIGGER, Factory
from mssql_lineage.readers.pipelines.values import as_text
from mssql_lineage.tsql.jobs.schedules import every
from mssql_lineage.tsql.syntax.words import HOLE

_MOST_TIMES = 12
_OCCURRENCES = {"1": "first", "2": "second", "3": "third", "4": "fourth", "5": "fifth", "-1": "last"}


class Start(NamedTuple):
    pipeline: str
    when: str
    passed: Json


def _listed(node: Any, key: str) -> list[str]:
    found = get(node, key)
    return [as_text(each) for each in found] if isinstance(found, list) else []


def _every(interval: Any, unit: str) -> str:
    return every(as_text(interval), unit.lower())


def _with_details(start: str, days: list[str], times: list[str], zone: str) -> str:
    more = f" and {len(times) - _MOST_TIMES:,} more times" if times[_MOST_TIMES:] else ""
    on = f" on {', '.join(days)}" if days else ""
    return start + on + (f" at {', '.join(times[:_MOST_TIMES])}{more} {zone}".rstrip() if times else "")


def _recurrence(settings: Json) -> str:
    schedule, unit = part(settings, "schedule"), word(settings, "frequency")
    days = _listed(schedule, "weekDays")
    days += ["the last day" if each == "-1" else f"day {each}" for each in _listed(schedule, "monthDays")]
    for each in parts(schedule, "monthlyOccurrences"):
        which = as_text(get(each, "occurrence"))
        days.append(
            f"the {_OCCURRENCES.get(which, which)} {word(each, 'day')}" if which else word(each, "day")
        )
    # What the schedule leaves out is as in the start time.
    hour, minute = (word(settings, "startTime")[at : at + 2] for at in (11, 14))
    hours = _listed(schedule, "hours")[:24] or ([hour] if hour else [])
    minutes = _listed(schedule, "minutes")[:60] or [minute]
    times = sorted(f"{h:0>2}:{m:0>2}" for h in hours for m in minutes)
    times = [] if unit.lower() in ("minute", "hour") else times
    return _with_details(_every(get(settings, "interval"), unit), days, times, word(settings, "timeZone"))


def _when(trigger: Json) -> str:
    kind, settings = word(trigger, "type").lower(), part(trigger, "typeProperties")
    if kind == "scheduletrigger":
        return _recurrence(part(settings, "recurrence"))
    if kind == "tumblingwindowtrigger":
        return _every(get(settings, "interval"), word(settings, "frequency")) + ", in tumbling windows"
    if kind == "blobeventstrigger":
        events = [each.rpartition("Blob")[2].lower() for each in _listed(settings, "events")]
        pattern = f"{word(settings, 'blobPathBeginsWith')}*{word(settings, 'blobPathEndsWith')}"
        return f"when a file {pattern.partition('?')[0]} is {' or '.join(events) or 'changed'}"
    written = word(trigger, "type") or "trigger"
    return "on a custom event" if kind == "customeventstrigger" else f"by a {written}"


def starts(factory: Factory) -> Iterator[Start]:
    for trigger in factory.all(TRIGGER):
        own = trigger.properties
        state = ", stopped" if word(own, "runtimeState").lower() == "stopped" else ""
        when = f"{_when(own)} (trigger {trigger.name}{state})".replace(HOLE, "?")
        for each in (*parts(own, "pipelines"), part(own, "pipeline")):
            if name := word(each, "pipelineReference", "referenceName"):
                yield Start(name, when, Evaluator({}).value(part(each, "parameters")))


def of_fabric(document: Json) -> Iterator[str]:
    """Those of an item's .schedules file."""
    for each in parts(document, "schedules"):
        own = part(each, "configuration")
        kind = word(own, "type")
        unit = {"Cron": "minute", "Daily": "day", "Weekly": "week", "Monthly": "month"}.get(kind, kind)
        start = _every(get(own, "interval") or get(own, "recurrence"), unit)
        when = _with_details(
            start, _listed(own, "weekdays"), _listed(own, "times"), word(own, "localTimeZoneId")
        )
        yield when + (" (stopped)" if get(each, "enabled") is False else "")
