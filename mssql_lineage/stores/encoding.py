"""How both stores keep a flow's evidence and a feed's problems: as JSON text."""

import json
from functools import lru_cache

from mssql_lineage.model.flows import Evidence
from mssql_lineage.model.reading import Problem


@lru_cache(maxsize=4096)
def write_evidence(evidence: Evidence) -> str:
    given = {key: value for key, value in evidence._asdict().items() if value}
    return json.dumps(given) if given else ""


@lru_cache(maxsize=4096)
def read_evidence(text: str) -> Evidence:
    return Evidence(**json.loads(text or "{}"))


def read_problems(text: str) -> list[Problem]:
    return [Problem._make([*row[:4], tuple(row[4])]) for row in json.loads(text)]
