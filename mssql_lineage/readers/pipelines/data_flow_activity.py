"""Follows the activities that run data flows, and the data flows that no activity runs."""

from collections import Counter
from functools import partial

from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines.activity_step import ActivityStep, Findings
from mssql_lineage.readers.pipelines.dataflows import running, wrangling
from mssql_lineage.readers.pipelines.documents import Json, Placed, part
from mssql_lineage.readers.pipelines.library import Library
from mssql_lineage.readers.pipelines.resources import DATA_FLOW, PIPELINE, Factory, Resource
from mssql_lineage.tsql.state.step import MOST_FOLLOWED, Run


def _follow(step: ActivityStep, flow: Resource, reference: Json) -> None:
    is_power_query = flow.type == "wranglingdataflow"
    (wrangling if is_power_query else running).follow(step, flow, reference)


def follow(step: ActivityStep) -> None:
    reference = part(step.settings, "dataflow")
    flow = step.resource(DATA_FLOW, reference)
    step.findings.data_flows.add((step.factory, flow.name))
    _follow(step, flow, reference)


def data_flows(library: Library) -> list[tuple[Factory, Resource]]:
    """A flowlet or a library does nothing alone. Those beside a pipeline's file are read for its sake."""
    return [
        (factory, each)
        for factory in library.factories.values()
        for each in factory.all(DATA_FLOW)
        if each.type not in ("flowlet", "udflibrary") and not each.file.startswith("../")
    ]


def follow_alone(run: Run, findings: Findings) -> None:
    """Each data flow that no pipeline runs is a process of its own, with its parameters' defaults."""
    library = findings.library
    named = (each for factory in library.factories.values() for each in factory.resources.values())
    namesakes = Counter(fold(each.name) for each in named if each.kind in (PIPELINE, DATA_FLOW))
    for factory, flow in data_flows(library):
        if (factory, flow.name) in findings.data_flows:
            continue
        process = flow.name if namesakes[fold(flow.name)] == 1 else f"{factory.name}.dataflow.{flow.name}"
        activity = Placed(name=flow.name, type="ExecuteDataFlow")
        activity.line, run.budget = flow.line, MOST_FOLLOWED
        step = ActivityStep(run, findings, factory, flow.file, process, activity, {})
        step.attempt(partial(_follow, step, flow, {}))
