"""Notes what constraints, indexes, synonyms and security policies name."""

from collections.abc import Iterable

from mssql_lineage.tsql.queries import expressions, sources
from mssql_lineage.tsql.state import temporaries, usages
from mssql_lineage.tsql.state.scope import Scope, Source
from mssql_lineage.tsql.statements import versioning
from mssql_lineage.tsql.syntax.columns import is_built_in, is_column
from mssql_lineage.tsql.syntax.constraints import Constraint, constraints_of, take_index
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE

_BEFORE_INDEX = frozenset(
    "UNIQUE CLUSTERED NONCLUSTERED COLUMNSTORE FULLTEXT SPATIAL PRIMARY SELECTIVE XML JSON VECTOR".split()
)


def _own_process(scope: Scope, at: int) -> None:
    """Outside a module, the process is the table or policy that is being defined, and not the script."""
    step = scope.step
    if not (step.frame.module or step.frame.exec_statement):
        name = step.catalog.full_name(scope.code.parts[at], step.frame.context)
        step.outcome.place = step.outcome.place._replace(process=f"{name.schema}.{name.table}")


def _table(scope: Scope, at: int, *, declares: bool = False) -> Source | None:
    step, parts = scope.step, scope.code.parts[at]
    if not parts or temporaries.is_temporary(parts) or HOLE in "".join(parts):
        return None
    if not declares:
        return sources.named(parts, scope, at)
    name = step.resolve(parts)
    return Source((), step.catalog.relation(name), name.key, name)


def _note_columns(scope: Scope, table: Source, positions: Iterable[int]) -> None:
    for at in positions:
        scope.column_of(table, scope.code.parts[at][-1], at)


def _note(constraints: Iterable[Constraint], table: Source, scope: Scope) -> None:
    for each in constraints:
        _note_columns(scope, table, each.columns)
        if each.expression:
            expressions.of_span(each.expression, scope.inner(table))
        if each.references and (other := _table(scope, each.references[0])):
            keys = each.references[1:]
            _note_columns(scope, other, keys)
            # With no list, it refers to the primary key.
            known = scope.step.catalog.tables.get(other.table.key) if other.table and not keys else None
            for column in (each for each in known.columns if "primary key" in each.keys) if known else ():
                scope.column_of(other, column.name, each.references[0])


def _note_types(columns: Span, scope: Scope) -> None:
    step = scope.step
    for item in filter(is_column, columns.items()):
        item.skip()
        parts = item.name() if item.is_name() else ()
        name = step.catalog.resolve(parts, step.frame.context) if parts and not is_built_in(parts) else None
        if name and name.key in step.catalog.alias_types:
            usages.note(step, name, scope.code, item.at - 1)
        elif name:
            usages.note_undefined(step, name, scope.code, item.at - 1)


def _queue(span: Span, scope: Scope) -> None:
    if "PROCEDURE_NAME" in span.words:
        at = span.at + span.words.index("PROCEDURE_NAME") + 2
        usages.note_object(scope.step, scope.code.parts[at], scope.code, at, "call")


def _create_table(span: Span, scope: Scope) -> None:
    _own_process(scope, span.at)
    table = _table(scope, span.at, declares=True)
    span.skip()
    if table and span.peek() == "(":
        columns = span.group()
        _note_types(columns.copy(), scope)
        _note(constraints_of(columns), table, scope)
        _history_table(span, table, scope)
        if span.take("ON") and span.peek(1) == "(":
            # A partition scheme, and its column.
            _note_columns(scope, table, [span.at + 2])


def _history_table(span: Span, table: Source, scope: Scope) -> None:
    """A temporal table's history has the same columns, so it names them all."""
    if "HISTORY_TABLE" in span.words:
        at = span.at + span.words.index("HISTORY_TABLE") + 2
        if at < span.end and (history := _table(scope, at)):
            scope.every_column(history, at)
            if table.table and history.table:
                step = scope.step
                line = step.outcome.place.line if step.frame.exec_statement else scope.code.line(at)
                versioning.keep_history(step, table.table, history.table, line)


def _alter_table(span: Span, scope: Scope) -> None:
    if "SWITCH" in span.words:
        return
    _own_process(scope, span.at)
    if not (table := _table(scope, span.at)):
        return
    _history_table(span, table, scope)
    span.until(("ADD", "ALTER"))
    if span.take("ADD"):
        _note(constraints_of(span), table, scope)
    elif span.take("ALTER", "COLUMN") and span.is_name():
        _note_columns(scope, table, [span.at])


def _index(span: Span, scope: Scope) -> None:
    span.until(("ON",))
    if span.take("ON") and span.is_name():
        _own_process(scope, span.at)
        table = _table(scope, span.at)
        span.skip()
        if table:
            _note([take_index(span)], table, scope)


def _policy(span: Span, scope: Scope) -> None:
    """Each predicate is a function that is called with columns of the table after it."""
    _own_process(scope, span.at)
    while span.until(("PREDICATE",)) is not None and span.take("PREDICATE"):
        call = span.until(("ON",))
        if span.take("ON") and span.is_name() and (table := _table(scope, span.at)) and call:
            # A server lists the call in brackets.
            call = call.group() if call.peek() == "(" else call
            usages.note_object(scope.step, call.name(), scope.code, call.at - 1, "call")
            for argument in call.group().items():
                expressions.of_span(argument, scope.inner(table))


def _synonym(span: Span, scope: Scope) -> None:
    _own_process(scope, span.at)
    span.skip()
    if span.take("FOR") and span.is_name():
        _table(scope, span.at)


def note_names(span: Span, scope: Scope) -> None:
    """For any statement that starts with CREATE or ALTER."""
    creates = span.skip() == "CREATE"
    while span.peek() in _BEFORE_INDEX:
        span.skip()
    span.take("EXTERNAL")
    with scope.step.only_for_usages("define"):
        if span.take("TABLE") and span.is_name():
            (_create_table if creates else _alter_table)(span, scope)
        elif span.take("INDEX") or span.take("STATISTICS"):
            _index(span, scope)
        elif span.take("SECURITY", "POLICY") and span.is_name():
            _policy(span, scope)
        elif span.take("SYNONYM") and span.is_name():
            _synonym(span, scope)
        elif span.take("QUEUE"):
            _queue(span, scope)
