"""Turns what following a feed's code gave into its reading: flows, problems and coverage."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import VERSIONING, Flow
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Covered, Problem, Reading
from mssql_lineage.tsql.state.outcome import Outcome
from mssql_lineage.tsql.state.step import with_both
from mssql_lineage.tsql.state.temporaries import NOT_MADE

_MOST_CAUSES = 3


def _problem(outcome: Outcome) -> Problem:
    causes = list(outcome.faults)
    more = [f"and {len(causes) - _MOST_CAUSES} more"] if len(causes) > _MOST_CAUSES else []
    process, file, line = outcome.place
    cause = f"{outcome.verb}: {'; '.join(causes[:_MOST_CAUSES] + more)}"
    lists = (outcome.tables, outcome.procedures, outcome.columns, outcome.missing_code)
    names = (tuple(sorted(each)) for each in lists)
    return Problem(
        file, f"line {line}" if line else "", cause, process, tuple(sorted(outcome.mentions)), *names
    )


@dataclass(frozen=True)
class _Keeps:
    """Code that can no longer be read keeps the earlier flows that it may still give."""

    names: dict[str, set[str]]
    whole: set[str]

    def __call__(self, flow: Flow) -> bool:
        mentioned = self.names.get(fold(flow.process)) or self.names.get(flow.evidence.file) or ()
        return fold(flow.process) in self.whole or any(fold(end.table) in mentioned for end in flow[:2])


def _keeps(unparsed: list[Outcome]) -> _Keeps:
    names: dict[str, set[str]] = {}
    whole = set()
    for outcome in unparsed:
        owner = fold(outcome.place.process) or outcome.place.file
        names.setdefault(owner, set()).update(outcome.mentions)
        is_body = outcome.verb in ("BATCH", "PROCEDURE", "FUNCTION", "TRIGGER", "VIEW")
        if (is_body or outcome.is_whole_process) and outcome.place.process:
            whole.add(owner)
    return _Keeps(names, whole)


def _needs_caller(outcome: Outcome) -> bool:
    """The fault of a #table also comes by way of a variable, a cursor or a result set."""
    return outcome.needs_caller or any(fault.endswith(NOT_MADE) for fault in outcome.faults)


def _merged(known: Flow, again: Flow) -> Flow:
    """Of the places that turn a table's versioning on, its own definition says most."""
    is_nearer = again.notes == VERSIONING and known.evidence.via_process and not again.evidence.via_process
    return again if is_nearer else with_both(known, again)


def reading(
    flows: Iterable[Flow],
    usages: Iterable[Usage],
    outcomes: Iterable[tuple[object, Outcome]],
    resolved_by_caller: Container[object] = (),
) -> Reading:
    """`resolved_by_caller` has the statements that had no fault once a caller had made their #tables."""
    merged: dict[object, Flow] = {}
    for flow in flows:
        merged[flow[:4]] = _merged(merged[flow[:4]], flow) if flow[:4] in merged else flow
    result = Reading(list(merged.values()), usages=list(usages))
    faulty: list[Outcome] = []
    # At one place, a statement that moves data comes before what was only read there.
    for key, outcome in sorted(outcomes, key=lambda each: (*each[1].place[1:], not each[1].moves_data)):
        if not outcome.faults or (key in resolved_by_caller and _needs_caller(outcome)):
            result.coverage.append(Covered("understood", outcome.verb, *outcome.place))
        elif outcome.moves_data:
            covered = Covered("not understood", outcome.verb, *outcome.place)
            result.coverage.append(
                covered._replace(status="partly understood") if outcome.has_sources else covered
            )
            faulty.append(outcome)
        elif faulty and faulty[-1].place == outcome.place:
            faulty[-1].may_use(outcome)
        else:
            faulty.append(outcome)
    result.problems = list(map(_problem, faulty))
    if unparsed := [outcome for outcome in faulty if outcome.parse_failed and outcome.moves_data]:
        result.keeps = _keeps(unparsed)
    return result
