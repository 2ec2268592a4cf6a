"""The lists of unused objects, tagged data and run order. Each is bounded, and says what it cut."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from mssql_lineage.base.console import some
from mssql_lineage.config.settings import Config
from mssql_lineage.model.names import Name
from mssql_lineage.questions import order, unused
from mssql_lineage.questions.inventory import Inventory
from mssql_lineage.questions.tagged import Tagged
from mssql_lineage.site.estate import Estate
from mssql_lineage.site.health import Health
from mssql_lineage.site.links import Link
from mssql_lineage.stores.base import Store
from mssql_lineage.writers.upkeep import without_implied_columns

UNUSED = Link("Unused", "list-unused")
TAGGED = Link("Tagged data", "list-tagged")
ORDER = Link("Run order", "list-order")
ALL = (UNUSED, TAGGED, ORDER)
#: The rows of one list, the warnings above it, and the links in one cell.
MOST_ROWS, MOST_WARNINGS, MOST_LINKS = 1000, 20, 8


def _warnings(health: Health, warnings: list[str]) -> dict[str, Any]:
    stale = (each.text for each in health.doubts if each.state in ("stale", "never loaded"))
    found = [*stale, *warnings]
    return {"warnings": [health.public(each) for each in found[:MOST_WARNINGS]], "warned": len(found)}


def _unused(estate: Estate, health: Health, survey: unused.Survey) -> dict[str, Any]:
    """The columns of one table with one finding share a row."""
    objects, groups = [], defaultdict[tuple[Name, str, str], list[unused.Unused]](list)
    for each in without_implied_columns(survey.unused):
        if each.name.column:
            groups[each.name.whole_table, each.finding, each.unread].append(each)
        else:
            objects.append(each)
    return _warnings(health, survey.warnings) | {
        "unmatched": survey.unmatched,
        "without_reports": [estate.link(each) for each in survey.without_reports[:MOST_ROWS]],
        "objects": [
            {
                "link": estate.link(each.name),
                "kind": estate.kind(each.name),
                "finding": each.finding,
                "evidence": each.evidence,
                "last_run": each.last_run[:10],
                "unread": health.public(each.unread),
                "code": estate.code.of(estate.objects[each.name]) if each.name in estate.objects else None,
            }
            for each in objects[:MOST_ROWS]
        ],
        "columns": [
            {
                "link": estate.link(table),
                "finding": finding,
                "evidence": some(dict.fromkeys(each.evidence for each in found), 2).replace(".,", "."),
                "unread": health.public(unread),
                "columns": [each.name.column for each in found],
            }
            for (table, finding, unread), found in list(groups.items())[:MOST_ROWS]
        ],
        "totals": {"objects": len(objects), "columns": len(groups)},
    }


def _how(row: Tagged) -> str:
    if row.name == row.source:
        return "tagged"
    return "may hold it" if not row.certain else "copied" if row.copied else "derived"


def _tagged(estate: Estate, health: Health) -> dict[str, Any]:
    """The tags share the rows, so that a large one hides no other."""
    tags: dict[str, list[Tagged]] = defaultdict(list)
    for row in estate.spread.rows:
        tags[row.tag].append(row)
    most = max(MOST_ROWS // max(len(tags), 1), 1)
    tables = {row.name.whole_table for row in estate.spread.rows}
    unread = {each for table in tables for each in health.mentioning(table, or_any=True)}
    return _warnings(health, [each.text for each in health.doubts if each.state in ("failed", "unread")]) | {
        "idle": estate.spread.idle,
        "unread": len(unread),
        "tags": [
            (
                tag,
                [
                    (estate.link(row.name), _how(row), estate.link(row.source), len(row.path) - 1)
                    for row in rows[:most]
                ],
                len(rows),
            )
            for tag, rows in tags.items()
        ],
    }


def _order(estate: Estate, health: Health, schedule: order.Schedule) -> dict[str, Any]:
    process, waves = estate.link_of_process, {step.process: step.wave for step in schedule.steps}
    return _warnings(health, schedule.warnings) | {
        "audit": [estate.link(each) for each in schedule.audit_tables[:MOST_ROWS]],
        "conflicts": [
            {
                "finding": each.finding,
                "table": estate.link(each.table),
                "reader": process(each.reader),
                "writer": process(each.writer),
                "stated_by": process(each.stated_by),
            }
            for each in schedule.conflicts[:MOST_ROWS]
        ],
        "steps": [
            {
                "wave": step.wave,
                "link": process(step.process),
                "cycle": [estate.link(each) for each in step.cycle_tables[:MOST_LINKS]],
                "is_in_cycle": step.cycle,
                # The latest are those that decide its wave.
                "needs": list(map(process, sorted(step.needs, key=lambda need: -waves[need])[:MOST_LINKS])),
                "more": max(len(step.needs) - MOST_LINKS, 0),
                "run_by": list(map(process, step.run_by)),
                "when": "; ".join(step.schedules),
            }
            for step in schedule.steps[:MOST_ROWS]
        ],
        "totals": {
            "steps": len(schedule.steps),
            "conflicts": len(schedule.conflicts),
            "waves": max(waves.values(), default=0),
            "cycles": len(schedule.cycles),
        },
    }


def of_store(
    store: Store, estate: Estate, health: Health, config: Config
) -> Iterator[tuple[str, Link, dict[str, Any]]]:
    """Each list's template, link and values."""
    inventory = Inventory(store)
    yield "unused", UNUSED, _unused(estate, health, unused.survey(inventory, config.entry_points))
    yield "tagged", TAGGED, _tagged(estate, health)
    yield "order", ORDER, _order(estate, health, order.schedule(inventory, None, "", ()))
