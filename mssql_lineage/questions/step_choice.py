"""Which processes an order leaves out, and which it starts from."""

from collections.abc import Iterable, Sequence

from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import ends_with, fits, split, split_pattern
from mssql_lineage.questions.graphs import reached, reverse
from mssql_lineage.questions.inventory import Inventory
from mssql_lineage.questions.needs import Dependencies
from mssql_lineage.questions.process_graph import ProcessGraph
from mssql_lineage.questions.work import Workload


def _fits_process(process: str, pattern: str) -> bool:
    parts, own = split_pattern(pattern), split(process)
    return (
        fold(pattern) == fold(process)
        or fits(fold(pattern), process)
        or (len(own) >= len(parts) and all(map(fits, parts, own[-len(parts) :])))
    )


def leave_out(workload: Workload, patterns: Sequence[str]) -> list[str]:
    """Gives the patterns that fit nothing."""
    steps, unmatched = workload.steps, []
    tables = {table for work in steps.values() for table in (*work.reads, *work.writes)}
    ignored: set[Name | str] = set()
    for pattern in patterns:
        parts = split_pattern(pattern)
        found: list[Name | str] = [table for table in tables if ends_with(table, parts)]
        found += [process for process in steps if _fits_process(process, pattern)]
        unmatched += [] if found else [pattern]
        ignored.update(found)
    for process, work in list(steps.items()):
        for columns in (work.reads, work.writes):
            for table in [table for table in columns if table in ignored]:
                del columns[table]
        if process in ignored or not work.writes:
            del steps[process]
    return unmatched


def leave_out_drivers(workload: Workload, audit: dict[Name, set[str]]) -> None:
    """One that runs other steps, and itself only keeps the log, would run them all out of turn."""
    steps = workload.steps
    working = [process for process, work in steps.items() if not work.writes.keys() <= audit.keys()]
    for caller in reached(reverse(workload.calls), working).keys() - working:
        if isinstance(caller, str) and caller in steps:
            for table in steps.pop(caller).writes:
                audit[table].discard(caller)


def _started_by(doers: Iterable[str | Name], workload: Workload) -> list[str]:
    """The steps that these are, call, or run as part of."""
    starts = list(doers)
    hosts = [host for doer in starts for host in workload.hosts.get(doer, ())]
    found = (*hosts, *reached(workload.calls, starts))
    return [each for each in found if isinstance(each, str) and each in workload.steps]


def needed_for(name: Name, inventory: Inventory, workload: Workload, found: Dependencies) -> list[str]:
    table = name.whole_table
    known = {*inventory.objects, *(each for work in workload.steps.values() for each in work.writes)}
    held = [table] if name.table else [each for each in known if not each.column and name.holds(each)]
    held = list(reached(inventory.synonyms, held))
    doers = [workload.doer(each) for each in held]
    called = [each for each in reached(workload.calls, doers) if isinstance(each, str)]
    return [*found.writing(workload.behind(doers)), *(each for each in called if each in workload.steps)]


def failed(process: str, inventory: Inventory, workload: Workload, graph: ProcessGraph) -> list[str]:
    """A job, package or pipeline stands for all of its steps. An earlier release stored only their names."""
    inside = [each for each in (*workload.steps, *workload.calls) if str(each).startswith(f"{process} / ")]
    inside += graph.below(process)
    names = (workload.doer(each.name) for each in inventory.owners(process, ""))
    return _started_by([process, *inside, *names], workload)
