"""Abstract values: what is known of an M value without running the query."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import EllipsisType

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state.values import NOTHING, Sources, Value, mixed, table_level
from mssql_lineage.tsql.syntax.words import HOLE


class Abstract:
    @property
    def lineage(self) -> Value:
        """All that a value computed from this one comes from."""
        return NOTHING

    @property
    def text(self) -> str:
        """It has a hole for each part that is not known."""
        return HOLE


class NotFollowed(Exception):
    """A call's arguments are not known well enough to tell its columns."""


@dataclass(eq=False)
class Scalar(Abstract):
    """Or a value of which not even the kind is known."""

    value: Value = NOTHING
    constant: str | float | bool | EllipsisType | None = ...
    #: The parameter that it is, if that has been left with no value, as in a template.
    blank_parameter: str = ""

    @property
    def lineage(self) -> Value:
        return self.value

    @property
    def is_known(self) -> bool:
        return self.constant is not ... and HOLE not in str(self.constant)

    @property
    def text(self) -> str:
        if isinstance(self.constant, float):
            return f"{self.constant:.15g}"
        return self.constant if isinstance(self.constant, str) else HOLE


NULL, UNKNOWN = Scalar(constant=None), Scalar()


def is_null(value: Abstract) -> bool:
    return isinstance(value, Scalar) and value.constant is None


def lineage_of(values: Sequence[Abstract]) -> Value:
    return mixed(value.lineage for value in values)


@dataclass(eq=False)
class Items(Abstract):
    """A list whose items can be counted."""

    items: Sequence[Abstract]

    @cached_property
    def lineage(self) -> Value:
        return lineage_of(self.items)


@dataclass(eq=False)
class Each(Abstract):
    """A list of any length, such as a table's column."""

    item: Abstract
    #: These decide which items there are.
    steering: Sources = field(default_factory=dict)

    @property
    def lineage(self) -> Value:
        return mixed([self.item.lineage, Value(steering=self.steering)])


@dataclass(eq=False)
class Record(Abstract):
    #: Each is evaluated when it is first asked for.
    fields: Mapping[str, Callable[[], Abstract]]

    def get(self, name: str) -> Abstract:
        return self.fields[name]() if name in self.fields else NULL

    @property
    def lineage(self) -> Value:
        return lineage_of([get() for get in self.fields.values()])


@dataclass(eq=False)
class Function(Abstract):
    call: Callable[[Sequence[Abstract]], Abstract]
    shown: str


@dataclass(eq=False)
class Type(Abstract):
    shown: str
    fields: Sequence[str] = ()


@dataclass(eq=False)
class Constant(Abstract):
    """One of the library's, such as `JoinKind.Inner`."""

    name: str


@dataclass(eq=False)
class Navigator(Abstract):
    """A server, database, schema or workbook: a table whose rows lead to other tables."""

    #: Gives the `Data` of the row that has these fields.
    child: Callable[[Mapping[str, str]], Abstract]
    #: Gives the rows of a native query.
    query: Callable[[str], Abstract] | None = None
    #: The rows of the navigation table itself, if they can be told.
    listing: Abstract | None = None


@dataclass(eq=False)
class Document(Abstract):
    """A file's content, or a part of it. The innermost field's name is the column."""

    name: Name

    @property
    def lineage(self) -> Value:
        return Value({self.name: ""})


@dataclass(eq=False)
class Unlisted:
    """The columns of a table that no definition or step has named."""

    find: Callable[[str], Abstract]
    #: All that they may hold, at the level of tables.
    whole: Value = NOTHING
    #: False if the table's definition has no other columns, and so `find` is a last resort.
    expected: bool = True


@dataclass(eq=False)
class Table(Abstract):
    """A cell may hold any value, such as the nested table of a join."""

    columns: Mapping[str, Abstract] = field(default_factory=dict)
    #: These steer which rows there are.
    rows: Sources = field(default_factory=dict)
    #: The permanent tables whose rows these are.
    tables: frozenset[Name] = frozenset()
    unlisted: Unlisted | None = None
    #: The names that were removed or renamed, and so are not among the unlisted.
    gone: frozenset[str] = frozenset()
    #: The path of the folder whose files it lists.
    folder: str = ""

    @property
    def is_open(self) -> bool:
        return self.unlisted is not None and self.unlisted.expected

    def spelled(self, name: str) -> str:
        """M minds case, but a loaded definition may not have the server's."""
        if name not in self.columns:
            for own, cell in self.columns.items():
                if fold(own) == fold(name) and (base := cell.lineage.base) and base.column == own:
                    return own
        return name

    def cell(self, name: str) -> Abstract | None:
        if (own := self.spelled(name)) in self.columns:
            return self.columns[own]
        return self.unlisted.find(name) if self.unlisted and name not in self.gone else None

    def may_have(self, name: str) -> bool:
        return self.spelled(name) in self.columns or (self.is_open and name not in self.gone)

    @cached_property
    def contents(self) -> Value:
        rest = self.unlisted.whole if self.unlisted and self.is_open else NOTHING
        return mixed([lineage_of(list(self.columns.values())), rest])

    @property
    def lineage(self) -> Value:
        return mixed([table_level(self.contents), Value(steering=self.rows)])


@dataclass(eq=False)
class Row(Abstract):
    """Any row of a table."""

    table: Table

    @property
    def lineage(self) -> Value:
        return mixed([self.table.contents, Value(steering=self.table.rows)])
