"""Tasks for work on the project itself. They exist in a checkout only, not in the wheel."""

from devtasks.lint import lint
from devtasks.test import test

TASKS = [test, lint]
