"""The tasks behind both `invoke` and `mssql-lineage`. They parse flags and print; the API does the work."""

import sys
from collections.abc import Sequence

from invoke.collection import Collection

from mssql_lineage.tasks import (
    capture,
    catalog,
    container,
    feeds,
    load,
    publish,
    query,
    render,
    server,
    trace,
)


def collection(words: Sequence[str] | None = None) -> Collection:
    """`words` is the command line, by default this process's own."""
    tasks = Collection()
    for module in (load, feeds, capture, trace, catalog, query, render, publish, container, server):
        for task in Collection.from_module(module).tasks.values():
            task.words = sys.argv if words is None else words
            tasks.add_task(task)
    return tasks
