"""What is known of a value or a set of rows: the permanent columns behind it, and any text that it holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple

from mssql_lineage.base.limits import MAX_SQL_TEXTS
from mssql_lineage.model.flows import STEP
from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state import uncertainty
from mssql_lineage.tsql.state.outcome import Place
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT, Text, either_text, widened
from mssql_lineage.tsql.syntax.words import HOLE

#: Permanent columns, each with the expressions that it went through, or with the clause that it is in.
Sources = Mapping[Name, str]

_NONE: Sources = MappingProxyType({})
_MOST_STEPS = 4


class Mention(Name):
    """A column, and where the code named it. It equals the plain name, and so can be a key of `Sources`."""

    place: Place | None = None
    #: That place is in a procedure or function that other code calls.
    is_called = False


class Value(NamedTuple):
    direct: Sources = _NONE
    #: These steer the value, and so point at the column that it lands in.
    steering: Sources = _NONE
    #: These steer which rows there are, and so point at the whole table.
    rows: Sources = _NONE
    #: Empty for NULL.
    texts: tuple[Text, ...] = UNKNOWN_TEXT
    #: The column that a write to this one lands in, while the value is a plain copy of it.
    base: Name | None = None

    @property
    def has_sources(self) -> bool:
        return bool(self.direct or self.steering or self.rows)

    @property
    def size(self) -> int:
        return len(self.direct) + len(self.steering) + len(self.rows)

    def labelled(self, label: str) -> Sources:
        return dict.fromkeys((*self.direct, *self.steering, *self.rows), label)

    def as_steering(self) -> "Value":
        return Value(steering=self.labelled(""))

    def as_uncertain(self) -> "Value":
        direct, steering, rows = map(uncertainty.all_marked, (self.direct, self.steering, self.rows))
        return Value(direct, steering, rows)

    def with_rows(self, rows: Sources) -> "Value":
        return self._replace(rows={**rows, **self.rows}) if rows else self

    def through(self, expression: str) -> "Value":
        """The value once an expression has worked on it."""

        def onward(sources: Sources) -> Sources:
            after = {
                before: before
                if before.endswith(expression)
                else STEP.join([*filter(None, before.split(STEP)), expression][-_MOST_STEPS:])
                for before in set(sources.values())
            }
            return dict(zip(sources, map(after.__getitem__, sources.values()), strict=True))

        return Value(onward(self.direct), onward(self.steering), self.rows, self.texts)


NOTHING = Value()
#: The values of a write, each with the column that it lands in, if that is known.
Assignments = list[tuple[Name | None, Value]]


def column_value(name: Name) -> Value:
    return Value({name: ""}, base=name)


def joined(sources: Iterable[Sources]) -> Sources:
    found = [each for each in sources if each]
    if len(found) < 2:
        return found[0] if found else _NONE
    result = dict(found[0])
    for each in found[1:]:
        if each is found[0]:
            continue
        if len(each) * 4 > len(result) and (all(result.values()) or not any(each.values())):
            # No blank is to be filled, so whole dictionaries can be merged, which hashes no name again.
            result = {**result, **each, **result}
            continue
        for name, text in each.items():
            if not result.get(name):
                result[name] = text
    return result


def mixed(values: Iterable[Value]) -> Value:
    """A value made from all of these."""
    found = [value for value in values if value.direct or value.steering or value.rows]
    if len(found) < 2:
        return Value(found[0].direct, found[0].steering, found[0].rows) if found else NOTHING
    return Value(
        joined(value.direct for value in found),
        joined(value.steering for value in found),
        joined(value.rows for value in found),
    )


def either(values: Sequence[Value], choice: int) -> Value:
    """The value of whichever arm of a choice is taken."""
    texts = either_text([value.texts for value in values], choice)
    return mixed(values)._replace(texts=texts)


def one_column(values: Sequence[Value], choice: int) -> Value:
    """The values of several rows. Its texts are kept only while each row's is known."""
    known = len(values) <= MAX_SQL_TEXTS and all(value.texts != UNKNOWN_TEXT for value in values)
    return either(values, choice) if known else mixed(values)


def sources_of(values: Iterable[Value]) -> set[Name]:
    """Every permanent column behind these, in any way."""
    found = set[Name]().union(*(each for value in values for each in value[:3] if each))
    return {uncertainty.plain(name) for name in found if name.system}


def table_level(value: Value) -> Value:
    """For a value whose place is not known: its tables, in place of its columns."""
    return Value(dict.fromkeys(map(uncertainty.whole_table, value.direct), ""), value.steering, value.rows)


@dataclass
class Relation:
    """A table, or the result of a query. It is never changed, but to freeze it would treble its cost."""

    columns: Sequence[tuple[str, Value]] = ()
    rows: Sources = field(default_factory=dict)
    #: The permanent tables whose rows these are.
    tables: frozenset[Name] = frozenset()
    #: Where columns stand that cannot be listed; None if all are known.
    unknown_from: int | None = None
    #: Each unlisted column is the one of its name in one of these tables, and has `extra` in it too.
    unknown_column_tables: tuple[Name, ...] = ()
    unknown_column_value: Value = NOTHING
    #: The table that a write to these rows lands in. A temporary one has no system.
    base: Name | None = None
    #: The columns that `*` passes over, folded.
    hidden: frozenset[str] = frozenset()
    #: A query made it, so its columns are not those of its home.
    derived: bool = False

    @cached_property
    def positions(self) -> dict[str, int]:
        return {fold(name): at for at, (name, _) in reversed(list(enumerate(self.columns)))}

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.columns]

    @property
    def values(self) -> list[Value]:
        return [value for _, value in self.columns]

    @property
    def size(self) -> int:
        """Grows with each source, so a repeated step has settled when this stays the same."""
        return (
            len(self.columns)
            + len(self.rows)
            + len(self.unknown_column_tables)
            + sum(value.size for value in self.values)
        )

    @property
    def unlisted(self) -> Value:
        """All that may be in the columns that cannot be listed, at the level of tables."""
        return mixed([Value(dict.fromkeys(self.unknown_column_tables, "")), self.unknown_column_value])

    @cached_property
    def behind(self) -> set[Name]:
        return sources_of([*self.values, self.unlisted, Value(rows=self.rows)])

    @cached_property
    def unplaced(self) -> Value:
        """All from the gap on, whose positions are not known."""
        return (
            NOTHING
            if self.unknown_from is None
            else table_level(mixed([self.unlisted, *self.values[self.unknown_from :]]))
        )

    def at(self, position: int) -> Value:
        if self.unknown_from is not None and position >= self.unknown_from:
            return self.unplaced
        return self.columns[position][1] if position < len(self.columns) else NOTHING

    def renamed(self, names: Sequence[str]) -> "Relation":
        if not names:
            return self
        columns = [(name, self.at(at)) for at, name in enumerate(names)]
        return Relation(columns, self.rows, self.tables, base=self.base, derived=True)

    def steered(self, rows: Sources) -> "Relation":
        return replace(self, rows=joined([self.rows, rows])) if rows else self

    def all_rows(self, used: Iterable[Value]) -> Sources:
        """What decides the rows. A table that gives no column and no condition still does, as a whole."""
        silent = {table[:4] for table in self.tables}
        for name in chain(self.rows, *(chain(each.direct, each.steering, each.rows) for each in used)):
            silent.discard(name[:4])
            if not silent:
                break
        return joined([self.rows, {table: "" for table in sorted(self.tables) if table[:4] in silent}])


def unknown_table(name: Name) -> Relation:
    return Relation(tables=frozenset([name]), unknown_from=0, unknown_column_tables=(name,), base=name)


#: Rows of which nothing is known. Whoever makes them reports why.
OPAQUE = Relation(unknown_from=0)


def appended(old: Value, new: Value) -> Value:
    """A column of a temporary table, once it also holds the new value."""
    texts = (*old.texts, *new.texts)
    known = len(texts) <= 2 * MAX_SQL_TEXTS and not any(each.text == HOLE for each in texts)
    return mixed([old, new])._replace(texts=widened(texts) if known else UNKNOWN_TEXT, base=old.base)


def either_relation(first: Relation, second: Relation) -> Relation:
    """A temporary table that holds what either of these does. Columns pair by name."""
    if first is second:
        return first
    columns = list(first.columns)
    for name, value in second.columns:
        if (at := first.positions.get(fold(name))) is None:
            columns.append((name, value))
        elif value is not columns[at][1] and value != columns[at][1]:
            columns[at] = (columns[at][0], appended(columns[at][1], value))
    return replace(
        first,
        columns=columns,
        rows=joined([first.rows, second.rows]),
        tables=first.tables | second.tables,
        unknown_from=second.unknown_from if first.unknown_from is None else first.unknown_from,
        unknown_column_tables=tuple(
            dict.fromkeys(first.unknown_column_tables + second.unknown_column_tables)
        ),
        unknown_column_value=mixed([first.unknown_column_value, second.unknown_column_value]),
    )


def side_by_side(relations: Iterable[Relation]) -> Relation:
    """The columns that `*` shows of each, in turn."""
    columns: list[tuple[str, Value]] = []
    gap, rest, extras = None, list[Name](), []
    for each in relations:
        if each.unknown_from is not None:
            gap = len(columns) + each.unknown_from if gap is None else gap
            rest += each.unknown_column_tables
            extras.append(each.unknown_column_value)
        columns += [c for c in each.columns if fold(c[0]) not in each.hidden] if each.hidden else each.columns
    return Relation(
        columns,
        unknown_from=gap,
        unknown_column_tables=tuple(dict.fromkeys(rest)),
        unknown_column_value=mixed(extras),
    )
