"""Follows an ExecuteDataFlow activity."""

from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.documents import get
from mssql_lineage.readers.pipelines.resources import DATA_FLOW


def follow(step: ActivityStep) -> None:
    flow = step.resource(DATA_FLOW, get(step.settings, "dataflow"))
    step.may_use_anything()
    step.fault(f"its data flow {flow.name} is not followed")
