"""The data that the browser reads. Each file is a script, since a page on a file share cannot fetch."""

import json
from datetime import datetime

from mssql_lineage.site import assets
from mssql_lineage.site.estate import Estate
from mssql_lineage.site.folder import Draft
from mssql_lineage.site.health import Health, minute_of
from mssql_lineage.site.links import table_link
from mssql_lineage.site.search_data import search_data
from mssql_lineage.site.trace_data import TraceData


def _write(draft: Draft, name: str, data: object) -> str:
    """In ASCII, so that no server's choice of encoding matters."""
    path = f"data/{name}.js"
    draft.write(path, f'lineage.receive("{name}",{json.dumps(data, separators=(",", ":"))});\n'.encode())
    return path


def write_estate(draft: Draft, estate: Estate, health: Health) -> list[str]:
    """A file for each table, so that a trace reads only what it reaches; and the tree's and the search's."""
    traces = TraceData(estate, health)
    return [
        *(_write(draft, table_link(table).page, traces.of(table)) for table in estate.tables),
        *(_write(draft, name, data) for name, data in search_data(estate).items()),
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
    _write(draft, "unread", {"marks": marks})
    assets.write(draft)
