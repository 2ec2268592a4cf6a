"""Chooses what each page's picture shows. A table's is bounded, so that the site grows linearly."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from mssql_lineage.console import count
from mssql_lineage.model import Direction, Flow, Kind, Name
from mssql_lineage.questions.changes import Changes
from mssql_lineage.render.picture import SVG_AND_PNG, Picture
from mssql_lineage.site.estate import WAYS, Estate
from mssql_lineage.site.links import table_link

#: A table's picture goes a step further while it stays within these.
_MOST_STEPS, _FEW_FLOWS, _FEW_TABLES = 4, 70, 14
#: With more flows than this, lines between columns cannot be told apart.
_MOST_COLUMN_FLOWS = 400


class Figure(NamedTuple):
    flows: list[Flow]
    picture: Picture
    #: Tells the reader what is left out.
    note: str = ""
    #: The pages that boxes would lead to, had their tables not been dropped.
    gone: tuple[str, ...] = ()


def _figure(
    flows: Iterable[Flow],
    level: str,
    note: str = "",
    focus: Name | None = None,
    depth: int | None = None,
    process: str = "",
) -> Figure:
    """Only what is drawn is kept of a flow, so that a new note or run draws nothing again."""
    drawn = sorted({Flow(*flow[:4]) for flow in flows})
    picture = Picture((level,), focus, depth=depth, process=process, indirect=True, format=SVG_AND_PNG)
    return Figure(drawn, picture, note)


def _steps(estate: Estate, table: Name, way: Direction) -> Iterator[Iterator[Flow]]:
    """The flows of each step in turn. Each step must be read to its end before the next."""
    seen, frontier = {table}, [table]

    def step(names: list[Name]) -> Iterator[Flow]:
        for name in names:
            for record in estate.leaving(name, way):
                if (far := record.flow.ends(way)[1]) not in seen:
                    seen.add(far)
                    frontier.append(far)
                yield record.flow

    while True:
        names, frontier = frontier, []
        yield step(names)


def _is_small(flows: set[Flow]) -> bool:
    return len({end[:4] for flow in flows for end in (flow.source, flow.target)}) <= _FEW_TABLES


def _further(flows: set[Flow], steps: list[Iterator[Flow]]) -> set[Flow] | None:
    """With one more step each way, unless that is too much. A hub next door is not read to its end."""
    wider = set(flows)
    for step in steps:
        for flow in step:
            wider.add(flow)
            if len(wider) > max(_FEW_FLOWS, len(flows)):
                return None
    return wider if wider == flows or _is_small(wider) else None


def of_table(estate: Estate, table: Name) -> Figure:
    walks = [_steps(estate, table, way) for way in WAYS]
    flows, depth, whole = {flow for walk in walks for flow in next(walk)}, 1, False
    while not whole:
        wider = _further(flows, [next(walk) for walk in walks])
        whole = wider == flows
        if wider is None or depth == _MOST_STEPS:
            break
        flows, depth = wider, depth + 1
    level = "column" if len(flows) <= _MOST_COLUMN_FLOWS else "table"
    notes = [
        "Everything upstream and downstream is shown."
        if whole
        else f"Shown to {count(depth, 'step')} each way; the lineage goes further.",
        *["There are too many flows to draw each column."] * (level == "table"),
    ]
    return _figure(flows, level, " ".join(notes), table, None if whole else depth)


def _mainly_direct(flows: list[Flow]) -> tuple[list[Flow], str]:
    direct = [flow for flow in flows if flow.kind == "direct"]
    if not direct or len(direct) == len(flows):
        return flows, ""
    return direct, "Joins and filters are left out here. Each table's page shows them."


def of_level(estate: Estate, level: str) -> Figure:
    flows, note = _mainly_direct([record.flow for record in estate.records])
    return _figure(flows, level, note)


def of_system(estate: Estate, system: Name) -> Figure:
    tables = (table for database in estate.systems[system] for table in estate.databases[database])
    return _figure(estate.around(tables), "database", "", system, 1)


def of_database(estate: Estate, database: Name) -> Figure:
    flows, note = _mainly_direct(estate.around(estate.databases[database]))
    return _figure(flows, "table", note, database, 1)


def of_process(estate: Estate, process: str) -> Figure:
    return _figure((record.flow for record in estate.processes[process]), "table", process=process)


def of_changes(changes: Changes, estate: Estate) -> Figure | None:
    """The renderer knows two more kinds of flow than the model does."""
    kinds = {"added": changes.added, "removed": changes.removed}
    flows = [record.flow._replace(kind=cast(Kind, kind)) for kind in kinds for record in kinds[kind]]
    if not flows:
        return None
    dropped = {end.whole_table for flow in flows for end in (flow.source, flow.target)} - set(estate.tables)
    figure = _figure(flows, "column" if len(flows) <= _MOST_COLUMN_FLOWS else "table")
    return figure._replace(gone=tuple(sorted(table_link(table).page for table in dropped)))
