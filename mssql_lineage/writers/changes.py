"""Prints what changed, as a table, CSV or JSON."""

import json
import sys
from collections.abc import Iterator
from datetime import datetime

from mssql_lineage.questions.changes import Changes
from mssql_lineage.stores.base import Record
from mssql_lineage.writers import answers
from mssql_lineage.writers.native import Json, reached_json, record_json

_HEADER = ("change", "source", "target", "process", "kind", "transformation", "notes", "feed", "time")


def _stamp(time: datetime) -> str:
    return time.isoformat(timespec="seconds")


def _removed_json(record: Record) -> Json:
    return record_json(record) | {"until": record.until and _stamp(record.until)}


def _row(change: str, record: Record) -> list[object]:
    return [change, *record.flow[:6], record.feed, _stamp(record.until or record.since)]


def _rows(changes: Changes) -> Iterator[list[object]]:
    yield from (_row("removed", record) for record in changes.removed)
    yield from (_row("added", record) for record in changes.added)
    yield from (_row("reworded", each.after) for each in changes.reworded)
    for row in changes.downstream:
        yield ["downstream", row.path[0], row.name, " > ".join(row.processes), row.kind, "", "", "", ""]


def print_changes(changes: Changes, format: str) -> None:
    if format != "json":
        answers.print_answer(format, _HEADER, _rows(changes), ())
        return
    answer = {
        "since": _stamp(changes.since),
        "added": [record_json(record) for record in changes.added],
        "removed": [_removed_json(record) for record in changes.removed],
        "reworded": [
            {"before": _removed_json(old), "after": record_json(new)} for old, new in changes.reworded
        ],
        "downstream": [reached_json(row) for row in changes.downstream],
    }
    sys.stdout.write(json.dumps(answer) + "\n")
