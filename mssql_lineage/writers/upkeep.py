"""Prints what is unused, and the order of processes."""

from collections.abc import Iterable, Sequence

from mssql_lineage.model.names import Name
from mssql_lineage.questions.order import Step
from mssql_lineage.questions.unused import Unused
from mssql_lineage.writers import answers
from mssql_lineage.writers.native import Json
from mssql_lineage.writers.tree import short_name, short_place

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
    return each._asdict() | {"name": each.name._asdict(), "sources": sources}


def step_json(step: Step) -> Json:
    return step._asdict() | {
        "cycle_tables": [name._asdict() for name in step.cycle_tables],
        "writes": [name._asdict() for name in step.writes],
    }


def some(items: Iterable[str], most: int) -> str:
    texts = list(items)
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def without_implied_columns(found: Sequence[Unused]) -> list[Unused]:
    """A listed table speaks for its columns, but for those that feed nothing while it feeds something."""
    tables = {each.name: each.finding for each in found if not each.name.column}
    return [
        each
        for each in found
        if not each.name.column
        or each.name.whole_table not in tables
        or tables[each.name.whole_table] == "feeds unused" != each.finding
    ]


def print_unused(found: Sequence[Unused], format: str) -> None:
    if format != "table":
        rows = (
            (*each.name, *(getattr(each, field) for field in _UNUSED_FIELDS), "; ".join(each.tags))
            for each in found
        )
        answers.print_answer(format, (*Name._fields, *_UNUSED_FIELDS, "tags"), rows, map(unused_json, found))
        return
    several = len({each.name.system for each in found}) > 1
    answers.print_table(
        ("finding", "kind", "name", "place", "reason"),
        (
            (
                each.finding + ("?" if each.unread else ""),
                each.kind,
                each.name if several else each.name._replace(system=""),
                short_place(each.file, each.line),
                each.evidence
                + (f" Last seen written on {each.last_run[:10]}." if each.last_run else "")
                + (f" Unread code might use it: {each.unread}." if each.unread else ""),
            )
            for each in found
        ),
    )


def print_steps(steps: Sequence[Step], format: str) -> None:
    if format == "table":
        waves = {step.process: step.wave for step in steps}
        answers.print_table(
            ("wave", "process", "cycle", "writes", "needs"),
            (
                (
                    step.wave,
                    step.process,
                    "yes" if step.cycle else "",
                    some(map(short_name, step.writes), 1),
                    # The latest are those that decide its wave.
                    some(sorted(step.needs, key=lambda need: -waves[need]), 3),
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
        )
        for step in steps
    )
    answers.print_answer(format, Step._fields, rows, map(step_json, steps))
