import csv
import random
from pathlib import Path

from mssql_lineage.model.flows import Evidence
from tests.helpers import flow


def rows(folder, table):
    """A table as the model reads it from its file."""
    with (Path(folder) / "data" / f"{table}.csv").open(encoding="utf-8-sig", newline="") as file:
        return [{key: cell.removeprefix("'") for key, cell in row.items()} for row in csv.DictReader(file)]


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def tangle(seed):
    """Flows with cycles, whole tables, and indirect and uncertain steps."""
    pick = random.Random(seed)
    names = [f"{table}{column}" for table in "abcdefg" for column in (".x", ".y", ".z", "")]
    return [
        flow(
            *pick.sample(names, 2),
            process=f"P{number}",
            kind=pick.choice(["direct", "direct", "indirect"]),
            evidence=Evidence(uncertain=pick.random() < 0.2),
        )
        for number in range(22)
    ]
