"""How both stores keep what has no column of its own: as JSON objects. An unknown key is passed over."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from mssql_lineage.model.catalog import CatalogObject, ResultSource, StatedStep, Usage
from mssql_lineage.model.flows import Evidence
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Problem

#: Format 1 has each problem as an array of these.
_PROBLEM_ARRAY = ("file", "place", "cause", "process", "mentions")
_PROBLEM_NAMES = ("tables", "procedures", "columns", "missing_code")
_NO_EVIDENCE = Evidence()
_ROW_START = '{"row": '


def _known(values: Mapping[str, Any], fields: Iterable[str]) -> dict[str, Any]:
    found = {key: values[key] for key in fields if key in values}
    return {key: tuple(value) if isinstance(value, list) else value for key, value in found.items()}


@lru_cache(maxsize=1 << 14)
def write_evidence(evidence: Evidence) -> str:
    given = {key: value for key, value in evidence._asdict().items() if value}
    return json.dumps(given) if given else ""


@lru_cache(maxsize=4096)
def read_evidence(text: str) -> Evidence:
    return Evidence(**_known(json.loads(text or "{}"), Evidence._fields))


def write_row(sheet: str, number: int) -> str:
    """A mapping's flow has no evidence, so its row is kept in that place."""
    return f'{_ROW_START}{number}, "sheet": {json.dumps(sheet)}}}' if sheet else f"{_ROW_START}{number}}}"


def read_row(text: str) -> tuple[str, int]:
    row = json.loads(text or "{}")
    return row.get("sheet", ""), row.get("row", 0)


def read_evidence_or_row(text: str) -> tuple[Evidence, str]:
    return (_NO_EVIDENCE, text) if text.startswith(_ROW_START) else (read_evidence(text), "")


def _source_json(source: ResultSource) -> dict[str, Any]:
    """Without what is false, so that a row of an earlier release stays the same."""
    return {key: value for key, value in source._asdict().items() if value is not False}


def write_details(each: CatalogObject) -> str:
    """What no question searches by."""
    details = {"nullable": each.nullable, "keys": each.keys, "sources": list(map(_source_json, each.sources))}
    stated = {"steps": [step._asdict() for step in each.steps], "schedules": each.schedules}
    return json.dumps(details | {key: value for key, value in stated.items() if value})


def read_object(name: Name, row: Sequence[Any]) -> CatalogObject:
    """The row is as `diff.py` writes it, but with the process by name. So is that of a usage."""
    process, kind, data_type, description, tags, details, file, line = row
    more = json.loads(details)
    sources = tuple(
        ResultSource(Name(*each["name"]), each["kind"], each["transformation"], "uncertain" in each)
        for each in more["sources"]
    )
    return CatalogObject(
        name,
        kind,
        data_type,
        description,
        tuple(json.loads(tags)),
        file,
        line,
        more["nullable"],
        tuple(more["keys"]),
        process,
        sources,
        tuple(StatedStep(**_known(step, StatedStep._fields)) for step in more.get("steps", ())),
        tuple(more.get("schedules", ())),
    )


def read_usage(name: Name, row: Sequence[Any]) -> Usage:
    process, use, file, text, certain, line, last_run = row
    return Usage(name, process, use, file, line, text, bool(certain), last_run)


def write_problems(problems: Iterable[Problem]) -> str:
    return json.dumps([problem._asdict() for problem in problems])


def _problem(stored: list[Any] | dict[str, Any]) -> Problem:
    values = dict(zip(_PROBLEM_ARRAY, stored, strict=False)) if isinstance(stored, list) else stored
    names: dict[str, Any] = {
        key: tuple(Name(*each) for each in values.get(key, ())) for key in _PROBLEM_NAMES
    }
    return Problem(**_known(values, Problem._fields) | names)


@lru_cache(maxsize=64)
def _problems(text: str) -> tuple[Problem, ...]:
    """One load asks for its feeds several times."""
    return tuple(map(_problem, json.loads(text)))


def read_problems(text: str) -> list[Problem]:
    return list(_problems(text))
