"""Finds where a write lands, and puts its values there."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from mssql_lineage.model import Name, fold
from mssql_lineage.tsql import expressions, sources, temporaries
from mssql_lineage.tsql.definitions import Column, Table
from mssql_lineage.tsql.scope import Scope, Source, column_of
from mssql_lineage.tsql.step import Step
from mssql_lineage.tsql.tokens import HOLE
from mssql_lineage.tsql.values import Assignments, Relation, Text, Value, appended, joined, mixed, table_level

#: How a value meets what a column holds: in new rows, in some of its rows, or in all.
Reach = Literal["new", "some", "all"]
_PASSED_OVER = ("identity", "computed", "hidden")
_DEEPEST_VIEW = 32


def _beneath(step: Step, name: Name, depth: int = 0) -> list[Name]:
    """A write to a view lands in the tables under it, unless a trigger takes it over."""
    key = name.whole_table.key
    step.run.watch(key)
    view = step.catalog.results.get(key) if name.system else None
    if view is None or key in step.catalog.intercepted or depth > _DEEPEST_VIEW:
        return [name]
    value = (
        column_of(step, view, name.column)
        if name.column
        else Value(dict.fromkeys(view.tables, ""), home=view.home)
    )
    if value.home:
        return _beneath(step, value.home, depth + 1) if value.home.system else [name]
    # A partitioned view has a plain copy of each member's column.
    members = sorted(each for each, how in value.direct.items() if each.system and not how)
    return members if len(members) > 1 else [name]


def home(step: Step, target: Relation, column: str) -> Name | None:
    """Where a write to this column lands: in the whole table, if the column cannot be found."""
    table = target.home
    if table and not table.system and target.gap is not None and fold(column) not in target.positions:
        return table.with_column(column)
    return column_of(step, target, column).home or table


def table_of(step: Step, name: Name) -> Table | None:
    return step.catalog.tables.get(name.key) if name.system else temporaries.find(step, name.table).table


def unlisted_columns(step: Step, target: Source, count: int | None) -> list[str] | None:
    """The columns that an INSERT with no list fills, or None if they are not known."""
    relation = target.relation
    if relation.gap is not None:
        sources.report_gap(step, relation)
        return None
    table = table_of(step, relation.home) if relation.home else None
    if table is None or (isinstance(target.identity, str) and target.identity != table.name.table):
        return relation.names
    shapes = [
        [column.name for column in columns if column.role not in passed]
        for columns in (table.columns, *reversed(table.earlier))
        for passed in (_PASSED_OVER, (*_PASSED_OVER, "generated"))
    ]
    return next((shape for shape in shapes if len(shape) == count), shapes[0])


def by_position(step: Step, target: Source, names: Sequence[str], rows: Relation) -> Assignments:
    sources.report_gap(step, rows)
    constants = rows.gap is None and not (rows.tables or rows.rows or mixed(rows.values).has_sources)
    if constants and not names and target.relation.rest and target.relation.home in target.relation.rest:
        # No flow is lost for want of the table's columns.
        return []
    listed = names or unlisted_columns(step, target, len(rows.columns) if rows.gap is None else None)
    if listed and rows.gap is None and len(listed) != len(rows.columns) and HOLE not in "".join(listed):
        step.fault(f"it has {len(rows.columns)} values for {len(listed)} columns")
        # Which value is meant for which column cannot be told.
        value = table_level(mixed(rows.values))
        return [(target.relation.home, Value(value.direct, rows=joined([value.rows, value.steering])))]
    known = next((at for at, name in enumerate(listed or ()) if HOLE in name), len(listed or ()))
    found: Assignments = [
        (home(step, target.relation, n), rows.at(at)) for at, n in enumerate((listed or [])[:known])
    ]
    if listed is None or known < len(listed):
        found.append((target.relation.home, mixed([*rows.values[known:], rows.unlisted])))
    return found


def computed(step: Step, relation: Relation, column: Column) -> Value:
    assert column.formula is not None
    return expressions.of_span(
        column.formula, Scope(step, column.formula.code, sources=[Source((), relation)])
    )


def _into_temporary(
    step: Step, name: Name, values: list[tuple[Name, Value]], rows: Relation, reach: Reach
) -> None:
    slot = temporaries.find(step, name.table)
    relation = slot.relation
    columns, extra, positions = list(relation.columns), relation.extra, dict(relation.positions)
    # Texts of one row may be joined with each other, but not with those of another INSERT.
    row = frozenset([(hash(name.table), step.span.at)] if reach == "new" else [])
    for target, value in values:
        value = value._replace(texts=tuple(Text(text, arms | row) for text, arms in value.texts), rows={})
        if not target.column:
            loose = table_level(value)
            columns, extra = [(c, appended(old, loose)) for c, old in columns], mixed([extra, loose])
            continue
        if (at := positions.setdefault(fold(target.column), len(columns))) == len(columns):
            columns.append((target.column, column_of(step, relation, target.column)._replace(home=target)))
        column, old = columns[at]
        columns[at] = column, value._replace(home=old.home) if reach == "all" else appended(old, value)
    steering = joined([relation.rows, rows.rows, *(value.rows for _, value in values)])
    relation = replace(
        relation, columns=columns, rows=steering, tables=relation.tables | rows.tables, extra=extra
    )
    for each in slot.table.columns:
        if each.formula and (at := positions.get(fold(each.name), -1)) >= 0:
            columns[at] = each.name, computed(step, relation, each)._replace(home=columns[at][1].home)
    temporaries.keep(step, slot._replace(relation=relation))


def write(
    step: Step, target: Relation, assignments: Assignments, rows: Relation, reach: Reach = "new"
) -> None:
    """`rows` is what decides which rows are written."""
    step.outcome.moves = True
    by_table: dict[Name, list[tuple[Name, Value]]] = defaultdict(list)
    for name, value in assignments:
        for under in _beneath(step, name) if name else ():
            by_table[under.whole_table].append((under, value))
    if not assignments and target.home:
        by_table.update({under: [] for under in _beneath(step, target.home)})
    steering = rows.all_rows(value for _, value in assignments)
    step.outcome.found |= bool(by_table) and (bool(steering) or any(v.has_sources for _, v in assignments))
    for table, values in by_table.items():
        if not table.system:
            _into_temporary(step, table, values, rows, reach)
            continue
        step.emit(steering, table, "indirect")
        for name, value in values:
            step.put(value, name)


def fill_new(step: Step, name: Name, rows: Relation) -> None:
    """Give the flows into a table, view or function whose columns are those of its query."""
    step.outcome.moves = step.outcome.found = True
    spelled = step.catalog.relation(name)
    for column, value in rows.columns:
        if column and HOLE not in column:
            step.put(value, column_of(step, spelled, column).home or name)
    step.emit(rows.all_rows([*rows.values, rows.unlisted]), name, "indirect")
    if rows.gap is None:
        return
    sources.report_gap(step, rows)
    step.put(rows.unlisted, name)
    if len(rows.rest) == 1:
        revealed = step.catalog.revealed
        for table in (name, *rows.rest):
            step.run.watch((table.key, ""))
        for key, column in {**revealed[name.key], **revealed[rows.rest[0].key]}.items():
            if key not in rows.positions:
                step.put(column_of(step, rows, column), column_of(step, spelled, column).home or name)
