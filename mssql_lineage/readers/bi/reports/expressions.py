"""Finds the fields in Power BI's query expressions, wherever in a report's JSON they stand."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mssql_lineage.readers.bi.reports.report import Field, Mention
from mssql_lineage.readers.interchange.nodes import Node

_FIELDS = ("Column", "Measure", "GroupRef", "Hierarchy", "HierarchyLevel", "PropertyVariationSource")
_AGGREGATES = (
    *("Sum", "Average", "Distinct count", "Minimum", "Maximum"),
    *("Count", "Median", "Standard deviation", "Variance"),
)
_STEERING = ("Where", "Filters", "OrderBy")
#: Power BI keeps these after their field has left the visual, and then ignores them.
_LEFTOVERS = ("selector", "expansionStates", "cachedDisplayNames", "cachedValueItems")


class _Scope(NamedTuple):
    #: The table of each alias. That of a subquery is empty.
    tables: Mapping[str, str]
    how: str
    shown: bool


def _table(source: Node, tables: Mapping[str, str]) -> str:
    if source.has("Entity"):
        return source["Entity"].name()
    if not source:
        return ""
    if (alias := source["Source"].text()) not in tables:
        raise source.fault("a field is of a table that its query does not name")
    return tables[alias]


def _field(kind: str, node: Node, tables: Mapping[str, str]) -> Field:
    """It has no table if it is a column of a subquery, whose own fields are found where they stand."""
    level = hierarchy = ""
    if kind == "HierarchyLevel":
        level, node, kind = node["Level"].name(), node["Expression"]["Hierarchy"], "Hierarchy"
    if kind == "Hierarchy":
        hierarchy = node["Hierarchy"].name()
        node = node["Expression"]["PropertyVariationSource"] or node
    table = _table(node["Expression"]["SourceRef"], tables)
    return Field(table, node["Property"].name(), hierarchy, level, kind == "Measure")


def _inner(key: str, node: Node, scope: _Scope) -> _Scope:
    if not scope.shown:
        return scope
    if key in _STEERING:
        return scope._replace(how="Filter", shown=False)
    if key == "Aggregation" and node["Function"].number() in range(len(_AGGREGATES)):
        return scope._replace(how=_AGGREGATES[node["Function"].number()])
    return scope


def mentions(start: Node, how: str, *, shown: bool = False, query: Node | None = None) -> Iterator[Mention]:
    """All at or under a node, in order. `query` is the one that it is a part of."""

    def aliases(node: Node) -> dict[str, str]:
        return {each["Name"].text(): each["Entity"].name() for each in node["From"]}

    waiting = [("", start, _Scope(aliases(query) if query else {}, how, shown))]
    while waiting:
        key, node, scope = waiting.pop()
        if type(node.value) is list:
            waiting += reversed([("", each, scope) for each in node])
        elif type(node.value) is not dict or key in _LEFTOVERS:
            continue
        elif key in ("NativeMeasure", "NativeColumn"):
            if dax := node["Expression"].text():
                yield Mention(Field("", dax=dax), scope.how, start.file, scope.shown)
        elif key in _FIELDS and node.has("Expression") and (field := _field(key, node, scope.tables)).table:
            yield Mention(field, scope.how, start.file, scope.shown)
        else:
            scope = _inner(key, node, scope)
            if node.has("From") and type(node["From"].value) is list:
                scope = scope._replace(tables={**scope.tables, **aliases(node)})
            inner = (name for name, value in node.value.items() if type(value) in (dict, list))
            waiting += reversed([(name, node[name], scope) for name in inner])
