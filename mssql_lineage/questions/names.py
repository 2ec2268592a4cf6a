"""Finds the one thing that a typed name means."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

from mssql_lineage.base.errors import AmbiguousName, BadInput, StoreError, UnknownName
from mssql_lineage.model.names import Name, fold, quote
from mssql_lineage.model.patterns import exactly, forms, split
from mssql_lineage.stores.base import Selection, Store

_SHOWN = 12


def _fit(typed: list[str], name: Name) -> int:
    """3: every part typed. 2: all but an empty schema. 1: a shorter form. 0: no match."""
    ways = forms(name)
    if typed == ways[0]:
        return 3
    if name.table and not name.schema and typed == ways[1]:
        return 2
    return int(any(form[-len(typed) :] == typed for form in ways))


def _containers(places: Iterable[Name]) -> set[Name]:
    return {Name(*place[:size]) for place in places for size in (1, 2, 3)}


def _in_flows(store: Store, parts: list[str]) -> set[Name]:
    found = {*store.tables(parts[-1]), *store.columns(parts[-1], parts[-2] if parts[1:] else "")}
    return found | _containers(store.places(parts[-1]) if len(parts) <= 3 else ())


def _cataloged(store: Store, selection: Selection) -> set[Name]:
    return {each.name for each in store.objects(selection)} | {each.name for each in store.usages(selection)}


def _in_catalog(store: Store, parts: list[str]) -> set[Name]:
    if not any(feed.objects or feed.usages for feed in store.feeds()):
        return set()
    tables = {name.whole_table for name in _cataloged(store, Selection(tables=parts[-1:]))}
    columns = _cataloged(store, Selection(tables=parts[-2:-1] or None, column=exactly(parts[-1])))
    return tables | columns | _containers(store.catalog_places(parts[-1]) if len(parts) <= 3 else ())


def _listed(names: list[Name]) -> str:
    lines = [f"\n  {name}" for name in names[:_SHOWN]]
    return "".join(lines) + (f"\n  ... and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else "")


def _near(store: Store, typed: list[str]) -> list[Name]:
    """Names that end like the typed one: columns of the tables it may mean, tables and containers."""
    tables = list({*store.tables(), *(each.name for each in store.objects(Selection(column="")))})
    keys = {fold(table.table) for table in tables}
    likely = {key for part in typed[-2:] for key in get_close_matches(part, keys, 3, 0.7)}
    near = [table for table in tables if len(tables) <= 2000 or fold(table.table) in likely]
    pool = {*near, *_containers(store.places())}
    pool.update(each.name for each in store.objects(Selection(tables=[name.table for name in near[:2000]])))
    pool.update(record.flow.source for record in store.touching(near[:2000], "down"))
    pool.update(record.flow.target for record in store.touching(near[:2000], "up"))
    endings: dict[str, list[Name]] = {}
    for name in sorted(pool):
        full = forms(name)[0]
        for form in {tuple(filter(None, full)), (*full[:2], *full[3:])}:
            endings.setdefault(".".join(form[-len(typed) :]), []).append(name)
    close = get_close_matches(".".join(typed), endings, 5)
    return list(dict.fromkeys(name for ending in close for name in endings[ending]))[:5]


def require_lineage(store: Store) -> None:
    if store.is_empty():
        raise StoreError(f"The store {store.location} is empty. Fill it with `load FILE`, or try `demo`.")


def require_flows(store: Store) -> None:
    require_lineage(store)
    if not any(feed.flows for feed in store.feeds()):
        raise StoreError(
            f"The store {store.location} has definitions, but no flows. `objects` lists what it has."
        )


def _unknown(store: Store, typed: str, parts: list[str]) -> UnknownName:
    require_lineage(store)
    near = _near(store, [part for part in parts if part])
    hint = f" Did you mean:{_listed(near)}" if near else ""
    tables = parts[-2:-1]
    if (
        tables
        and not any(store.objects(Selection(tables)))
        and any(not each.certain for each in store.usages(Selection(tables, column="")))
    ):
        hint = (
            f" Its table has no definition, and code uses all of its columns, so ask about the table.{hint}"
        )
    return UnknownName(f"No lineage mentions '{typed}', and nothing loaded defines it.{hint}")


def candidates(
    store: Store, typed: str, system_of: Callable[[str], str] = str
) -> tuple[list[Name], set[Name]]:
    """The names that fit best, as the store spells them, and those of them that are in a flow."""
    parts = [fold(part) for part in split(typed)]
    if not parts[-1]:
        raise BadInput(f"'{typed}' is not a name. Write one such as Database.Schema.Table.Column.")
    flowing = _in_flows(store, parts)
    fits = {name: _fit(parts, name) for name in flowing | _in_catalog(store, parts)}
    best = max(fits.values(), default=0)
    if not best and fold(system := system_of(parts[0])) != parts[0]:
        return candidates(store, ".".join(map(quote, [system, *split(typed)[1:]])))
    if not best:
        raise _unknown(store, typed, parts)
    found = sorted(name for name, fit in fits.items() if fit == best)
    return found, flowing.intersection(found)


def resolve(
    store: Store, typed: str, system_of: Callable[[str], str] = str, *, flows_first: bool = True
) -> Name:
    """The one column, table, schema, database or system that was meant.

    With `flows_first`, a name that is in a flow beats any that are not.
    """
    found, flowing = candidates(store, typed, system_of)
    if flows_first and len(flowing) == 1:
        return flowing.pop()
    if len(found) > 1:
        raise AmbiguousName(f"'{typed}' fits {len(found):,} names. Type one of them in full:{_listed(found)}")
    return found[0]
