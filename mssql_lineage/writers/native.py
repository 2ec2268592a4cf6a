"""Our own JSON shapes. Programs rely on these keys: add to them, never change them."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.reading import Problem
from mssql_lineage.questions.current import distinct_flows
from mssql_lineage.questions.trace import Reached
from mssql_lineage.questions.tree import Branch
from mssql_lineage.stores.base import NEVER, Feed, Record

Json = dict[str, Any]


def flow_json(flow: Flow) -> Json:
    parts: Json = {"source": flow.source, "target": flow.target, "evidence": flow.evidence}
    return flow._asdict() | {key: part._asdict() for key, part in parts.items()}


def record_json(record: Record) -> Json:
    return flow_json(record.flow) | {"feed": record.feed, "since": record.since.isoformat(timespec="seconds")}


def problem_json(problem: Problem) -> Json:
    lists = {key: getattr(problem, key) for key in ("tables", "procedures", "columns", "missing_code")}
    return problem._asdict() | {key: [name._asdict() for name in names] for key, names in lists.items()}


def object_json(each: CatalogObject) -> Json:
    sources = [source._asdict() | {"name": source.name._asdict()} for source in each.sources]
    steps = [step._asdict() for step in each.steps]
    return each._asdict() | {"name": each.name._asdict(), "sources": sources, "steps": steps}


def usage_json(usage: Usage) -> Json:
    return usage._asdict() | {"name": usage.name._asdict()}


def branch_json(branch: Branch) -> Json:
    return branch._asdict() | {"name": branch.name and branch.name._asdict()}


def feed_json(feed: Feed) -> Json:
    loaded = None if feed.loaded == NEVER else feed.loaded.isoformat(timespec="seconds")
    shown = {key: value for key, value in feed._asdict().items() if key != "cataloged"}
    return shown | {"loaded": loaded, "problems": list(map(problem_json, feed.problems))}


def seen(row: Reached) -> list[str]:
    """Each way in which the row's flows were seen. "both" needs one flow that code and a run both show."""
    return sorted({flow.evidence.seen for flow in distinct_flows(row.flows)} - {""})


def reached_json(row: Reached) -> Json:
    return row._asdict() | {
        "name": row.name._asdict(),
        "path": [name._asdict() for name in row.path],
        "seen": seen(row),
        "flows": [record_json(record) for record in row.flows],
    }


def write_array(items: Iterable[Json], out: BinaryIO) -> None:
    """One item to a line, so that big arrays stream and their diffs read well."""
    out.write(b"[")
    for index, item in enumerate(items):
        out.write((b",\n" if index else b"\n") + json.dumps(item).encode())
    out.write(b"\n]\n")


def write_json(flows: Sequence[Flow], out: BinaryIO) -> None:
    write_array(map(flow_json, flows), out)
