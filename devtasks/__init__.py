"""Tasks for work on the project itself. They exist in a checkout only, not in the wheel."""

from invoke.collection import Collection

from devtasks.bench import bench
from devtasks.lint import lint
from devtasks.test import quick, test

TASKS = Collection(quick, test, lint, bench).tasks.values()
