"""Says how a process is run: its steps, what it calls, and what starts it."""

from collections.abc import Iterator, Sequence

from mssql_lineage.base.console import some
from mssql_lineage.questions.process_graph import ListedStep, in_words
from mssql_lineage.questions.processes import Process
from mssql_lineage.writers import answers
from mssql_lineage.writers.tree import short_name, short_place


def _step_lines(steps: Sequence[ListedStep]) -> list[str]:
    numbers = {step.process: number for number, step in enumerate(steps, 1)}
    rows = (
        (
            numbers[step.process],
            "· " * (step.level - 1) + step.title,
            ", ".join(str(numbers[each]) for each in step.after if each in numbers),
            some(map(short_name, step.calls), 3),
            short_place(step.file, step.line),
        )
        for step in steps
    )
    return answers.table_lines(("step", "name", "after", "runs", "place"), rows)


def how_it_runs(found: Process) -> Iterator[str]:
    # A job and its package may have one name.
    for each in found.definitions:
        own = {step.process for step in each.steps}
        yield f"Is the {in_words(each)}"
        yield from _step_lines([step for step in found.steps if step.process in own])
    yield from _step_lines(() if found.definitions else found.steps)
    listed = {name for step in found.steps for name in step.calls}
    yield from (f"Calls {callee}" for callee in found.calls if callee not in listed)
    yield from (f"Runs after {step}" for step in found.after)
    yield from (f"Is called by {caller}" for caller in found.callers)
    yield from (f"Is run by the {in_words(each)}" for each in found.run_by)
