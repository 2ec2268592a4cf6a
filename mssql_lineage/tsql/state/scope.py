"""Finds what a column's name means among the tables of a query and of those around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqlglot import exp

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state import attribution, usages
from mssql_lineage.tsql.state.attribution import NO_COLUMNS
from mssql_lineage.tsql.state.attribution import column_of as column_of
from mssql_lineage.tsql.state.catalog import DEFAULT_DATABASE
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import NOTHING, Relation, Value, mixed, side_by_side
from mssql_lineage.tsql.syntax.parsing import SelectText, offset
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import HOLE, Parts

#: In a query for another server, these are no columns.
_OF_ORACLE = frozenset(("sysdate", "systimestamp", "rownum"))


class Source(NamedTuple):
    """One table in a FROM."""

    #: Its alias, or else the parts of its name, folded.
    called: Parts
    relation: Relation
    #: What tells it from other tables, whatever its alias: a name's key, or a CTE's or #table's folded name.
    identity: Name | str = ""
    #: The permanent table, view or function whose columns it has, under their own names.
    table: Name | None = None

    def answers_to(self, qualifier: Parts) -> bool:
        if len(qualifier) == 1 and self.called:
            return self.called[-1] == qualifier[0] or not (self.called[-1] and qualifier[0])
        return all(a == b or not a or not b for a, b in zip(self.called[::-1], qualifier[::-1], strict=False))


@dataclass
class Scope:
    step: Step
    code: Code
    parent: "Scope | None" = None
    sources: list[Source] = field(default_factory=list)
    ctes: dict[str, Relation] = field(default_factory=dict)
    windows: dict[str, exp.Expr] = field(default_factory=dict)
    #: Where the text of the tree in hand starts.
    origin: int = 0

    def inner(self, *sources: Source) -> "Scope":
        return Scope(self.step, self.code, self, list(sources), self.ctes, {}, self.origin)

    def for_tree_of(self, span: Span) -> "Scope":
        """The same scope, in which to follow what the parser made of these tokens."""
        return Scope(self.step, self.code, self.parent, self.sources, self.ctes, self.windows, span.at)

    def position(self, node: exp.Expr) -> int:
        """Where a column, table, alias or function's name stands in its batch."""
        return self.origin + offset(node)

    def select_text(self, select: exp.Expr) -> SelectText:
        text: SelectText = self.code.memo[self.position(select.expressions[0])]
        return text

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def source(self, qualifier: Parts) -> Source | None:
        qualifier = tuple(map(fold, qualifier))
        for scope in self.outwards():
            fitting = [source for source in scope.sources if source.called and source.answers_to(qualifier)]
            if len(fitting) == 1:
                return fitting[0]
            if fitting:
                return max(fitting, key=lambda source: source.called[-len(qualifier) :] == qualifier)
        return None

    def lists(self, column: str) -> bool:
        return any(fold(column) in s.relation.positions for scope in self.outwards() for s in scope.sources)

    def variable(self, name: str) -> Value:
        frame, name = self.step.frame, fold(name)
        for fault in frame.deferred_faults.get(name, ()):
            self.step.fault(fault)
        slot = frame.get(name)
        return slot if isinstance(slot, Value) else NOTHING

    def _named(self, source: Source, column: str, value: Value, at: int) -> Value:
        """Note that the code names this column of a source, whether or not the source has it."""
        relation = source.relation
        if source.table is None:
            return usages.note_copy(self.step, column, value, self.code, at)
        if (position := relation.positions.get(fold(column))) is not None:
            column = relation.columns[position][0]
        elif column[:1] == "$" or fold(column) in NO_COLUMNS:
            return value
        name = value.base if value.base and value.base.column else source.table.with_column(column.strip())
        return usages.note_column(self.step, name, value, self.code, at)

    def _named_in_any(self, sources: Sequence[Source], column: str, value: Value, at: int) -> Value:
        """A column that none of these lists. The value shows if other code has told whose it is."""
        if len(sources) == 1:
            return self._named(sources[0], column, value, at)
        if value.base:
            return usages.note_copy(self.step, column, value, self.code, at)
        for source in sources:
            if source.table and fold(column) not in NO_COLUMNS:
                usages.note(self.step, source.table.with_column(column.strip()), self.code, at, certain=False)
        return value

    def column_of(self, source: Source, column: str, at: int) -> Value:
        return self._named(source, column, column_of(self.step, source.relation, column), at)

    def every_column(self, source: Source, at: int) -> Relation:
        """`*` uses each column that it shows, and any of a table whose columns are not known."""
        rows = side_by_side([source.relation])
        # No column matters to EXISTS.
        if self.code.words[max(at - 3, 0) : at] == ["EXISTS", "(", "SELECT"] and self.code.words[
            at + 1 : at + 2
        ] == ["FROM"]:
            return rows
        for table in rows.unknown_column_tables:
            usages.note(self.step, table, self.code, at, certain=False)
        return replace(
            rows, columns=[(name, self._named(source, name, value, at)) for name, value in rows.columns]
        )

    def note_outer(self, column: str, at: int) -> None:
        """If a table with no definition turns out to lack the column, that of an outer query is meant."""
        for source in (each for scope in self.outwards() if scope is not self for each in scope.sources):
            if source.table and (position := source.relation.positions.get(fold(column))) is not None:
                name = source.table.with_column(source.relation.columns[position][0])
                usages.note(self.step, name, self.code, at, certain=False)

    def _unqualified(self, column: str, at: int) -> Value:
        key, passed = fold(column), []
        for scope in self.outwards():
            having = [source for source in scope.sources if key in source.relation.positions]
            found = [self.column_of(source, column, at) for source in having]
            if len(found) == 1:
                return found[0]
            if found:
                self.step.fault(f"{column} is in more than one table of the query")
                where = " and ".join(attribution.shown(source.relation) for source in having)
                name = (having[0].table or Name("")).with_column(column)
                self.step.defect("ambiguous-column", name, f"{column} is ambiguous: it is in {where}.")
                return mixed(found).as_uncertain()
            if unlisted := [source for source in scope.sources if source.relation.unknown_from is not None]:
                value = attribution.unlisted(self.step, [source.relation for source in unlisted], column)
                scope.note_outer(column, at)
                return self._named_in_any(unlisted, column, value, at)
            passed += scope.sources
        value = attribution.missing(self.step, [source.relation for source in passed], column)
        return self._named_in_any(passed, column, value, at)

    def qualified(self, parts: Parts, at: int) -> Value | None:
        """A column of a named table. Any parts after the column are its properties."""
        for cut in range(len(parts) - 1, 0, -1):
            if source := self.source(parts[:cut]):
                return self.column_of(source, parts[cut], at)
        return None

    def column(self, parts: Parts, at: int, *, quoted: bool = False) -> Value:
        """`at` is where the code names it."""
        if (value := self.qualified(parts, at)) is not None:
            return value
        first = parts[0]
        if first[:1] == "@" and not (quoted and len(parts) == 1):
            return self.variable(first)
        if HOLE in "".join(parts) or (first[:1] == "$" and not self.lists(first)):
            return NOTHING
        if (
            len(parts) == 1
            and fold(first) in _OF_ORACLE
            and self.step.frame.context.database == DEFAULT_DATABASE
            and not self.lists(first)
        ):
            return NOTHING
        if len(parts) == 1 or self.lists(first):
            return self._unqualified(first, at)
        # A table whose name is a hole may be the one that is meant.
        if not self.step.span.has_hole():
            self.step.fault(f"{'.'.join(parts[:-1])} is not a table of the query")
        return NOTHING
