"""Works out an expression, given its variables and the rows that a query is at."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mssql_lineage.tsql.constants import scalars, system_views
from mssql_lineage.tsql.constants.grammar import Node, Unknown, walk
from mssql_lineage.tsql.constants.scalars import is_hole
from mssql_lineage.tsql.state import run_time_names
from mssql_lineage.tsql.state.rows import Cell, Rows
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.strings import LONGEST
from mssql_lineage.tsql.syntax.words import HOLE, Parts

#: Rows that one statement may look at.
_MOST_ROWS = 50_000


class Place(NamedTuple):
    """The row that each table of a query is at, by its alias."""

    tables: Mapping[str, Mapping[str, Cell]] = {}
    outer: "Place | None" = None
    is_certain: bool = True
    #: The rows that an aggregate is over, or that ROW_NUMBER counts.
    group: "Sequence[Place] | None" = None
    peers: "Sequence[Place]" = ()


@dataclass
class Evaluator:
    step: Step
    variables: dict[str, Cell]
    #: Gives the rows of any table but a system view.
    table: Callable[[Parts], Rows]
    query: Callable[["Evaluator", Node, Place], Rows]
    #: The variables change from round to round of a loop, whose rounds are not counted.
    is_unsteady: bool = False
    #: Any row will do for a TOP with no order, as a loop takes all in turn.
    takes_any_row: bool = False
    ctes: dict[str, Rows] = field(default_factory=dict)
    reads_system_views: bool = False
    budget: int = _MOST_ROWS

    def spend(self, rows: int) -> None:
        self.budget -= rows
        if self.budget < 0:
            raise Unknown

    def value(self, node: Node, at: Place) -> Cell:
        cell: Cell = getattr(self, f"_{node[0]}")(at, *node[1:])
        return HOLE if type(cell) is str and len(cell) > LONGEST else cell

    def _constant(self, _: Place, cell: Cell) -> Cell:
        return cell

    def _hole(self, _: Place) -> Cell:
        return HOLE

    def _variable(self, _: Place, name: str) -> Cell:
        return self.variables.get(name, HOLE)

    def _column(self, at: Place, qualifier: Parts, name: str) -> Cell:
        place: Place | None = at
        while place:
            for alias, row in place.tables.items():
                if (alias,) == qualifier or (not qualifier and name in row):
                    return row.get(name, HOLE)
            place = place.outer
        raise Unknown

    def _varies(self, nodes: Sequence[Node]) -> bool:
        return self.is_unsteady and any(each[0] == "variable" for each in walk(nodes))

    def _joined(self, at: Place, left: Cell, node: Node) -> Cell:
        """The text after `left`. A hole that ends a name is told from others by what it is made of."""
        right = self.value(node, at)
        if right == HOLE and isinstance(left, str) and run_time_names.ends_in_name(left):
            names = sorted({each[1] for each in walk(node) if each[0] == "variable"})
            place = (self.step.frame.context.process, self.step.span.at, len(left))
            return run_time_names.suffix(" ".join(names) or repr(place))
        return right

    def _arithmetic(self, at: Place, operands: list[Node], signs: list[str]) -> Cell:
        result = self.value(operands[0], at)
        for sign, operand in zip(signs, operands[1:], strict=True):
            result = scalars.arithmetic(sign, result, self._joined(at, result, operand))
        return HOLE if isinstance(result, int) and self._varies(operands) else result

    def _compare(self, at: Place, sign: str, left: Node, right: Node) -> Cell:
        if sign != "=" and self._varies([left, right]):
            return HOLE
        return scalars.compare(sign, self.value(left, at), self.value(right, at))

    def _not(self, at: Place, node: Node) -> Cell:
        return scalars.negated(self.value(node, at))

    def _and(self, at: Place, nodes: list[Node]) -> Cell:
        return scalars.connected((self.value(each, at) for each in nodes), decisive=False)

    def _or(self, at: Place, nodes: list[Node]) -> Cell:
        return scalars.connected((self.value(each, at) for each in nodes), decisive=True)

    def _null(self, at: Place, node: Node) -> Cell:
        cell = self.value(node, at)
        return HOLE if is_hole(cell) or run_time_names.is_object_id(cell) else cell is None

    def _in(self, at: Place, node: Node, nodes: list[Node]) -> Cell:
        return self._or(at, [("compare", "=", node, each) for each in nodes])

    def _in_query(self, at: Place, node: Node, query: Node) -> Cell:
        cell, rows = self.value(node, at), self.query(self, query, at).rows
        tests = ((scalars.compare("=", cell, row.cells[0]), row.is_certain or HOLE) for row in rows)
        return scalars.connected((scalars.connected(each, decisive=False) for each in tests), decisive=True)

    def _exists(self, at: Place, query: Node) -> Cell:
        rows = self.query(self, query, at).rows
        return scalars.connected((row.is_certain or HOLE for row in rows), decisive=True)

    def _subquery(self, at: Place, query: Node) -> Cell:
        rows = self.query(self, query, at)
        if len(rows.rows) > 1 or not (rows.is_certain or self.takes_any_row):
            raise Unknown
        if self.is_unsteady and not self.reads_system_views:
            raise Unknown
        return rows.rows[0].cells[0] if rows.rows else None

    def _case(self, at: Place, arms: list[tuple[Node, Node]], otherwise: Node) -> Cell:
        for test, result in arms:
            if is_hole(holds := self.value(test, at)):
                raise Unknown
            if holds:
                return self.value(result, at)
        return self.value(otherwise, at)

    def _cast(self, at: Place, node: Node, to: str) -> Cell:
        return scalars.cast(self.value(node, at), to)

    def _call(self, at: Place, name: str, nodes: list[Node]) -> Cell:
        if name == "CONCAT":
            text = ""
            for node in nodes:
                text += "" if (cell := self._joined(at, text, node)) is None else str(cell)
            return text
        arguments = [self.value(each, at) for each in nodes]
        if name in system_views.FUNCTIONS:
            return system_views.function(self.step, name, arguments)
        if name in ("ISNULL", "COALESCE") and arguments[0] == HOLE and nodes[0][0] == "variable":
            # The default may be the text that runs.
            raise Unknown
        if name in ("CHARINDEX", "SUBSTRING", "STUFF") and self._varies(nodes[:1]):
            return HOLE
        return scalars.call(name, arguments, self.step.frame.context.database)

    def ordered(self, places: Sequence[Place], order: Sequence[tuple[Node, bool]]) -> list[Place]:
        found = list(places)
        for node, descends in reversed(order):
            keys = [self.value(node, each) for each in found]
            if any(map(is_hole, keys)):
                raise Unknown
            pairs = sorted(
                zip(keys, found, strict=True), key=lambda p: scalars.sort_key(p[0]), reverse=descends
            )
            found = [each for _, each in pairs]
        return found

    def _number(self, at: Place, order: Sequence[tuple[Node, bool]]) -> Cell:
        self.spend(len(at.peers) // 10)
        return [id(each.tables) for each in self.ordered(at.peers, order)].index(id(at.tables)) + 1

    def _aggregate(self, at: Place, name: str, nodes: list[Node], order: Sequence[tuple[Node, bool]]) -> Cell:
        if at.group is None or not all(each.is_certain for each in at.group):
            raise Unknown
        cells = [c for each in self.ordered(at.group, order) if (c := self.value(nodes[0], each)) is not None]
        if name == "STRING_AGG":
            return self.listed(cells, str(self.value(nodes[1], at)))
        if any(map(is_hole, cells)) or self.is_unsteady:
            return HOLE
        return (
            len(cells)
            if name == "COUNT"
            else (min if name == "MIN" else max)(cells, key=scalars.sort_key, default=None)
        )

    def listed(self, cells: Sequence[Cell], gap: str) -> Cell:
        """No columns at all means that the tables are not as the code defines them."""
        if not cells and self.reads_system_views:
            raise Unknown
        return gap.join(map(str, cells)) if cells else None
