"""Puts modules in the order in which the fewest, and the cheapest, have to be followed again."""

from collections.abc import Iterator

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.syntax.definitions import Module

_DEEPEST_CALLS = 6


def _procedures(found: list[Module]) -> list[Module]:
    """Those that reach dynamic SQL cost most, so they wait for the columns that the others infer.

    Then callees come first. By depth, so that workers seldom guess wrong.
    """
    dynamic = {fold(module.name.table) for module in found if module.runs_text}
    ranks = {(name := fold(module.name.table)): (name in dynamic, 0) for module in found}
    for _ in range(_DEEPEST_CALLS):
        below = dict(ranks)
        for module in found:
            called = (below.get(fold(parts[-1])) for parts in module.callees if parts)
            above = ((is_dynamic, depth + 1) for is_dynamic, depth in filter(None, called))
            name = fold(module.name.table)
            ranks[name] = max([ranks[name], *above])
    return sorted(found, key=lambda module: ranks[fold(module.name.table)])


def in_order(found: list[Module]) -> Iterator[Module]:
    """Views and functions first, each after those that it names, and then procedures."""
    definers: dict[str, list[Module]] = {}
    for module in found:
        if module.kind in ("view", "function"):
            definers.setdefault(fold(module.name.table), []).append(module)
    seen: set[Module] = set()
    waiting = [(module, False) for each in reversed(definers.values()) for module in each]
    while waiting:
        module, ready = waiting.pop()
        if ready:
            yield module
        elif module not in seen:
            seen.add(module)
            waiting.append((module, True))
            waiting += [(m, False) for name in sorted(module.span.mentions()) for m in definers.get(name, ())]
    yield from _procedures([module for module in found if module not in seen])
