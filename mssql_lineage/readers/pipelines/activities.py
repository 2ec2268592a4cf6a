"""Follows an activity that holds no others, by its type."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from mssql_lineage.readers.pipelines import copies, data_flow_activity, datasets, opaque, queries, sources
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.documents import part
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable


def _touches(step: ActivityStep) -> None:
    """It moves no data, but fails if its table or file is gone."""
    with step.step.only_for_usages("read"), suppress(Unreadable):
        dataset = sources.dataset_of(step, {}, part(step.settings, "dataset"))
        datasets.relation(step, dataset, "write" if step.kind.lower() == "delete" else "read")


def _idle(step: ActivityStep) -> None:
    """It moves no data, and starts nothing that does."""


#: The types that each follows, with spaces between.
_TYPES: dict[Callable[[ActivityStep], Any], str] = {
    copies.follow: "Copy",
    queries.lookup: "Lookup",
    queries.script: "Script",
    queries.procedure: "SqlServerStoredProcedure SqlPoolStoredProcedure",
    data_flow_activity.follow: "ExecuteDataFlow ExecuteWranglingDataflow",
    opaque.package: "ExecuteSSISPackage",
    opaque.notebook: "SynapseNotebook TridentNotebook DatabricksNotebook DatabricksSparkPython",
    opaque.request: "WebActivity WebHook PBISemanticModelRefresh",
    _touches: "GetMetadata Validation Delete",
    _idle: "Wait Fail Office365Outlook Office365Email Teams MicrosoftTeams",
}
_HANDLERS = {kind.lower(): handler for handler, kinds in _TYPES.items() for kind in kinds.split()}


def follow(step: ActivityStep) -> Any:
    """Gives the activity's output."""
    return _HANDLERS.get(step.kind.lower(), opaque.other)(step) or HOLE
