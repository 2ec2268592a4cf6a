"""Follows an activity that holds no others, by its type."""

from collections.abc import Callable
from typing import Any

from mssql_lineage.readers.pipelines import data_flow_activity
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.tsql.syntax.tokens import HOLE

_HANDLERS: dict[str, Callable[[ActivityStep], Any]] = {
    "executedataflow": data_flow_activity.follow,
    "executewranglingdataflow": data_flow_activity.follow,
}
#: These move no data, and start nothing that does.
_IDLE = (
    "wait",
    "fail",
    "validation",
    "getmetadata",
    "office365outlook",
    "office365email",
    "teams",
    "microsoftteams",
)


def follow(step: ActivityStep) -> Any:
    """Gives the activity's output."""
    if handler := _HANDLERS.get(step.kind.lower()):
        return handler(step) or HOLE
    if step.kind.lower() not in _IDLE:
        step.fault("what it does is not followed")
    return HOLE
