"""Finds where a write lands, and puts its values there."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal
from zlib import crc32

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.queries import expressions, rowsets, sources
from mssql_lineage.tsql.state import temporaries, uncertainty, usages
from mssql_lineage.tsql.state.scope import Scope, Source, column_of
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import Text
from mssql_lineage.tsql.state.values import Assignments, Relation, Value, appended, joined, mixed
from mssql_lineage.tsql.syntax.columns import Column
from mssql_lineage.tsql.syntax.definitions import Table
from mssql_lineage.tsql.syntax.noise import skip_hints
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE

#: How a value meets what a column holds: in new rows, in some of its rows, or in all.
Reach = Literal["new", "some", "all"]
_PASSED_OVER = ("identity", "computed", "hidden")
_DEEPEST_VIEW = 32


def base_columns(step: Step, name: Name, depth: int = 0) -> list[Name]:
    """A write to a view lands in the tables under it, unless a trigger takes it over."""
    key = name.whole_table.key
    step.run.depend_on(key)
    view = step.catalog.results.get(key) if name.system else None
    if view is None or key in step.catalog.instead_of_targets or depth > _DEEPEST_VIEW:
        return [name]
    value = (
        column_of(step, view, name.column)
        if name.column
        else Value(dict.fromkeys(view.tables, ""), base=view.base)
    )
    if value.base:
        return base_columns(step, value.base, depth + 1) if value.base.system else [name]
    # A partitioned view has a plain copy of each member's column.
    members = sorted(
        each for each, how in value.direct.items() if each.system and not (how or uncertainty.is_marked(each))
    )
    return members if len(members) > 1 else [name]


def base_column(step: Step, target: Relation, column: str) -> Name | None:
    """Where a write to this column lands: in the whole table, if the column cannot be found."""
    table = target.base
    if table and not table.system and fold(column) not in target.positions:
        if target.unknown_from is None:
            # For its fault.
            column_of(step, target, column)
        return table if HOLE in column else table.with_column(column)
    return column_of(step, target, column).base or table


def table_of(step: Step, name: Name) -> Table | None:
    return step.catalog.tables.get(name.key) if name.system else temporaries.find(step, name.table).table


def unlisted_columns(step: Step, target: Source, count: int | None, *, ever: bool = True) -> list[str] | None:
    """The columns that an INSERT with no list fills, or None if they are not known."""
    relation = target.relation
    if relation.unknown_from is not None:
        sources.report_unknown_columns(step, relation)
        return None
    table = table_of(step, relation.base) if relation.base else None
    if table is None or (isinstance(target.identity, str) and target.identity != table.name.table):
        return relation.names
    shapes = [
        [column.name for column in columns if column.role not in passed]
        for columns in (table.columns, *reversed(table.earlier if ever else []))
        for passed in (_PASSED_OVER, (*_PASSED_OVER, "generated"))
    ]
    if count not in (None, *map(len, shapes)) and (gone := sources.dropped(table.name, step, later=False)):
        shapes.append([name for name in shapes[0] if fold(name) not in gone])
    return next((shape for shape in shapes if len(shape) == count), shapes[0])


def _at(rows: Relation, position: int) -> Value:
    """Past a `*` of unknown width, a position may be in any of the tables from there on."""
    value = rows.at(position)
    if rows.unknown_from is None or position < rows.unknown_from:
        return value
    names = (*rows.unknown_column_tables, *mixed(rows.values[rows.unknown_from :]).direct)
    is_one_table = len({name.whole_table for name in names}) < 2
    return value if is_one_table else value._replace(direct=uncertainty.all_marked(value.direct))


def _with_later_columns(step: Step, table: Name | None, listed: list[str], rows: Relation) -> list[str]:
    """Values past the last column fit those that other statements show the definition to lack, by name."""
    if not (table and table.system):
        return listed
    later = rows.names[len(listed) :]
    for name in later:
        step.run.depend_on((table.key, fold(name)))
    lacking = step.catalog.inferred_columns.get(table.key, {}).keys() - set(map(fold, listed))
    return listed + later if lacking.issuperset(map(fold, later)) else listed


def by_position(step: Step, target: Source, names: Sequence[str], rows: Relation) -> Assignments:
    sources.report_unknown_columns(step, rows)
    constants = rows.unknown_from is None and not (rows.tables or rows.rows or mixed(rows.values).has_sources)
    if (
        constants
        and not names
        and target.relation.unknown_column_tables
        and target.relation.base in target.relation.unknown_column_tables
    ):
        # No flow is lost for want of the table's columns.
        return []
    listed = names or unlisted_columns(step, target, len(rows.columns) if rows.unknown_from is None else None)
    if listed and not names and rows.unknown_from is None and len(rows.columns) > len(listed):
        listed = _with_later_columns(step, target.relation.base, list(listed), rows)
    if (
        listed
        and rows.unknown_from is None
        and len(listed) != len(rows.columns)
        and HOLE not in "".join(listed)
    ):
        step.fault(f"it has {len(rows.columns)} values for {len(listed)} columns")
        # Which value is meant for which column cannot be told.
        value = mixed(rows.values)
        return [
            (
                target.relation.base,
                Value(uncertainty.all_marked(value.direct), rows=joined([value.rows, value.steering])),
            )
        ]
    known = next((at for at, name in enumerate(listed or ()) if HOLE in name), len(listed or ()))
    found: Assignments = [
        (base_column(step, target.relation, n), _at(rows, at)) for at, n in enumerate((listed or [])[:known])
    ]
    if listed is None or known < len(listed):
        found.append((target.relation.base, mixed([*rows.values[known:], rows.unlisted])))
    return found


def computed(step: Step, relation: Relation, column: Column) -> Value:
    assert column.formula is not None
    return expressions.of_span(
        column.formula, Scope(step, column.formula.code, sources=[Source((), relation, table=relation.base)])
    )


def _into_temporary(
    step: Step, name: Name, values: list[tuple[Name, Value]], rows: Relation, reach: Reach
) -> None:
    slot = temporaries.find(step, name.table)
    relation = slot.relation
    columns, extra, positions = (
        list(relation.columns),
        relation.unknown_column_value,
        dict(relation.positions),
    )
    # Texts of one row may be joined with each other, but not with those of another INSERT.
    row = frozenset([(crc32(name.table.encode(errors="replace")), step.span.at)] if reach == "new" else [])
    for target, value in values:
        value = value._replace(texts=tuple(Text(text, arms | row) for text, arms in value.texts), rows={})
        if not target.column:
            # A whole table fills every column. Which of them a column fills is not known.
            direct = {uncertainty.marked(n) if n.column else n: how for n, how in value.direct.items()}
            loose = Value(direct, value.steering)
            columns, extra = [(c, appended(old, loose)) for c, old in columns], mixed([extra, loose])
            continue
        if (at := positions.setdefault(fold(target.column), len(columns))) == len(columns):
            held = Value() if relation.unknown_from is None else column_of(step, relation, target.column)
            columns.append((target.column, held._replace(base=target)))
        column, old = columns[at]
        columns[at] = column, value._replace(base=old.base) if reach == "all" else appended(old, value)
    steering = joined([relation.rows, rows.rows, *(value.rows for _, value in values)])
    relation = replace(
        relation,
        columns=columns,
        rows=steering,
        tables=relation.tables | rows.tables,
        unknown_column_value=extra,
    )
    for each in slot.table.columns:
        if each.formula and (at := positions.get(fold(each.name), -1)) >= 0:
            columns[at] = each.name, computed(step, relation, each)._replace(base=columns[at][1].base)
    temporaries.keep(step, slot._replace(relation=relation))


def write(
    step: Step, target: Relation, assignments: Assignments, rows: Relation, reach: Reach = "new"
) -> None:
    """`rows` is what decides which rows are written."""
    step.outcome.moves_data = True
    by_table: dict[Name, list[tuple[Name, Value]]] = defaultdict(list)
    for name, value in assignments:
        for under in base_columns(step, name) if name else ():
            by_table[under.whole_table].append((under, value))
    if not assignments and target.base:
        by_table.update({under: [] for under in base_columns(step, target.base)})
    steering = rows.all_rows(value for _, value in assignments)
    step.outcome.has_sources |= bool(by_table) and (
        bool(steering) or any(v.has_sources for _, v in assignments)
    )
    for table, values in by_table.items():
        if not table.system:
            _into_temporary(step, table, values, rows, reach)
            continue
        step.emit(steering, table, "indirect")
        for name, value in values:
            step.put(value, name)


def fill_new(step: Step, name: Name, rows: Relation) -> None:
    """Give the flows into a table, view or function whose columns are those of its query."""
    step.outcome.moves_data = step.outcome.has_sources = True
    spelled = step.catalog.relation(name)
    for column, value in rows.columns:
        if column and HOLE not in column:
            step.put(value, column_of(step, spelled, column).base or name)
    step.emit(rows.all_rows([*rows.values, rows.unlisted]), name, "indirect")
    if rows.unknown_from is None:
        return
    sources.report_unknown_columns(step, rows)
    step.put(rows.unlisted, name)
    if len(rows.unknown_column_tables) == 1:
        inferred_columns = step.catalog.inferred_columns
        for table in (name, *rows.unknown_column_tables):
            step.run.depend_on((table.key, ""))
        for key, column in {
            **inferred_columns[name.key],
            **inferred_columns[rows.unknown_column_tables[0].key],
        }.items():
            if key not in rows.positions:
                step.put(column_of(step, rows, column), column_of(step, spelled, column).base or name)


def take_target(span: Span, scope: Scope) -> Source:
    if span.peek() in rowsets.REMOTE_ROWSETS and span.peek(1) == "(":
        with scope.step.using("write"):
            target = Source((), rowsets.remote_rowset(span, scope))
    else:
        target = sources.named(span.name(), scope, span.at - 1, "write")
    skip_hints(span)
    return target


def note_writes(scope: Scope, target: Source, columns: Iterable[tuple[int, str]]) -> None:
    """Each is a position and a name. A write through a subquery uses the column behind it, by any name."""
    with scope.step.only_for_usages("write"):
        for at, column in columns:
            position = target.relation.positions.get(fold(column))
            base = None if position is None or target.table else target.relation.at(position).base
            if base:
                usages.note(scope.step, base, scope.code, at)
            else:
                scope.column_of(target, column, at)


def take_columns(span: Span, scope: Scope, target: Source, unlisted_at: int | None = None) -> list[str]:
    """Take the list of an INSERT. With none, the statement uses each column at the given position."""
    if span.peek() == "(" and span.peek(1) not in ("SELECT", "WITH", "("):
        listed = [(each.at, each.name()[-1]) for each in span.group().items()]
        note_writes(scope, target, listed)
        return [column for _, column in listed]
    if unlisted_at is not None and span.peek() != "DEFAULT":
        with scope.step.only_for_usages("write"):
            filled = unlisted_columns(scope.step, target, None)
        if filled is None and target.table:
            usages.note(scope.step, target.table, scope.code, unlisted_at, "write", certain=False)
        note_writes(scope, target, [(unlisted_at, column) for column in filled or ()])
    return []
