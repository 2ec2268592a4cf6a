"""The data that the browser reads. Each file is a script, since a page on a file share cannot fetch."""

import json
from collections import defaultdict
from datetime import datetime

from mssql_lineage.model.names import Name, fold
from mssql_lineage.site import assets
from mssql_lineage.site.estate import WAYS, Estate
from mssql_lineage.site.folder import Draft
from mssql_lineage.site.health import Health, minute_of
from mssql_lineage.site.links import database_link, process_link, system_link, table_link
from mssql_lineage.site.users import users_of


def _write(draft: Draft, name: str, data: object) -> str:
    """In ASCII, so that no server's choice of encoding matters."""
    path = f"data/{name}.js"
    draft.write(path, f'lineage.receive("{name}",{json.dumps(data, separators=(",", ":"))});\n'.encode())
    return path


def write_table(draft: Draft, estate: Estate, health: Health, table: Name) -> str:
    """One step each way from a table. assets/walk.js joins these into whole paths."""
    tables = {table: 0}
    data: dict[str, object] = {}
    texts = set(table)
    for way in WAYS:
        data[way] = rows = []
        for record in estate.leaving(table, way):
            flow = record.flow
            near, far = flow.ends(way)
            number = tables.setdefault(far.whole_table, len(tables))
            rows.append([near.column, number, far.column, *flow[2:6], flow.evidence.seen])
            texts.update(far)
    data["tables"] = [[*each[:4], table_link(each).page] for each in tables]
    # A browser cannot fold case as Python does, beyond ASCII.
    data["folded"] = [[text, fold(text)] for text in sorted(texts) if not text.isascii()]
    data["unread"] = len(health.mentioning(table))
    data["mayBeAny"] = len(health.mentioning(table, or_any=True))
    data["users"] = [
        [way, column, [each.process for each in users]]
        for way in WAYS
        for column in ("", *estate.columns(table))
        if (users := users_of(estate, table._replace(column=column), way))
    ]
    return _write(draft, table_link(table).page, data)


def write_catalog(draft: Draft, estate: Estate) -> list[str]:
    """The tree and the search. Columns are most of it, and are read only once someone searches."""
    systems = [
        [
            *system_link(system)[:2],
            [
                [*database_link(each)[:2], [table_link(table)[:2] for table in estate.databases[each]]]
                for each in databases
            ],
        ]
        for system, databases in estate.systems.items()
    ]
    processes = [process_link(process)[:2] for process in sorted(estate.processes, key=fold)]
    # A table's number is its place in the tree.
    columns = defaultdict(list)
    for number, table in enumerate(estate.tables):
        for column in estate.columns(table):
            columns[column].append(number)
    return [
        _write(draft, "catalog", {"systems": systems, "processes": processes}),
        _write(draft, "columns", sorted(columns.items())),
    ]


def write_problems(draft: Draft, problems: object) -> None:
    _write(draft, "problems", problems)


def write_nightly(draft: Draft, health: Health, now: datetime) -> None:
    """All that changes with the date is here, and not in the pages."""
    status = {
        "published": now.isoformat(),
        "when": minute_of(now),
        "maxAgeDays": health.max_age_days,
        "doubts": [each._asdict() for each in health.doubts],
        "fresh": list(health.fresh.items()),
        "advice": list(health.advice.values()),
    }
    _write(draft, "status", status)
    marks = sorted({mark for _, marks in health.unread for mark in marks})
    processes = sorted({each.process for each, _ in health.unread} - {""})
    _write(draft, "unread", {"marks": marks, "processes": processes})
    assets.write(draft)
