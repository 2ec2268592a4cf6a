"""The processes in waves: each needs only those of earlier waves, unless they are in a cycle."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.questions import step_choice, unread
from mssql_lineage.questions.conflicts import Conflict, conflicts
from mssql_lineage.questions.graphs import components, reached, reverse
from mssql_lineage.questions.inventory import Inventory
from mssql_lineage.questions.models import is_query_time, is_reporting
from mssql_lineage.questions.needs import Dependencies, Needs, audit_tables
from mssql_lineage.questions.process_graph import ProcessGraph, live_schedules
from mssql_lineage.questions.work import Workload


class Step(NamedTuple):
    wave: int
    process: str
    needs: tuple[str, ...]
    cycle: bool
    #: The tables through which it needs others of its cycle.
    cycle_tables: tuple[Name, ...]
    #: Audit tables come last.
    writes: tuple[Name, ...]
    #: The processes that run it.
    called_by: tuple[str, ...]
    #: The outermost jobs, packages and pipelines that run it, and when they start.
    run_by: tuple[str, ...] = ()
    schedules: tuple[str, ...] = ()
    #: Where it is run without waiting for a writer of what it reads.
    conflicts: tuple[Conflict, ...] = ()


class Cycle(NamedTuple):
    processes: list[str]
    tables: list[Name]


class Schedule(NamedTuple):
    steps: list[Step]
    cycles: list[Cycle]
    #: The audit tables that were set aside, because they would have made a cycle.
    audit_tables: list[Name]
    #: Why a step or a need may be missing.
    warnings: list[str]
    #: The patterns to ignore that fit nothing.
    unmatched: list[str]
    #: Those of all the steps, the surest first.
    conflicts: list[Conflict]


def _in_order(processes: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(processes, key=lambda process: (fold(process), process)))


def _without_waits_for_callers(needs: Needs, workload: Workload) -> Needs:
    """A procedure that fills a table, calls another on it, and reads the result is in no cycle."""
    number, callers = components(needs), reverse(workload.calls)
    found = dict(needs)
    for process, others in needs.items():
        if process in callers and (mutual := {other for other in others if number[other] == number[process]}):
            mutual.intersection_update(reached(callers, [process]))
            found[process] = {other: tables for other, tables in others.items() if other not in mutual}
    return found


def _waves(needs: Needs, workload: Workload, audit: Collection[Name]) -> tuple[list[Step], list[Cycle]]:
    number, callers = components(needs), reverse(workload.calls)
    members: dict[int, list[str]] = defaultdict(list)
    for process in _in_order(needs):
        members[number[process]].append(process)
    waves: dict[int, int] = {}
    steps, cycles = [], []
    for at, group in sorted(members.items(), reverse=True):
        earlier = {number[other] for process in group for other in needs[process]} - {at}
        waves[at] = 1 + max((waves[each] for each in earlier), default=0)
        closing: set[Name] = set()
        for process in group:
            own = {table for other, by in needs[process].items() if number[other] == at for table in by}
            closing |= own
            steps.append(
                Step(
                    waves[at],
                    process,
                    _in_order(needs[process]),
                    len(group) > 1,
                    tuple(sorted(own)),
                    tuple(sorted(workload.steps[process].writes, key=lambda table: (table in audit, table))),
                    _in_order(each for each in callers.get(process, ()) if isinstance(each, str)),
                )
            )
        cycles += [Cycle(group, sorted(closing))] if closing else []
    return sorted(steps, key=lambda step: (step.wave, fold(step.process))), sorted(cycles)


def _warnings(inventory: Inventory, listed: Collection[str], workload: Workload) -> list[str]:
    """Unread code in these steps, and in what is no step, since it may be one."""
    # A measure or a visual is never one.
    no_steps = {flow.process for flow in inventory.flows if is_query_time(flow, inventory)}
    no_steps.update(each.process for each in inventory.usages if is_reporting(each.name))
    no_steps.update(workload.steps)
    problems = [
        f"in {feed.name}, {problem}"
        for feed in sorted(inventory.feeds)
        for problem in feed.problems
        if not unread.is_blind(problem) and (problem.process in listed or problem.process not in no_steps)
    ]
    return [*unread.gaps(inventory.feeds), *problems]


def _as_stated(steps: list[Step], graph: ProcessGraph, found: list[Conflict]) -> Iterator[Step]:
    by_reader = defaultdict(list)
    for conflict in found:
        by_reader[conflict.reader].append(conflict)
    for step in steps:
        starters = graph.started_by(step.process)
        yield step._replace(
            run_by=_in_order({each.process for each in starters}),
            schedules=tuple(dict.fromkeys(words for each in starters for words in live_schedules(each))),
            conflicts=tuple(by_reader[step.process]),
        )


def schedule(inventory: Inventory, to: Name | None, after: str, ignore: Sequence[str]) -> Schedule:
    workload = Workload(inventory)
    unmatched = step_choice.leave_out(workload, ignore)
    audit = audit_tables(workload.steps, inventory)
    step_choice.leave_out_drivers(workload, audit)
    found = Dependencies(workload.steps, audit)
    graph = ProcessGraph(inventory.objects.values(), inventory.usages)
    wanted = set(found.needs)
    if to:
        wanted.intersection_update(
            reached(found.needs, step_choice.needed_for(to, inventory, workload, found))
        )
    if after:
        needed_by = reverse(found.needs)
        wanted.intersection_update(reached(needed_by, step_choice.failed(after, inventory, workload, graph)))
    needs = {
        process: {other: tables for other, tables in others.items() if other in wanted}
        for process, others in _without_waits_for_callers(found.needs, workload).items()
        if process in wanted
    }
    touched = {table for process in wanted for table in workload.steps[process].reads}
    steps, cycles = _waves(needs, workload, audit)
    warnings = _warnings(inventory, wanted, workload)
    stated = conflicts(graph, workload.steps, found.needs, audit, inventory.flows)
    stated = [each for each in stated if each.reader in wanted]
    steps = list(_as_stated(steps, graph, stated))
    return Schedule(steps, cycles, sorted(found.set_aside & touched), warnings, unmatched, stated)
