"""Moves what the T-SQL reader found in a manifest's scripts to the nodes' own files and lines."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.dbt.scripts import Origin

_VERB = "CREATE"


def at_sources(reading: Reading, origins: Mapping[str, Origin]) -> Reading:
    """A line that Jinja made, or of a file that is not at hand, is 0."""

    def place(file: str, line: int) -> dict[str, Any]:
        origin = origins.get(file)
        return {"file": origin.node.file, "line": origin.lines.get(line, 0)} if origin else {}

    def of_flow(flow: Flow) -> Flow:
        return flow._replace(evidence=flow.evidence._replace(**place(*flow.evidence[1:3])))

    def of_usage(usage: Usage) -> Usage:
        is_ours = usage.file in origins and origins[usage.file].is_query and usage.line == 1
        return usage._replace(**place(usage.file, usage.line), text="" if is_ours else usage.text)

    def of_problem(problem: Problem) -> Problem:
        if not (origin := origins.get(problem.file)):
            return problem
        cause = problem.cause.removeprefix(f"{_VERB}: ") if origin.is_query else problem.cause
        return problem._replace(file=origin.node.file, place="", cause=f"in its compiled code, {cause}")

    def is_wanted(file: str) -> bool:
        return file not in origins or origins[file].node.kind != "test"

    def is_real(usage: Usage) -> bool:
        """A view's script writes a table only in form, and a stand-in for the catalog is no code at all."""
        if not (origin := origins.get(usage.file)):
            return True
        is_view = origin.is_query and origin.node.is_view
        return not origin.is_stand_in and not (is_view and usage.use == "write")

    usages = filter(is_real, reading.usages)
    return replace(
        reading,
        flows=list(map(of_flow, reading.flows)),
        usages=list(dict.fromkeys(map(of_usage, usages))),
        problems=[of_problem(each) for each in reading.problems if is_wanted(each.file)],
        coverage=[each._replace(**place(each.file, each.line)) for each in reading.coverage],
        defects=[each._replace(**place(each.file, each.line)) for each in reading.defects],
        objects=[each._replace(**place(each.file, each.line)) for each in reading.objects],
    )
