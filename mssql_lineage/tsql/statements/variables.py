"""Follows DECLARE, SET, SELECT and FETCH: the statements that fill variables and cursors."""

from dataclasses import replace

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.queries import expressions, queries, sources
from mssql_lineage.tsql.state import answered, strings, temporaries, usages
from mssql_lineage.tsql.state.frame import Temporary
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT
from mssql_lineage.tsql.state.values import OPAQUE, Relation, Value, mixed
from mssql_lineage.tsql.statements import tables
from mssql_lineage.tsql.statements.known_inputs import facts_of
from mssql_lineage.tsql.syntax import parsing
from mssql_lineage.tsql.syntax.columns import columns_of, is_built_in
from mssql_lineage.tsql.syntax.definitions import Parameter
from mssql_lineage.tsql.syntax.tokens import Span


def _defer_faults(step: Step, name: str) -> None:
    if step.outcome.faults:
        step.frame.deferred_faults[name] = list(step.outcome.faults)
    else:
        step.frame.deferred_faults.pop(name, None)


def _needs_no_text(step: Step) -> bool:
    """A function gives its callers no text, so only SQL that it runs itself could need any."""
    module = step.frame.module
    return bool(module and module.kind == "function" and not facts_of(step.span.code).runs_text)


def assign(step: Step, name: str, value: Value) -> None:
    if value.texts and _needs_no_text(step):
        value = value._replace(texts=UNKNOWN_TEXT)
    step.frame.set(fold(name), value._replace(base=None))
    _defer_faults(step, fold(name))


def invalidate(step: Step) -> None:
    """A statement was not understood, so nothing is known of the variables that it sets."""
    span = step.span
    words, parts = span.code.words, span.code.parts
    for at in range(span.at, span.end):
        sets = step.outcome.verb in ("DECLARE", "FETCH") or {"=", "OUT", "OUTPUT"} & {*words[at + 1 : at + 3]}
        if words[at][:1] == "@" and sets and not isinstance(step.frame.get(fold(parts[at][0])), Temporary):
            step.frame.set(fold(parts[at][0]), Value())


def of_table_type(step: Step, parameter: Parameter) -> Temporary | None:
    if not parameter.type or is_built_in(parameter.type):
        return None
    name = step.catalog.resolve(parameter.type, step.frame.context)
    if (columns := step.catalog.table_types.get(name.key)) is not None:
        usages.note(step, name, parameter.default.code, parameter.type_at, "define")
        return temporaries.empty(parameter.name, columns)
    if name.key in step.catalog.alias_types:
        usages.note(step, name, parameter.default.code, parameter.type_at, "define")
    else:
        usages.note_undefined(step, name, parameter.default.code, parameter.type_at)
    return temporaries.of_rows(parameter.name, OPAQUE) if parameter.read_only else None


def _cursor(name: str, span: Span, scope: Scope) -> None:
    span.until(("FOR",))
    if span.take("FOR"):
        scope.step.frame.make(fold(name), temporaries.of_rows(name, queries.of_span(span, scope)))
        _defer_faults(scope.step, fold(name))


def declare(span: Span, scope: Scope) -> None:
    step = scope.step
    span.skip()
    if span.peek()[:1] != "@":
        _cursor(span.name()[-1], span, scope)
        return
    for item in span.items():
        name = item.name()[0]
        item.take("AS")
        if item.take("TABLE"):
            step.frame.make(fold(name), temporaries.empty(name, columns_of(item.group())))
            continue
        table = of_table_type(step, Parameter(name, item.at, item.name() if item.is_name() else (), item))
        item.until(("=",))
        if table:
            step.frame.make(fold(name), table)
        elif item.take("="):
            assign(step, name, expressions.of_span(item, scope))
        elif step.frame.get(fold(name)) is None:
            step.frame.make(fold(name), expressions.NULL)


def set_(span: Span, scope: Scope) -> None:
    span.skip()
    if span.take("IDENTITY_INSERT") and span.is_name() and not temporaries.is_temporary(span.copy().name()):
        sources.named(span.name(), scope, span.at - 1, "write")
        return
    if not span.is_name() or span.code.parts[span.at][0][:1] != "@":
        return
    whole, name = span.copy(), span.name()[0]
    if span.take("=", "CURSOR"):
        _cursor(name, span, scope)
    elif span.peek() == "(":
        assign(scope.step, name, expressions.of_span(whole, scope))
    elif span.take("="):
        assign(scope.step, name, expressions.of_span(span, scope))
    else:
        adds = span.skip() == "+"
        if not span.take("="):
            raise span.expected("=")
        old, new = scope.variable(name), expressions.of_span(span, scope)
        value = mixed([old, new])
        assign(
            scope.step, name, value._replace(texts=strings.added([old.texts, new.texts])) if adds else value
        )


def fetch(span: Span, scope: Scope) -> None:
    step = scope.step
    span.until(("INTO",))
    named = span.code.parts[span.at - 1]
    if not (span.take("INTO") and named):
        return
    cursor = step.frame.get(fold(named[-1]))
    for fault in step.frame.deferred_faults.get(fold(named[-1]), ()):
        step.fault(fault)
    if not isinstance(cursor, Temporary):
        step.fault(f"the cursor {named[-1]} is not declared")
    rows = cursor.relation if isinstance(cursor, Temporary) else OPAQUE
    sources.report_unknown_columns(step, rows)
    steering = rows.all_rows(rows.values)
    items = list(span.items())
    if rows.unknown_from is None and len(items) != len(rows.columns):
        message = f"The cursor {named[-1]} gives {len(rows.columns)} columns, and FETCH takes {len(items)}."
        step.defect("column-count", Name("", table=named[-1]), message)
    for at, item in enumerate(items):
        assign(step, item.name()[0], rows.at(at).with_rows(steering))


def _sets_variables(span: Span) -> bool:
    words = span.words
    return any(word[:1] == "@" and "=" in words[at + 1 : at + 3] for at, word in enumerate(words))


def select(span: Span, scope: Scope) -> Relation | None:
    """Gives its result set, if it has one."""
    step, has_into = scope.step, "INTO" in span.words
    step.outcome.moves_data = has_into
    is_used = has_into or step.frame.results is not None or _sets_variables(span.copy().until(("FROM",)))
    if not (is_used or step.notes_usages):
        return None
    step.only_reads = not is_used
    queries.take_ctes(span, scope)
    scope = scope.for_tree_of(span)
    rows = answered.once(span, scope, lambda: queries.relation(parsing.query(span), scope))
    if has_into and (into := queries.first_select(parsing.query(span)).args.get("into")):
        tables.make_from(scope.position(into), rows, scope)
        return None
    assigned = [(name, value) for name, value in rows.columns if name[:1] == "@"]
    if not (assigned and _sets_variables(span)):
        return replace(rows, base=None)
    steering = rows.all_rows(rows.values)
    for name, value in assigned:
        assign(step, name, value.with_rows(steering))
    return None
