"""The source-to-target mapping of tables: each column, and where its value comes from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_SHEETS
from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.questions import unread
from mssql_lineage.questions.catalog import Catalog
from mssql_lineage.questions.current import distinct_flows
from mssql_lineage.questions.first_sources import first_sources
from mssql_lineage.stores.base import Selection, Store


class MappedColumn(NamedTuple):
    """One direct source of a column, or the column alone if it has none."""

    name: Name
    data_type: str
    description: str
    flow: Flow | None = None
    source_type: str = ""
    #: At most one more than `first_sources.MOST`.
    first_sources: tuple[Name, ...] = ()
    #: The flow's place, or else the column's own.
    file: str = ""
    line: int = 0
    #: For a column with no source, what else is known of how it is filled.
    remark: str = ""


class MappedTable(NamedTuple):
    name: Name
    description: str
    rows: list[MappedColumn]


def _tables(store: Store, target: Name) -> list[Name]:
    """Those that are defined or written. A table that is only named as a source has nothing to map."""
    defined = store.objects(Selection([target.table] if target.table else None, column=""))
    kinds = {each.name: each.kind for each in defined if target.whole_table.holds(each.name)}
    tables = {name for name, kind in kinds.items() if kind in ("table", "view", "file")}
    if target.table:
        if kinds and not tables and not any(store.touching([target.whole_table], "up")):
            kind = next(iter(kinds.values()))
            raise BadInput(f"{target.whole_table} is a {kind}. Give a column, table, schema or database.")
        return [target.whole_table]
    flowing = [table for table in store.tables() if target.holds(table)]
    tables.update(record.flow.target.whole_table for record in store.touching(flowing, "up"))
    if not tables:
        raise BadInput(f"Nothing loaded defines or writes a table in {target}, so there is nothing to map.")
    if len(tables) > MAX_SHEETS:
        raise BadInput(
            f"{target} has {len(tables):,} tables, over the limit of {MAX_SHEETS:,} sheets. Map a part of it."
        )
    return sorted(tables, key=lambda name: name.key)


def _definitions(store: Store, names: Iterable[Name]) -> dict[Name, CatalogObject]:
    found: dict[Name, CatalogObject] = {}
    for each in sorted(store.objects(Selection({name.table for name in names})), key=lambda each: each[:7]):
        known = found.setdefault(each.name, each)
        found[each.name] = (known if known.file else each)._replace(
            data_type=known.data_type or each.data_type, description=known.description or each.description
        )
    return found


def _listed(names: Iterable[Name]) -> str:
    return ", ".join(sorted({str(name._replace(system="")) for name in names}))


def _remarks(own: list[Flow], of_table: list[Flow], is_in_doubt: bool) -> Iterator[str]:
    if deciding := [flow.source for flow in own if flow.kind == "indirect"]:
        yield f"Decided by {_listed(deciding)}."
    if possible := [flow.source for flow in (*own, *of_table) if flow.kind == "direct"]:
        yield f"May come from {_listed(possible)}."
    if is_in_doubt:
        yield "Code that was not understood may write it."


def _in_doubt(store: Store, tables: Collection[Name]) -> set[Name]:
    problems = (problem for feed in store.feeds() for problem in feed.problems)
    ways = filter(None, (unread.may_use(problem, tables) for problem in problems))
    return {table for how, found in ways if how != "any" for table in found}


def mapping(store: Store, target: Name) -> list[MappedTable]:
    """Of a column, or of each table in a table, schema, database or system. Columns are in order of line."""
    tables, catalog = _tables(store, target), Catalog(store)
    records = sorted(store.touching(tables, "up"), key=lambda each: (each.flow, each.feed))
    # Code tells more of a flow than a mapping that repeats it.
    places = {
        each.flow[:4]: catalog.place_of(each)
        for each in sorted(records, key=lambda each: bool(each.flow.evidence.file))
    }
    into: dict[Name, list[Flow]] = defaultdict(list)
    for flow in distinct_flows(records):
        into[flow.target].append(flow)
    sources = {each.flow.source for each in records if each.flow.surely_moves}
    known, firsts = _definitions(store, [*tables, *sources]), first_sources(store, sources)
    columns: dict[Name, set[Name]] = defaultdict(set)
    for name in (*known, *into, *(each.flow.source for each in store.touching(tables, "down"))):
        columns[name.whole_table].add(name)
    doubted = _in_doubt(store, tables)

    def defined(name: Name) -> CatalogObject:
        return known.get(name) or CatalogObject(name, "")

    def rows(name: Name) -> Iterator[MappedColumn]:
        own, table = defined(name), name.whole_table
        row = MappedColumn(name, own.data_type, own.description if name.column else "")
        flows = [flow for flow in into[name] if flow.surely_moves]
        for flow in flows:
            file, line = places[flow[:4]]
            source_type, first = defined(flow.source).data_type, firsts[flow.source]
            yield row._replace(flow=flow, source_type=source_type, first_sources=first, file=file, line=line)
        unsure = [flow for flow in into[name] if flow.kind == "direct" and flow.evidence.uncertain]
        if name.column and not flows:
            remark = " ".join(_remarks(into[name], into[table], table in doubted))
            yield row._replace(file=own.file, line=own.line, remark=remark)
        elif unsure:
            yield row._replace(file=own.file, line=own.line, remark=" ".join(_remarks(unsure, [], False)))

    mapped = []
    for table in tables:
        names = sorted(
            {target, table} if target.column else columns[table],
            key=lambda name: (not name.column, name not in known, defined(name).line, name.key),
        )
        mapped.append(MappedTable(table, defined(table).description, [r for n in names for r in rows(n)]))
    return mapped
