"""What the arguments of a store's questions select. An empty name selects all."""

from collections.abc import Collection, Iterable, Iterator

from mssql_lineage.model.flows import Direction
from mssql_lineage.model.names import Name, fold
from mssql_lineage.stores.base import Record


def _fits(wanted: str, text: str) -> bool:
    return fold(wanted) in ("", fold(text))


def records(found: Iterable[Record], feed: str, process: str) -> Iterator[Record]:
    return (each for each in found if _fits(feed, each.feed) and _fits(process, each.flow.process))


def touching(found: Iterable[Record], tables: Collection[Name], direction: Direction) -> Iterator[Record]:
    wanted = {table.key for table in tables}
    return (each for each in found if each.flow.ends(direction)[0].whole_table.key in wanted)


def places(names: Iterable[Name], named: str) -> list[Name]:
    found = {Name(*name[:3]) for name in names}
    return [place for place in found if any(_fits(named, part) for part in place[:3])]


def tables(names: Iterable[Name], named: str) -> list[Name]:
    return list({name.whole_table for name in names if _fits(named, name.table)})


def columns(names: Iterable[Name], named: str, table: str) -> list[Name]:
    return list({name for name in names if fold(name.column) == fold(named) and _fits(table, name.table)})
