"""The page of a procedure, function, trigger, script, job, package, pipeline or step."""

from collections import defaultdict
from typing import Any, NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import fits_name
from mssql_lineage.model.reading import Problem
from mssql_lineage.questions.process_graph import ListedStep, is_disabled, live_schedules
from mssql_lineage.site import facts, table_page
from mssql_lineage.site.code import Place
from mssql_lineage.site.estate import Estate
from mssql_lineage.site.facts import Named, Way
from mssql_lineage.site.health import Health
from mssql_lineage.site.links import Link, process_link, step_anchor
from mssql_lineage.site.users import by_process
from mssql_lineage.stores.base import Record

#: A process with more flows lists only these. Each is on its target's page too.
MOST_FLOWS = 2000


class Step(NamedTuple):
    #: As 2.1, for the first within the second.
    number: str
    level: int
    anchor: str
    #: With no page, if this row is all that there is of it.
    link: Link
    #: The numbers of those that it waits for.
    after: list[str]
    does: dict[str, list[Link]]
    code: Place


def _does(estate: Estate, processes: list[str]) -> dict[str, list[Named]]:
    usages = [each for process in processes for each in estate.usages_by(process)]
    flows = [each.flow for process in processes for each in estate.processes.get(process, ())]

    def named(uses: tuple[str, ...], flowing: list[Name]) -> list[Named]:
        return facts.named(estate, (each for each in usages if each.use in uses), flowing)

    return {
        "reads": named(("read", "filter"), [flow.source for flow in flows]),
        "writes": named(("write",), [flow.target for flow in flows]),
        "calls": named(("call",), []),
        "defines": named(("define",), []),
    }


def _steps(estate: Estate, listed: list[ListedStep]) -> list[Step]:
    numbers: dict[str, str] = {}
    counts: list[int] = []
    for step in listed:
        counts = [*counts, 0][: step.level]
        counts[-1] += 1
        numbers[step.process] = ".".join(map(str, counts))
    found = []
    for step in listed:
        link, owner = estate.link_of_process(step.process), estate.graph.owner[step.process]
        does = _does(estate, [step.process])
        found.append(
            Step(
                numbers[step.process],
                step.level,
                step_anchor(step.process),
                Link(step.title, "" if link.anchor else link.page),
                [numbers[each] for each in step.after if each in numbers],
                {
                    "runs" if verb == "calls" else verb: [each.link for each in does[verb]]
                    for verb in ("calls", "reads", "writes")
                    if does[verb]
                },
                estate.code.at(estate.code.feed_of(owner), step.file, step.line),
            )
        )
    return found


def _flows(estate: Estate, records: list[Record]) -> list[tuple[Link, list[tuple[Link, list[Way]]]]]:
    """By the table, and then the column, that they go into."""
    tables: dict[Name, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        tables[record.flow.target.whole_table][record.flow.target.column].append(record)
    return [
        (
            estate.link(table),
            [
                (estate.link(table.with_column(column)), facts.ways(estate, tables[table][column]))
                for column in (*estate.all_columns(table), "")
                if column in tables[table]
            ],
        )
        for table in sorted(tables, key=lambda table: table.key)
    ]


def values(estate: Estate, health: Health, process: str, dynamic: list[Problem]) -> dict[str, Any]:
    """`dynamic` has the unread code that works out which procedure to call."""
    graph, defined, records = estate.graph, estate.definitions(process), estate.processes.get(process, [])
    listed, names = graph.steps_of(process), [each.name for each in defined]
    parts = [process, *(step.process for step in listed)]
    does = _does(estate, parts)
    owner = graph.owner.get(process)
    places = {each.link.place for found in does.values() for each in found}
    mentions = (
        each for name in names for each in health.mentioning(name) if fold(each.process) != fold(process)
    )
    trail = facts.trail(estate, names[0]) if names else []
    if owner:
        trail = [*facts.trail(estate, owner.name), process_link(owner.process)]
    return {
        "kind": estate.kind_of_process(process),
        "here": places.pop() if len(places) == 1 else estate.link(names[0]).place if names else "",
        "trail": trail,
        "definitions": [
            (facts.about(estate, each.name), estate.code.of(each), each.schedules) for each in defined
        ],
        "stated": facts.stated_by(records),
        "after": [estate.link_of_process(each) for each in graph.after.get(process, ())],
        "run_by": [
            (
                process_link(each.process),
                each.kind,
                "disabled" if is_disabled(each) else "; ".join(each.schedules),
            )
            for each in graph.starters_of(process)
            if each.name not in names
        ],
        "steps": _steps(estate, listed),
        "does": does,
        "unclear_titles": facts.namesakes(each.link for found in does.values() for each in found),
        "is_callable": any(each.kind != "trigger" and not live_schedules(each) for each in defined),
        "callers": by_process(estate, (each for name in names for each in estate.usages_of(name))),
        "may_call": facts.linked(estate, mentions),
        "dynamic": sum(
            any(fits_name(pattern, name) for pattern in each.procedures for name in names) for each in dynamic
        ),
        "doubts": health.doubts,
        "results": [
            each
            for name in names
            if not estate.has_table_page(name)
            for each in table_page.columns(estate, name)
        ],
        "writer": None,
        "total": len(records),
        "shown": min(len(records), MOST_FLOWS),
        "flows": _flows(estate, records[:MOST_FLOWS]),
        "unread": facts.linked(estate, (each for part in parts for each in health.within(part))),
    }
