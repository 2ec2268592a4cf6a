"""Chooses what each page's picture shows. A table's is bounded, so that the site grows linearly."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import starmap
from typing import NamedTuple, cast

from mssql_lineage.base.console import count
from mssql_lineage.model.flows import Flow, Kind
from mssql_lineage.model.names import Name
from mssql_lineage.questions.changes import Changes
from mssql_lineage.render.picture import LEVELS, Picture
from mssql_lineage.render.stated import Row, Stated
from mssql_lineage.site.estate import WAYS, Estate
from mssql_lineage.site.links import Link, table_link

#: A table's picture goes a step further while it stays within these.
_MOST_STEPS, _FEW_LINES, _FEW_TABLES = 5, 100, 12
#: Tables' pictures are most of a site's time and size, so with more tables than this they have fewer lines.
_LARGE_ESTATE, _FEWER_LINES = 500, 40
#: With more lines than the first, joins and filters would hide the rest. With more than the second, or
#: more tables than the third, lines between columns cannot be told apart.
_MOST_MIXED_LINES, _MOST_LINES, _MOST_TABLES = 120, 300, 50
#: Room for that many on one page, where a column's path can be lit.
_LONG_SIDE = 12_000


class Figure(NamedTuple):
    flows: list[Flow]
    picture: Picture
    #: Tells the reader what is left out.
    note: str = ""
    #: The pages that boxes would lead to, had their tables not been dropped.
    gone: tuple[str, ...] = ()
    #: Steps and calls, for the process level.
    stated: tuple[Row, ...] = ()
    #: A page whose picture shows these flows already, so that `--png levels` does not draw them again.
    shown_on: Link | None = None


def _figure(
    flows: Iterable[Flow],
    level: str,
    note: str = "",
    focus: Name | None = None,
    depth: int | None = None,
    process: str = "",
) -> Figure:
    """Only what is drawn is kept of a flow, so that a new note or run draws nothing again."""
    drawn = list(starmap(Flow, sorted(dict.fromkeys(flow[:4] for flow in flows))))
    picture = Picture((level,), focus, depth=depth, process=process, indirect=True, format="svg")
    return Figure(drawn, picture, note)


def _lines(flows: Iterable[Flow]) -> set[tuple[Name, Name]]:
    return {(flow.source, flow.target) for flow in flows}


class _Reach(NamedTuple):
    flows: list[Flow]
    depth: int
    #: No flow leads further.
    whole: bool


def _reach(estate: Estate, table: Name, kinds: tuple[Kind, ...]) -> _Reach:
    """The first step each way, and more while they are few. A hub next door is not read to its end."""
    few = _FEWER_LINES if len(estate.tables) > _LARGE_ESTATE else _FEW_LINES
    frontier = [(table, way) for way in WAYS]
    seen, flows, lines = set(frontier), set[Flow](), set[tuple[Name, Name]]()
    for depth in range(_MOST_STEPS + 1):
        most, found, onward = max(few, len(lines)), set(), []
        for name, way in frontier:
            for flow in (each.flow for each in estate.leaving(name, way) if each.flow.kind in kinds):
                found.add(flow)
                lines.add((flow.source, flow.target))
                if depth and len(lines) > most:
                    return _Reach(list(flows), depth, False)
                if (far := (flow.ends(way)[1], way)) not in seen:
                    seen.add(far)
                    onward.append(far)
        # A step with no new flow may still reach a name from its other side, and go on from there.
        if not onward and found <= flows:
            return _Reach(list(flows), depth, True)
        if depth == _MOST_STEPS or (depth and len({end[:4] for line in lines for end in line}) > _FEW_TABLES):
            break
        flows |= found
        frontier = onward
    return _Reach(list(flows), depth, False)


def _fits(flows: Iterable[Flow], most: int = _MOST_LINES) -> bool:
    lines = _lines(flows)
    return 0 < len(lines) <= most and len({end[:4] for line in lines for end in line}) <= _MOST_TABLES


def _of_columns(flows: list[Flow], note: str, table: Name, depth: int | None = None) -> Figure:
    figure = _figure(flows, "column", note.strip(), table, depth)
    return figure._replace(picture=replace(figure.picture, max_side=_LONG_SIDE))


def of_table(estate: Estate, table: Name) -> Figure:
    """Joins and filters soon reach everything, so a larger picture has only the table's own, or none."""
    reach = _reach(estate, table, ("direct", "indirect"))
    if reach.whole and _fits(reach.flows, _MOST_MIXED_LINES):
        return _of_columns(reach.flows, "Everything upstream and downstream is shown.", table)
    own = estate.around([table])
    reach = _reach(estate, table, ("direct",))
    depth = max(reach.depth, 1)
    further = "" if reach.whole else f"Shown to {count(depth, 'step')} each way; the lineage goes further. "
    if _fits(mixed := [*reach.flows, *own], _MOST_MIXED_LINES if reach.flows else _MOST_LINES):
        note = "Other tables' joins and filters are left out." if estate.has_indirect else ""
        return _of_columns(mixed, further + note, table, depth)
    if _fits(reach.flows):
        return _of_columns(
            reach.flows,
            further + ("Joins and filters are left out." if estate.has_indirect else ""),
            table,
            depth,
        )
    return _figure(own, "table", "Shown to 1 step each way. The columns are too many to draw.", table, 1)


def of_copied_source(estate: Estate, table: Name) -> Figure | None:
    """In a large estate, a source that is only copied to one table may share that table's picture."""
    if len(estate.tables) <= _LARGE_ESTATE or estate.by_column(table, "up"):
        return None
    own = [record.flow for record in estate.leaving(table, "down")]
    if len({flow.target.whole_table for flow in own}) != 1:
        return None
    copy = own[0].target.whole_table
    if sum(1 for _ in estate.leaving(copy, "up")) > len(own):
        return None
    figure = of_table(estate, copy)
    if not _lines(own) <= _lines(figure.flows):
        return None
    name = ".".join(filter(None, (copy.database, table_link(copy).text)))
    note = f"The picture centres on {name}, the only known table that this one feeds. {figure.note}"
    return figure._replace(note=note.strip())


def _mainly_direct(estate: Estate, tables: Collection[Name]) -> tuple[list[Flow], str]:
    """A table that is only joined or filtered by keeps those flows, so that every table is drawn."""
    flows = estate.around(tables)
    if not estate.has_indirect:
        return flows, ""
    direct = [flow for flow in flows if flow.kind == "direct"]
    alone = set(tables) - {end.whole_table for flow in direct for end in flow[:2]}
    drawn = direct + estate.around(alone)
    if set(drawn) == set(flows):
        return flows, ""
    kept = ", but for tables that have no other flow" if len(drawn) > len(direct) else ""
    return drawn, f"Joins and filters are left out here{kept}. Each table's page shows them."


def of_levels(estate: Estate, groups: Mapping[str, tuple[str, ...]]) -> dict[str, Figure]:
    flows, note = _mainly_direct(estate, estate.tables)
    figure = _figure(flows, "table", note)
    return {
        level: figure._replace(picture=replace(figure.picture, levels=(level,), groups=tuple(groups.items())))
        for level in LEVELS
    }


def of_system(estate: Estate, system: Name) -> Figure:
    tables = (table for database in estate.systems[system] for table in estate.databases[database])
    return _figure(estate.around(tables), "database", "", system, 1)


def of_database(estate: Estate, database: Name) -> Figure:
    flows, note = _mainly_direct(estate, estate.databases[database])
    return _figure(flows, "table", note, database, 1)


def of_schema(estate: Estate, schema: Name) -> Figure | None:
    """None if no table of it is in a flow."""
    tables = estate.databases.get(Name(schema.system, schema.database), [])
    flows, note = _mainly_direct(estate, [each for each in tables if each.schema == schema.schema])
    return _figure(flows, "table", note, schema, 1) if flows else None


def of_group(
    estate: Estate, group: str, tables: Iterable[Name], groups: Mapping[str, tuple[str, ...]]
) -> Figure | None:
    """`tables` are the group's, and `groups` all of the settings. None if no table of it is in a flow."""
    flows, note = _mainly_direct(estate, list(tables))
    # A table may fit several groups, and the renderer gives it to the first.
    ordered = tuple(({group: groups[group]} | dict(groups)).items())
    figure = _figure(flows, "table", note)
    picture = replace(figure.picture, groups=ordered, focus_group=group, depth=1)
    return figure._replace(picture=picture) if flows else None


def of_runner(stated: Stated, process: str) -> Figure | None:
    """The steps of a job, package or pipeline. None if it has none. `Stated(store)` serves for all."""
    if not stated.has_steps(process):
        return None
    return _figure([], "process", process=process)._replace(stated=stated.below(process))


def of_process(estate: Estate, process: str) -> Figure:
    """In a large estate, one that writes a single table may leave its picture to that table's page."""
    flows = [record.flow for record in estate.processes[process]]
    figure = _figure(flows, "table", process=process)
    if len(estate.tables) > _LARGE_ESTATE and len({flow.target.whole_table for flow in flows}) == 1:
        return figure._replace(shown_on=table_link(flows[0].target.whole_table))
    return figure


def of_changes(changes: Changes, estate: Estate) -> Figure | None:
    """The renderer knows two more kinds of flow than the model does."""
    kinds = {"added": changes.added, "removed": changes.removed}
    flows = [record.flow._replace(kind=cast(Kind, kind)) for kind in kinds for record in kinds[kind]]
    if not flows:
        return None
    dropped = {end.whole_table for flow in flows for end in (flow.source, flow.target)} - set(estate.tables)
    figure = _figure(flows, "column" if _fits(flows) else "table")
    return figure._replace(gone=tuple(sorted(table_link(table).page for table in dropped)))
