"""Prints what is unused, and the order of processes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mssql_lineage.base.console import count, some
from mssql_lineage.model.names import Name
from mssql_lineage.questions.conflicts import Conflict
from mssql_lineage.questions.order import Step
from mssql_lineage.questions.unused import Unused
from mssql_lineage.writers import answers
from mssql_lineage.writers.native import Json
from mssql_lineage.writers.tree import short_name, short_place

#: More columns of one table than this, with one finding, share a row.
_MOST_COLUMNS = 5
_UNUSED_FIELDS = (
    "kind",
    "data_type",
    "description",
    "file",
    "line",
    "finding",
    "reason",
    "unread",
    "last_run",
)


def unused_json(each: Unused) -> Json:
    sources = [source._asdict() | {"name": source.name._asdict()} for source in each.sources]
    steps = [step._asdict() for step in each.steps]
    return each._asdict() | {"name": each.name._asdict(), "sources": sources, "steps": steps}


def step_json(step: Step) -> Json:
    return step._asdict() | {
        "cycle_tables": [name._asdict() for name in step.cycle_tables],
        "writes": [name._asdict() for name in step.writes],
        "conflicts": [each._asdict() | {"table": each.table._asdict()} for each in step.conflicts],
    }


def conflict_text(each: Conflict) -> str:
    def step(name: str, line: int, process: str) -> str:
        inner = process.removeprefix(f"{name} / ")
        return f"{name} ({short_place(each.file, line)}" + ("" if process == name else f", in {inner}") + ")"

    reader = step(each.reader_step, each.reader_line, each.reader)
    writer = step(each.writer_step, each.writer_line, each.writer)
    if each.finding == "before":
        return f"{reader} reads {short_name(each.table)} before {writer} writes it."
    return f"{reader} reads {short_name(each.table)}, and does not wait for {writer}, which writes it."


def without_implied_columns(found: Sequence[Unused]) -> list[Unused]:
    """A listed table speaks for its columns."""
    tables = {each.name for each in found if not each.name.column}
    return [each for each in found if not (each.kind == "column" and each.name.whole_table in tables)]


def _unused_rows(found: Sequence[Unused], every_column: bool) -> Iterator[Sequence[object]]:
    groups: dict[tuple[object, ...], list[Unused]] = defaultdict(list)
    for each in found:
        groups[each.name.whole_table, each.kind, each.finding, bool(each.unread)].append(each)
    several = len({each.name.system for each in found}) > 1
    for group in groups.values():
        folded = len(group) > _MOST_COLUMNS and not every_column
        for each in group[:1] if folded else group:
            name = each.name if several else each.name._replace(system="")
            sentences = (
                f"{some((column.name.column for column in group), 3)}." if folded else each.evidence,
                each.last_run and f"Last seen written on {each.last_run[:10]}.",
                each.unread and f"Unread code might use it: {each.unread}.",
            )
            yield (
                each.finding + ("?" if each.unread else ""),
                count(len(group), each.kind) if folded else each.kind,
                name.whole_table if folded else name,
                short_place(each.file, each.line),
                " ".join(filter(None, sentences)),
            )


def print_unused(found: Sequence[Unused], format: str, *, every_column: bool) -> None:
    if format != "table":
        rows = (
            (*each.name, *(getattr(each, field) for field in _UNUSED_FIELDS), "; ".join(each.tags))
            for each in found
        )
        answers.print_answer(format, (*Name._fields, *_UNUSED_FIELDS, "tags"), rows, map(unused_json, found))
        return
    answers.print_table(("finding", "kind", "name", "place", "reason"), _unused_rows(found, every_column))


def print_steps(steps: Sequence[Step], format: str) -> None:
    if format == "table":
        waves = {step.process: step.wave for step in steps}
        answers.print_table(
            ("wave", "process", "cycle", "writes", "needs", "run by", "when"),
            (
                (
                    step.wave,
                    step.process,
                    "yes" if step.cycle else "",
                    some(map(short_name, step.writes), 1),
                    # The latest are those that decide its wave.
                    some(sorted(step.needs, key=lambda need: -waves[need]), 3),
                    some(step.run_by, 2),
                    some(step.schedules, 1),
                )
                for step in steps
            ),
        )
        return
    rows = (
        (
            step.wave,
            step.process,
            "; ".join(step.needs),
            "yes" if step.cycle else "no",
            *("; ".join(map(str, each)) for each in (step.cycle_tables, step.writes, step.called_by)),
            *("; ".join(each) for each in (step.run_by, step.schedules)),
            " ".join(map(conflict_text, step.conflicts)),
        )
        for step in steps
    )
    answers.print_answer(format, Step._fields, rows, map(step_json, steps))
