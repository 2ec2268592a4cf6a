"""Reads the fixture files in cases/.

A case starts at `-- case: its title`. Its SQL is read with cases/schema.sql. Comments say what it gives:

    -- src.a, src.b -> dst.x     direct flows; a case lists all of them
    -- src.k ~> dst              indirect flows; likewise
    -- src.a? -> dst.x           an uncertain flow of either kind
    -- problem: some words       each problem, by a part of its text
"""

import re
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.tsql.syntax.scripts import Script
from mssql_lineage.tsql.workspace import Workspace

FOLDER = Path(__file__).parent / "cases"
SCHEMA = (FOLDER / "schema.sql").read_text()


class Case(NamedTuple):
    title: str
    sql: str
    direct: set
    indirect: set
    problems: list


def _pairs(sql, arrow):
    found = re.findall(rf"^-- (.+) {arrow} (.+)$", sql, re.M)
    return {(s, t) for sources, targets in found for s in sources.split(", ") for t in targets.split(", ")}


def all_cases():
    for path in sorted(FOLDER.glob("*.sql")):
        for text in path.read_text(encoding="utf-8").split("-- case: ")[1:]:
            title, _, sql = text.partition("\n")
            problems = re.findall(r"^-- problem: (.+)$", sql, re.M)
            yield Case(f"{path.stem}: {title}", sql, _pairs(sql, "->"), _pairs(sql, "~>"), problems)


def read(*texts, schema=SCHEMA, database="db"):
    workspace = Workspace()
    files = [(f"{at}.sql", text) for at, text in enumerate(texts)] + [("schema.sql", schema)]
    return workspace.read(workspace.add(Script(file, text, "here", database) for file, text in files))


def short(name):
    return str(name).removeprefix("here.").removeprefix("db.").removeprefix("dbo.")


def pairs(reading, kind="direct"):
    flows = (flow for flow in reading.flows if flow.kind == kind)
    return {(short(flow.source) + "?" * flow.evidence.uncertain, short(flow.target)) for flow in flows}
