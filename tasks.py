"""Hands the package's tasks, and those for working on it, to Invoke."""

from devtasks import TASKS
from mssql_lineage.tasks import collection

namespace = collection()
for _task in TASKS:
    namespace.add_task(_task)
