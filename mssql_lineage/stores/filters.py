"""What the arguments of a store's questions select. An empty name selects all."""

from collections.abc import Collection, Iterable, Iterator
from typing import TypeVar

from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Direction
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import fits
from mssql_lineage.stores.base import Record, Selection

_Item = TypeVar("_Item", CatalogObject, Usage)


def _is(wanted: str, text: str) -> bool:
    return fold(wanted) in ("", fold(text))


def records(found: Iterable[Record], feed: str, process: str) -> Iterator[Record]:
    return (each for each in found if _is(feed, each.feed) and _is(process, each.flow.process))


def touching(found: Iterable[Record], tables: Collection[Name], direction: Direction) -> Iterator[Record]:
    wanted = {table.key for table in tables}
    return (each for each in found if each.flow.ends(direction)[0].whole_table.key in wanted)


def places(names: Iterable[Name], named: str) -> list[Name]:
    found = {Name(*name[:3]) for name in names}
    return [place for place in found if any(_is(named, part) for part in place[:3])]


def tables(names: Iterable[Name], named: str) -> list[Name]:
    return list({name.whole_table for name in names if _is(named, name.table)})


def columns(names: Iterable[Name], named: str, table: str) -> list[Name]:
    return list({name for name in names if fold(name.column) == fold(named) and _is(table, name.table)})


def matching(names: Iterable[Name], table: str, column: str) -> list[Name]:
    return list({name.whole_table for name in names if fits(table, name.table) and fits(column, name.column)})


def selected(found: Iterable[tuple[str, _Item]], selection: Selection) -> Iterator[_Item]:
    """`found` has each with its feed."""
    wanted = None if selection.tables is None else set(map(fold, selection.tables))
    return (
        item
        for feed, item in found
        if (wanted is None or fold(item.name.table) in wanted)
        and fits(selection.table, item.name.table)
        and fits(selection.column, item.name.column)
        and _is(selection.process, item.process)
        and _is(selection.feed, feed)
    )
