"""Finds what looks wrong in a store: names with no definition, split tables, cycles, and stale feeds."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from mssql_lineage.base.console import count
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.questions.graphs import components
from mssql_lineage.questions.models import is_reporting
from mssql_lineage.questions.unread import only_flows
from mssql_lineage.stores.base import NEVER, Feed

_SHOWN = 8
#: A name with no schema, from a mapping, is for `lookalikes`.
_NOT_DEFINED_BY_USERS = ("", "sys", "information_schema", "cdc")
_COMPATIBILITY_VIEW = re.compile(
    "sys(objects|columns|comments|indexes|types|users|files|processes|databases)"
)


class Finding(NamedTuple):
    check: Literal["undefined", "lookalike", "cycle", "stale", "failed"]
    message: str
    names: list[Name]
    feed: str = ""


def _letters(part: str) -> str:
    """The name without case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", fold(part))) or part


def _host(system: str) -> str:
    """A server's name without its domain and port. An instance's name stays."""
    host, _, instance = re.sub(r"\Atcp:|[:,]\s*\d+\Z", "", fold(system)).partition("\\")
    return host if re.fullmatch(r"[\d.]+", host) else _letters(host.split(".")[0] + instance)


def _listed(names: Sequence[Name]) -> str:
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(map(str, names[:_SHOWN])) + more


def _split_tables(tables: Iterable[Name]) -> Iterator[list[Name]]:
    """Tables alike but for punctuation, a server's domain or port, or a schema that one leaves out."""
    groups: dict[tuple[str, ...], dict[str, list[Name]]] = defaultdict(lambda: defaultdict(list))
    for name in tables:
        schema, _, table = (name.schema, "", name.table) if name.schema else name.table.rpartition(".")
        groups[_host(name.system), _letters(name.database), _letters(table)][_letters(schema)].append(name)
    for schemas in groups.values():
        if "" in schemas:
            yield [name for names in schemas.values() for name in names]
        else:
            yield from schemas.values()


def _broken_chains(written: set[Name], read: set[Name]) -> Iterator[list[Name]]:
    """One name on two systems, where flows only end at one and only start at the other."""
    ends: dict[tuple[str, ...], list[Name]] = defaultdict(list)
    for name in written ^ read:
        ends[name.key[1:]].append(name)
    return (names for names in ends.values() if written.intersection(names) and read.intersection(names))


def lookalikes(flows: Sequence[Flow]) -> Iterator[Finding]:
    pairs = {(flow.source.whole_table, flow.target.whole_table) for flow in flows}
    read, written = {source for source, _ in pairs}, {target for _, target in pairs}
    # What was read from a model or report has the one name that its file gives it.
    own = {end.whole_table for flow in flows if flow.evidence.seen for end in flow[:2] if is_reporting(end)}
    found = (*_split_tables(read | written), *_broken_chains(written, read))
    groups = {frozenset(names) for names in found if not own.issuperset(names)}
    for names in sorted(map(sorted, groups)):
        # A flow from one to the other shows that there really are two.
        if len(names) > 2 or (len(names) == 2 and not {tuple(names), tuple(names[::-1])} & pairs):
            cure = "Add an alias" if len({name.system for name in names}) > 1 else "Spell them alike"
            yield Finding("lookalike", f"{_listed(names)} may be one table. {cure} if so.", names)


def cycles(flows: Sequence[Flow]) -> Iterator[Finding]:
    """Values that come back to where they were by a stated flow, as when a row has its two sides swapped.

    Code does so on purpose, as with a backup that is restored. A column updated from itself is no cycle.
    """
    onward, stated = defaultdict(list), defaultdict(list)
    for flow in flows:
        if flow.kind == "direct":
            onward[flow.source].append(flow.target)
            if not flow.evidence.seen:
                stated[flow.source].append(flow.target)
    by_component = defaultdict(list)
    for name, number in components(onward).items():
        by_component[number].append(name)
    for names in sorted(sorted(names) for names in by_component.values() if len(names) > 1):
        members = set(names)
        if any(members.intersection(stated[name]) - {name} for name in names):
            yield Finding("cycle", f"Values go round {_listed(names)}.", names)


def undefined(objects: Iterable[CatalogObject], usages: Iterable[Usage]) -> Iterator[Finding]:
    """Names that are used but not defined, in the databases whose tables are loaded."""
    kinds = {each.name: each.kind for each in objects}
    databases = {name[:2] for name, kind in kinds.items() if kind == "table"}
    with_columns = {name.whole_table for name in kinds if name.column}
    missing: dict[Name, list[Usage]] = defaultdict(list)
    usages = list(usages)
    # Of the tables that may have a column, one does, or has no definition.
    explained = {
        (each.file, each.line, fold(each.name.column))
        for each in usages
        if not each.certain and (each.name in kinds or each.name.whole_table not in with_columns)
    }
    for usage in usages:
        name, table = usage.name, usage.name.whole_table
        is_built_in = fold(name.schema) in _NOT_DEFINED_BY_USERS and not is_reporting(name)
        if name in kinds or name[:2] not in databases or is_built_in:
            continue
        if table not in kinds and not _COMPATIBILITY_VIEW.fullmatch(fold(table.table)):
            missing[table].append(usage)
        elif table in with_columns and (
            usage.certain or (usage.file, usage.line, fold(name.column)) not in explained
        ):
            missing[name].append(usage)
    for name, found in sorted(missing.items()):
        (process, file, line), *others = sorted({(each.process, each.file, each.line) for each in found})
        place = ", ".join(filter(None, dict.fromkeys((process, file, f"line {line}" if line else ""))))
        more = f", and in {count(len(others), 'more place')}" if others else ""
        yield Finding("undefined", f"No definition has {name}. It is named in {place}{more}.", [name])


def stale_or_failed(
    feeds: Iterable[Feed], configured: Iterable[str], days: int, now: datetime
) -> Iterator[Finding]:
    known = {fold(name): Feed(name, "", 0, NEVER, []) for name in configured}
    for feed in sorted((known | {fold(feed.name): feed for feed in feeds}).values()):
        if feed.failure:
            yield Finding("failed", f"The feed '{feed.name}' failed: {feed.failure}", [], feed.name)
        if feed.cataloged is None:
            yield Finding("stale", only_flows(feed), [], feed.name)
        if feed.loaded == NEVER:
            yield Finding("stale", f"The feed '{feed.name}' was never loaded.", [], feed.name)
        elif now - feed.loaded > timedelta(days):
            age = count((now - feed.loaded).days, "day")
            yield Finding("stale", f"The feed '{feed.name}' was last loaded {age} ago.", [], feed.name)
