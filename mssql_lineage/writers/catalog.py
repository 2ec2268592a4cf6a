"""Prints objects and usages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mssql_lineage.base.console import some
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.names import Name
from mssql_lineage.writers import answers
from mssql_lineage.writers.native import object_json, usage_json
from mssql_lineage.writers.tree import short_name, short_place

_SHOWN = 3


def print_objects(objects: Sequence[CatalogObject], format: str) -> None:
    if format == "table":
        answers.print_table(
            ("kind", "name", "type", "keys", "tags", "place", "steps", "schedules", "description"),
            (
                (
                    each.kind,
                    each.name,
                    each.data_type + (" not null" if each.nullable is False else ""),
                    ", ".join(each.keys),
                    ", ".join(each.tags),
                    short_place(each.file, each.line),
                    len(each.steps) or "",
                    "; ".join(each.schedules),
                    each.description,
                )
                for each in objects
            ),
        )
        return
    header = (*Name._fields, "kind", "data_type", "description", "tags", "file", "line", "nullable", "keys")
    nullable = {True: "yes", False: "no", None: ""}
    rows = (
        (
            *each.name,
            each.kind,
            each.data_type,
            each.description,
            "; ".join(each.tags),
            each.file,
            each.line,
            nullable[each.nullable],
            "; ".join(each.keys),
        )
        for each in objects
    )
    answers.print_answer(format, header, rows, map(object_json, objects))


def _use(usage: Usage) -> str:
    return usage.use if usage.certain else f"may {usage.use}"


def _some(items: Iterable[object], most: int = _SHOWN) -> str:
    return some(dict.fromkeys(map(str, items)), most)


def _process(process: str, file: str) -> str:
    """A script's process is its path, which its place shows well enough."""
    return "(script)" if process == file else process


def _others(usages: Iterable[Usage], asked: Name, most: int = _SHOWN) -> str:
    """Their names, but for the one that was asked about."""
    names = (each.name for each in usages if each.name != asked)
    return _some(
        (name.column if name.whole_table == asked else short_name(name, asked) for name in names), most
    )


def _usage_rows(usages: Sequence[Usage], asked: Name) -> Iterable[Sequence[object]]:
    """A row for each line of code."""
    lines: dict[tuple[str, str, int, str], list[Usage]] = defaultdict(list)
    for usage in usages:
        lines[usage.process, usage.file, usage.line, usage.text].append(usage)
    for (process, file, line, text), found in lines.items():
        yield (
            _process(process, file),
            _some(map(_use, found)),
            short_place(file, line),
            _others(found, asked),
            text,
        )


def print_usages(usages: Sequence[Usage], asked: Name, format: str) -> None:
    if format == "table":
        answers.print_table(("process", "use", "place", "name", "text"), _usage_rows(usages, asked))
        return
    header = (*Name._fields, "process", "use", "file", "line", "text", "certain", "last_run")
    rows = ((*each.name, *each[1:6], "yes" if each.certain else "no", each.last_run) for each in usages)
    answers.print_answer(format, header, rows, map(usage_json, usages))


def by_process(usages: Iterable[Usage], asked: Name) -> list[str]:
    """A line for each process and file. Those that use the name itself come first."""
    groups: dict[tuple[str, str], list[Usage]] = defaultdict(list)
    for usage in sorted(usages, key=lambda each: not asked.holds(each.name)):
        groups[usage.process, usage.file].append(usage)
    rows = []
    for (process, file), found in groups.items():
        lines = sorted({each.line for each in found} - {0})
        place = short_place(file, 0) + (f":{_some(lines)}" if lines else "")
        rows.append((_process(process, file), _some(map(_use, found)), place, _others(found, asked, 1)))
    return [f"  {line}" for line in answers.table_lines(("",) * 4, rows)[1:]]
