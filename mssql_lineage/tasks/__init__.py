"""The tasks behind both `invoke` and `mssql-lineage`. They parse flags and print; the API does the work."""

import sys
from collections.abc import Sequence

from invoke.collection import Collection

from mssql_lineage.tasks import (
    assistant,
    capture,
    catalog,
    container,
    feeds,
    load,
    mapping,
    publish,
    query,
    render,
    review,
    server,
    tagged,
    trace,
    upkeep,
)


def collection(words: Sequence[str] | None = None) -> Collection:
    """`words` is the command line, by default this process's own."""
    tasks = Collection()
    jobs = (review, upkeep, tagged, mapping, assistant)
    for module in (load, feeds, capture, trace, catalog, query, *jobs, render, publish, container, server):
        for task in Collection.from_module(module).tasks.values():
            task.words = sys.argv if words is None else words
            tasks.add_task(task)
    return tasks
