"""Short ways to write lineage in tests."""

import csv
from typing import NamedTuple

from mssql_lineage.base.resources import resource
from mssql_lineage.feeds import loader
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.mappings import cells

EXAMPLE = resource("examples", "finance-hr.csv")
HEADER = ",".join(cells.NAME_HEADERS)


class Result(NamedTuple):
    code: int
    out: str
    err: str


def name(text):
    """`a.x` is column x of S.D.dbo.a, and `a` is that whole table."""
    return Name("S", "D", "dbo", *text.split("."))


def flow(source, target, process="P", kind="direct", **more):
    return Flow(name(source), name(target), process, kind, **more)


def short(found):
    return ".".join(filter(None, found[3:]))


def put(store, feed, *flows, force=False, **more):
    return loader.load(store, Reading(list(flows), **more), f"test {feed}", feed, force)


def current(store, **which):
    return sorted(record.flow for record in store.records(**which))


def write_mapping(path, flows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(cells.HEADERS)
        writer.writerows([*each.source, *each.target, *each[2:6]] for each in flows)
    return path
