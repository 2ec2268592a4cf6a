"""The code that names a table and moves none of its data. No flow shows it, and it breaks all the same."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import Direction
from mssql_lineage.model.names import Name, fold
from mssql_lineage.site.code import Place
from mssql_lineage.site.estate import WAYS, Estate
from mssql_lineage.site.links import Link

_VERBS = {"read": "reads", "filter": "filters", "write": "writes", "call": "calls", "define": "defines"}


class User(NamedTuple):
    process: str
    link: Link
    uses: list[str]
    #: The first line that names it.
    code: Place


def is_own(usage: Usage) -> bool:
    """A table's own keys and indexes go when it goes."""
    return usage.use == "define" and f".{fold(usage.process)}".endswith(f".{'.'.join(usage.name.key[2:4])}")


def verbs(usages: Iterable[Usage]) -> list[str]:
    uses = {each.use for each in usages}
    return [verb for use, verb in _VERBS.items() if use in uses]


def first(usages: Iterable[Usage]) -> Usage:
    return min(usages, key=lambda each: (not each.file, each.file, each.line))


def unshown(estate: Estate, name: Name, way: Direction) -> list[Usage]:
    """Up, the code that writes a table or column. Down, all that uses it, but for the flows into it."""
    if not (usages := estate.usages_of(name)):
        return []
    flowing = {way: {record.flow.process for record in estate.leaving(name, way)} for way in WAYS}
    if not name.column:
        # A flow within the table is no sign of a dependent, unless it is the table's own computed column.
        leaving = (each.flow for each in estate.leaving(name, "down") if each.flow.target[:4] != name[:4])
        flowing["down"] = {flow.process for flow in leaving}.union(
            flowing["down"].intersection(estate.own_processes.get(name, ()))
        )

    def is_unshown(usage: Usage) -> bool:
        if usage.use == "write":
            return usage.process not in flowing["up"]
        return (
            way == "down" and usage.process not in flowing["down"] and bool(name.column or not is_own(usage))
        )

    return list(filter(is_unshown, usages))


def users_of(estate: Estate, name: Name, way: Direction) -> list[User]:
    return by_process(estate, unshown(estate, name, way))


def by_process(estate: Estate, usages: Iterable[Usage]) -> list[User]:
    groups: dict[str, list[Usage]] = defaultdict(list)
    for usage in usages:
        groups[usage.process].append(usage)
    return [
        User(process, estate.link_of_process(process), verbs(found), estate.code.of(first(found)))
        for process, found in sorted(groups.items(), key=lambda group: fold(group[0]))
    ]
