"""The tasks behind both `invoke` and `mssql-lineage`. They parse flags and print; the API does the work."""

from invoke.collection import Collection

from mssql_lineage.tasks import asking, capturing, container, drawing, feeding, keeping, publishing, serving


def collection() -> Collection:
    tasks = Collection()
    for module in (feeding, keeping, capturing, asking, drawing, publishing, container, serving):
        for task in Collection.from_module(module).tasks.values():
            tasks.add_task(task)
    return tasks
