"""The tasks behind both `invoke` and `mssql-lineage`. They parse flags and print; the API does the work."""

from invoke.collection import Collection

from mssql_lineage.tasks import capture, container, feeds, load, publish, query, render, server


def collection() -> Collection:
    tasks = Collection()
    for module in (load, feeds, capture, query, render, publish, container, server):
        for task in Collection.from_module(module).tasks.values():
            tasks.add_task(task)
    return tasks
