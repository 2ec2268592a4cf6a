"""What is known of the rows between two transformations, and of a value in them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state.values import NOTHING, Sources, Value, joined, mixed, table_level


class Cell(NamedTuple):
    """The abstract value of an expression."""

    lineage: Value = NOTHING
    #: A text, number, truth value, list or dictionary; None if not known. A text may have holes.
    constant: object = None
    #: Those of a struct, or of the structs in an array.
    fields: Sequence["Column"] = ()
    type: str | None = None

    def changed(self, change: Callable[[Value], Value]) -> "Cell":
        fields = [each._replace(cell=each.cell.changed(change)) for each in self.fields]
        return self._replace(lineage=change(self.lineage), fields=fields)


class Column(NamedTuple):
    name: str
    cell: Cell
    #: The transformation that made it or last changed it.
    origin: str = ""

    def as_uncertain(self) -> "Column":
        return self._replace(cell=self.cell.changed(Value.as_uncertain))


def combined(cells: Iterable[Cell]) -> Cell:
    return Cell(mixed(cell.lineage for cell in cells))


def struct_of(fields: Sequence[Column]) -> Cell:
    return combined(each.cell for each in fields)._replace(fields=fields, type="complex")


def either_cell(cells: Sequence[Cell]) -> Cell:
    """Any one of these. Structs keep the fields that all of them have."""
    cells = [cell for cell in cells if cell.type != "null"]
    if len(cells) == 1:
        return cells[0]._replace(constant=None)
    structs = [{fold(each.name): each for each in cell.fields} for cell in cells]
    fields = [
        each._replace(cell=either_cell([struct[key].cell for struct in structs]))
        for key, each in (structs[0].items() if structs else ())
        if all(key in struct for struct in structs)
    ]
    types = {cell.type for cell in cells}
    return combined(cells)._replace(fields=fields, type=types.pop() if len(types) == 1 else None)


class Drift(NamedTuple):
    """The columns that a stream may have beyond those that it lists."""

    find: Callable[[str], Column | None] = lambda _: None
    #: The tables behind them. It is empty where a projection lists the columns, and more are only allowed.
    lineage: Value = NOTHING


NO_DRIFT = Drift()


def unknown_columns(lineage: Value, origin: str) -> Drift:
    """Any name may be a column, and each has all of this in it."""
    return Drift(lambda name: Column(name, Cell(lineage), origin), lineage)


def either_drift(drifts: Sequence[Drift], *, in_all: bool) -> Drift:
    """A name is in all of a union's streams, and in one of a join's."""
    drifts = [each for each in drifts if each is not NO_DRIFT]
    drifts = [each for each in drifts if each.lineage.has_sources] or drifts
    if len(drifts) < 2:
        return drifts[0] if drifts else NO_DRIFT

    @cache
    def find(name: str) -> Column | None:
        found = [column for each in drifts if (column := each.find(name))]
        if len(found) < 2:
            return found[0] if found else None
        column = found[0]._replace(cell=either_cell([each.cell for each in found]))
        return column if in_all else column.as_uncertain()

    return Drift(find, mixed(each.lineage for each in drifts))


@dataclass(frozen=True)
class Stream:
    #: After a join, two may have one name.
    columns: Sequence[Column] = ()
    #: What decides which rows there are.
    rows: Sources = field(default_factory=dict)
    tables: frozenset[Name] = frozenset()
    drift: Drift = NO_DRIFT
    #: The conditions of the last join or lookup, for `isMatch()`, and of the asserts, for `isError()`.
    matched: Sources = field(default_factory=dict)
    asserted: Sources = field(default_factory=dict)

    @cached_property
    def _by_name(self) -> Mapping[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in self.columns:
            found.setdefault(fold(column.name), []).append(column)
        return found

    def named(self, name: str) -> list[Column]:
        return self._by_name.get(fold(name), [])

    @property
    def is_open(self) -> bool:
        """Whether it is known to have columns that it cannot list."""
        return self.drift.lineage.has_sources

    @property
    def everything(self) -> Value:
        return mixed([*(each.cell.lineage for each in self.columns), self.drift.lineage])

    @property
    def whole_tables(self) -> Value:
        """All that it holds, at the level of tables."""
        return table_level(mixed([self.everything, Value(dict.fromkeys(sorted(self.tables), ""))]))

    def steered(self, *rows: Sources) -> "Stream":
        return replace(self, rows=joined([self.rows, *rows]))

    def with_columns(self, made: Sequence[Column]) -> "Stream":
        """Each takes the place of those of its name, or else goes last."""
        new = {fold(each.name): each for each in made}
        waiting = dict(new)
        kept = [
            waiting.pop(key) if key in new else each
            for each in self.columns
            if (key := fold(each.name)) not in new or key in waiting
        ]
        return replace(self, columns=[*kept, *waiting.values()])


def side_by_side(streams: Sequence[Stream]) -> Stream:
    return Stream(
        [column for stream in streams for column in stream.columns],
        joined(stream.rows for stream in streams),
        frozenset(table for stream in streams for table in stream.tables),
        either_drift([stream.drift for stream in streams], in_all=False),
        joined(stream.matched for stream in streams),
        joined(stream.asserted for stream in streams),
    )


def united(streams: Sequence[Stream], *, by_name: bool) -> Stream:
    """The rows of all of them. Columns that pair by position have the first one's name."""
    groups: dict[object, list[Column]] = {}
    for stream in streams:
        for at, column in enumerate(stream.columns):
            groups.setdefault(fold(column.name) if by_name else at, []).append(column)
    for stream in (each for each in streams if each.is_open):
        for group in groups.values():
            if not by_name:
                group.append(Column("", Cell(stream.drift.lineage)))
            elif not stream.named(group[0].name) and (found := stream.drift.find(group[0].name)):
                group.append(found.as_uncertain())
    columns = [
        group[0]._replace(cell=either_cell([each.cell for each in group])) for group in groups.values()
    ]
    drift = either_drift([each.drift for each in streams], in_all=True)
    return replace(side_by_side(streams), columns=columns, drift=drift)
