"""How both stores keep evidence and problems: as JSON objects. A key that is not known is passed over."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from mssql_lineage.model.flows import Evidence
from mssql_lineage.model.reading import Problem

#: Format 1 has each problem as an array of these.
_PROBLEM_ARRAY = ("file", "place", "cause", "process", "mentions")


def _known(values: Mapping[str, Any], fields: Iterable[str]) -> dict[str, Any]:
    found = {key: values[key] for key in fields if key in values}
    return {key: tuple(value) if isinstance(value, list) else value for key, value in found.items()}


@lru_cache(maxsize=4096)
def write_evidence(evidence: Evidence) -> str:
    given = {key: value for key, value in evidence._asdict().items() if value}
    return json.dumps(given) if given else ""


@lru_cache(maxsize=4096)
def read_evidence(text: str) -> Evidence:
    return Evidence(**_known(json.loads(text or "{}"), Evidence._fields))


def write_problems(problems: Iterable[Problem]) -> str:
    return json.dumps([problem._asdict() for problem in problems])


def _problem(stored: list[Any] | dict[str, Any]) -> Problem:
    values = dict(zip(_PROBLEM_ARRAY, stored, strict=False)) if isinstance(stored, list) else stored
    return Problem(**_known(values, Problem._fields))


def read_problems(text: str) -> list[Problem]:
    return [_problem(each) for each in json.loads(text)]
