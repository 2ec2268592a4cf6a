"""Makes the columns that a list of mappings, formulas and column patterns describes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines.dataflows import expressions
from mssql_lineage.readers.pipelines.dataflows.constants import as_text
from mssql_lineage.readers.pipelines.dataflows.scope import Scope
from mssql_lineage.readers.pipelines.dataflows.script import Transformation
from mssql_lineage.readers.pipelines.dataflows.streams import (
    NO_DRIFT,
    Cell,
    Column,
    Drift,
    Stream,
    either_cell,
)
from mssql_lineage.readers.pipelines.dataflows.syntax import Node
from mssql_lineage.tsql.state import uncertainty
from mssql_lineage.tsql.state.values import mixed
from mssql_lineage.tsql.syntax.words import HOLE


def settings_of(transformation: Transformation, scope: Scope) -> dict[str, object]:
    named = (each for each in transformation.arguments if each.kind == "setting")
    return {each.text: expressions.evaluate(each.arguments[0], scope).constant for each in named}


def with_locals(transformation: Transformation, scope: Scope) -> Scope:
    """They are written last, and each may use those before it."""
    for each in transformation.arguments:
        if each.kind == "definition":
            cell = expressions.labelled(each.arguments[0], scope, each.text)
            scope = replace(scope, bound={**scope.bound, f":{each.text}": cell})
    return scope


def columns_of(entries: Sequence[Node], scope: Scope) -> list[Column]:
    """A name that is known only at run time has a hole."""
    made = []
    for entry in entries:
        if entry.is_call("each"):
            made += expressions.by_pattern(entry, scope, expressions.candidates(entry, scope))
            continue
        left, right = entry.arguments if entry.kind == "assignment" else (entry, entry)
        is_named = left.kind in ("column", "member")
        name = left.text if is_named else as_text(expressions.evaluate(left, scope).constant)
        made.append(Column(name, expressions.labelled(right, scope, name), scope.name))
    return made


def is_uncertain(column: Column) -> bool:
    return any(map(uncertainty.is_marked, column.cell.lineage.direct))


def drift_through(entries: Sequence[Node], scope: Scope, *, keeps_others: bool = False) -> Drift:
    """Patterns also match the columns that are not listed, so they are applied when one is asked for."""
    before = scope.stream.drift
    patterns = [each for each in entries if each.is_call("each") and not expressions.struct_named(each)]
    if before is NO_DRIFT or not patterns:
        return before if keeps_others else NO_DRIFT
    names = [rule.arguments[0] for each in patterns for rule in expressions.rules_of(each)]
    renames = scope.stream.is_open and not all(map(expressions.is_this, names))

    @cache
    def find(name: str) -> Column | None:
        column = before.find(name)
        for pattern in patterns if column else ():
            for made in expressions.by_pattern(pattern, scope, [column] if column else [], placed=False):
                if fold(made.name) == fold(name):
                    return _overwritten(column if keeps_others else None, made)
        return column if keeps_others else None

    def find_renamed(name: str) -> Column:
        scope.fault("a pattern renames columns that no projection or definition lists")
        return Column(name, Cell(before.lineage), scope.name)

    return Drift(find_renamed if renames else find, before.lineage)


def _overwritten(old: Column | None, new: Column) -> Column:
    """A pattern that may not match may leave the column as it was."""
    return new._replace(cell=either_cell([old.cell, new.cell])) if old and is_uncertain(new) else new


def _placed(made: Sequence[Column], stream: Stream, scope: Scope) -> tuple[list[Column], Drift]:
    """A column whose name is known only at run time may be any that the stream does not list."""
    unnamed = [each.cell for each in made if HOLE in each.name]
    if not unnamed:
        return list(made), stream.drift
    scope.fault("the name of a column that it makes is known only at run time")
    cell, before = either_cell(unnamed), stream.drift

    def find(name: str) -> Column:
        others = [found.cell] if (found := before.find(name)) else []
        return Column(name, either_cell([cell, *others]), scope.name).as_uncertain()

    named = [each for each in made if HOLE not in each.name]
    return named, Drift(find, mixed([before.lineage, cell.lineage]))


def only(made: Sequence[Column], drift: Drift, scope: Scope) -> Stream:
    """The stream with these columns in place of its own. Of two with one name, the first is kept."""
    stream = replace(scope.stream, drift=drift)
    named, drift = _placed(made, stream, scope)
    first: dict[str, Column] = {}
    for column in named:
        first.setdefault(fold(column.name), column)
    return replace(stream, columns=list(first.values()), drift=drift)


def selected(entries: Sequence[Node], scope: Scope) -> Stream:
    return only(columns_of(entries, scope), drift_through(entries, scope), scope)


def added(made: Sequence[Column], entries: Sequence[Node], scope: Scope) -> Stream:
    """The stream with these columns too."""
    stream = replace(scope.stream, drift=drift_through(entries, scope, keeps_others=True))
    named, drift = _placed(made, stream, scope)
    if any(each.is_call("each") for each in entries):
        named = [_overwritten(next(iter(stream.named(each.name)), None), each) for each in named]
    return replace(stream.with_columns(named), drift=drift)


def mapped(transformation: Transformation, scope: Scope) -> Stream:
    """With no `mapColumn`, columns are mapped automatically: all pass, under their own names."""
    entries = transformation.clause("mapColumn")
    return selected(entries, scope) if entries else only(scope.stream.columns, scope.stream.drift, scope)
