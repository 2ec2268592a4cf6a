"""The renderer's rows for calls, and for what jobs, packages and pipelines state.

templates/sql/draw.sql.j2 makes the same rows inside SQL Server.
"""

from collections.abc import Iterable, Iterator

from mssql_lineage.model.catalog import ORCHESTRATOR_KINDS
from mssql_lineage.model.names import Name
from mssql_lineage.questions.graphs import reached
from mssql_lineage.stores.base import Selection, Store

Row = tuple[str, ...]
_OTHER, _PROCESS, _KIND = 8, 10, 11


def _row(kind: str, process: str, of: str, other: str, within: str = "", position: str = "") -> Row:
    return (*Name("", table=within, column=position), *Name("", schema=of, table=other), process, kind)


def _rows(store: Store) -> Iterator[Row]:
    runnable = {each.name: each for each in store.objects(Selection(column="")) if each.process}
    for usage in store.usages(Selection(column="")):
        if usage.use == "call" and (callee := runnable.get(usage.name)):
            yield _row("call", usage.process, callee.kind, callee.process)
    for each in runnable.values():
        if each.kind == "view":
            yield _row("view", each.process, "view", "")
        elif each.kind in ORCHESTRATOR_KINDS:
            yield from (_row("runner", each.process, each.kind, words) for words in each.schedules or [""])
            for position, step in enumerate(each.steps):
                yield _row("step", each.process, each.kind, step.process, step.within, str(position))
                yield from (_row("after", other, "", step.process) for other in step.after)


def stated_rows(store: Store) -> list[Row]:
    return sorted(set(_rows(store)))


def processes_of(rows: Iterable[Row]) -> set[str]:
    return {
        name
        for row in rows
        for name in (row[_PROCESS], row[_OTHER] if row[_KIND] != "runner" else "")
        if name
    }


class Stated:
    """A store's rows, read once for the pictures of many jobs, packages and pipelines."""

    def __init__(self, store: Store) -> None:
        self._rows: dict[str, list[Row]] = {}
        for row in stated_rows(store):
            self._rows.setdefault(row[_PROCESS], []).append(row)
        self._runs = {
            process: [row[_OTHER] for row in rows if row[_KIND] in ("step", "call")]
            for process, rows in self._rows.items()
        }

    def has_steps(self, process: str) -> bool:
        return any(row[_KIND] == "step" for row in self._rows.get(process, ()))

    def below(self, process: str) -> tuple[Row, ...]:
        """Those of a process, and of all that it leads to."""
        return tuple(
            sorted(row for each in reached(self._runs, [process]) for row in self._rows.get(each, ()))
        )
