"""Prints where tagged data has spread."""

from collections.abc import Sequence

from mssql_lineage.model.names import Name
from mssql_lineage.questions.tagged import Tagged
from mssql_lineage.writers import answers
from mssql_lineage.writers.native import Json
from mssql_lineage.writers.tree import short_name


def tagged_json(row: Tagged) -> Json:
    names = {"name": row.name._asdict(), "source": row.source._asdict()}
    return row._asdict() | names | {"path": [name._asdict() for name in row.path]}


def holds(row: Tagged) -> str:
    if len(row.path) == 1:
        return "tagged"
    return "may hold" if not row.certain else "copy" if row.copied else "derived"


def _table_row(row: Tagged, has_one_system: bool) -> list[str]:
    name = str(row.name._replace(system="") if has_one_system else row.name)
    if not row.name.column:
        name += " (every column)" if row.certain else " (any column)"
    source, via = (short_name(each, row.name) for each in (row.source, row.path[-2:][0]))
    return [row.tag, name, holds(row), source if row.path[1:] else "", via if row.path[2:] else ""]


def _csv_row(row: Tagged) -> list[object]:
    flags = ("yes" if flag else "no" for flag in (row.copied, row.certain))
    return [*row.name, row.tag, row.source, " > ".join(map(str, row.path)), *flags]


def print_tagged(rows: Sequence[Tagged], format: str) -> None:
    if format == "table":
        has_one_system = len({row.name.system for row in rows}) == 1
        lines = (_table_row(row, has_one_system) for row in rows)
        answers.print_table(("tag", "name", "holds", "source", "via"), lines)
    else:
        header = (*Name._fields, "tag", "source", "path", "copied", "certain")
        answers.print_answer(format, header, map(_csv_row, rows), map(tagged_json, rows))
