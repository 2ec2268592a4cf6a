"""Finds the one thing that a typed name means."""

from collections.abc import Callable
from difflib import get_close_matches

from mssql_lineage.base.errors import AmbiguousName, BadInput, StoreError, UnknownName
from mssql_lineage.model.names import Name, fold, quote
from mssql_lineage.model.patterns import split
from mssql_lineage.stores.base import Store

_SHOWN = 12


def _parts(name: Name) -> list[str]:
    return list(name.key[: max(i for i, part in enumerate(name) if part) + 1])


def _fit(typed: list[str], name: Name) -> int:
    """3: every part typed. 2: all but an empty schema. 1: a shorter form. 0: no match."""
    parts = _parts(name)
    forms = [parts]
    if name.table:
        forms += [parts[:2] + parts[3:], [*parts[:2], "", *parts[3:]]]
    if typed == parts:
        return 3
    if name.table and not name.schema and typed == forms[1]:
        return 2
    return int(any(form[-len(typed) :] == typed for form in forms))


def _containers(store: Store, named: str = "") -> set[Name]:
    return {Name(*place[:size]) for place in store.places(named) for size in (1, 2, 3)}


def _listed(names: list[Name]) -> str:
    lines = [f"\n  {name}" for name in names[:_SHOWN]]
    return "".join(lines) + (f"\n  ... and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else "")


def _near(store: Store, typed: list[str]) -> list[Name]:
    """Names that end like the typed one: columns of the tables it may mean, tables and containers."""
    tables = store.tables()
    keys = {fold(table.table) for table in tables}
    likely = {key for part in typed[-2:] for key in get_close_matches(part, keys, 3, 0.7)}
    near = [table for table in tables if len(tables) <= 2000 or fold(table.table) in likely]
    pool = {*near, *_containers(store)}
    pool.update(record.flow.source for record in store.touching(near[:2000], "down"))
    pool.update(record.flow.target for record in store.touching(near[:2000], "up"))
    endings: dict[str, list[Name]] = {}
    for name in sorted(pool):
        full = _parts(name)
        for form in {tuple(filter(None, full)), (*full[:2], *full[3:])}:
            endings.setdefault(".".join(form[-len(typed) :]), []).append(name)
    close = get_close_matches(".".join(typed), endings, 5)
    return list(dict.fromkeys(name for ending in close for name in endings[ending]))[:5]


def require_flows(store: Store) -> None:
    if store.is_empty():
        raise StoreError(f"The store {store.location} is empty. Fill it with `load FILE`, or try `demo`.")


def resolve(store: Store, typed: str, system_of: Callable[[str], str] = str) -> Name:
    """The column, table, schema, database or system that was meant, as the store spells it."""
    parts = [fold(part) for part in split(typed)]
    if not parts[-1]:
        raise BadInput(f"'{typed}' is not a name. Write one such as Database.Schema.Table.Column.")
    candidates = {*store.tables(parts[-1]), *store.columns(parts[-1], parts[-2] if parts[1:] else "")}
    if len(parts) <= 3:
        candidates |= _containers(store, parts[-1])
    fits = {name: _fit(parts, name) for name in candidates}
    best = max(fits.values(), default=0)
    if not best and fold(system := system_of(parts[0])) != parts[0]:
        return resolve(store, ".".join(map(quote, [system, *split(typed)[1:]])))
    if not best:
        require_flows(store)
        near = _near(store, [part for part in parts if part])
        hint = f" Did you mean:{_listed(near)}" if near else ""
        raise UnknownName(f"No lineage mentions '{typed}'.{hint}")
    found = sorted(name for name, fit in fits.items() if fit == best)
    if len(found) > 1:
        raise AmbiguousName(f"'{typed}' fits {len(found):,} names. Type one of them in full:{_listed(found)}")
    return found[0]
