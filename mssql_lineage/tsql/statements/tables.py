"""Follows the statements that make, change or fill a table as a whole."""

from dataclasses import replace

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.queries import expressions, queries, rowsets, sources
from mssql_lineage.tsql.state import temporaries, usages
from mssql_lineage.tsql.state.frame import Temporary
from mssql_lineage.tsql.state.scope import Scope, Source
from mssql_lineage.tsql.state.values import Relation, mixed
from mssql_lineage.tsql.statements import targets
from mssql_lineage.tsql.syntax.columns import Column, columns_of, dropped_columns
from mssql_lineage.tsql.syntax.definitions import Table
from mssql_lineage.tsql.syntax.drops import without_helpers
from mssql_lineage.tsql.syntax.noise import skip_hints
from mssql_lineage.tsql.syntax.splitter import UNLESS_THERE
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, Parts


def make_from(at: int, rows: Relation, scope: Scope) -> None:
    """SELECT INTO, or CREATE TABLE AS SELECT. `at` is where the new table's name stands."""
    step, parts = scope.step, scope.code.parts[at]
    step.outcome.moves_data = True
    if HOLE in "".join(parts):
        return
    if temporaries.is_temporary(parts):
        step.outcome.has_sources = True
        made = temporaries.of_rows(parts[-1], rows.steered(mixed(rows.values).rows))
        roles = _identities(rows, scope)
        made.table.columns = [Column(name, roles.get(fold(name), "")) for name in rows.names]
        temporaries.keep(step, made, new=True)
        return
    name, roles = step.catalog.resolve(parts, step.frame.context), _identities(rows, scope)
    if step.lacks_database(name):
        return
    columns = [Column(each, roles.get(fold(each), "")) for each in rows.names if each and HOLE not in each]
    table = Table(name, columns, complete=rows.unknown_from is None)
    step.catalog.learn(without_helpers(table, sources.dropped(name, step, later=True)))
    step.run.made.setdefault(name, ("table", usages.note(step, name, scope.code, at, "write")))
    targets.fill_new(step, step.resolve(parts), rows)
    for column in columns:
        usages.note(step, name.with_column(column.name.strip()), scope.code, at, "write")


def _identities(rows: Relation, scope: Scope) -> dict[str, str]:
    """SELECT INTO makes an identity of IDENTITY(), and keeps one that it copies from a single table."""
    span, code, found = scope.step.span, scope.code, {}
    words = span.words
    if "IDENTITY" in words and (close := code.closers.get((at := span.at + words.index("IDENTITY")) + 1)):
        alias = code.parts[
            at - 2 if code.words[at - 1] == "=" else close + 1 + (code.words[close + 1] == "AS")
        ]
        found = {fold(name): "identity" for name in alias}
    if len(rows.tables) < 2 and not {"JOIN", "UNION", "GROUP"}.intersection(words):
        for name, value in rows.columns:
            table = value.base and targets.table_of(scope.step, value.base.whole_table)
            if (
                table
                and value.base
                and (value.base.column, "identity") in ((c.name, c.role) for c in table.columns)
            ):
                found[fold(name)] = "identity"
    return found


def create(span: Span, scope: Scope) -> None:
    """What follows CREATE TABLE. The permanent tables of static code were gathered before."""
    step, at, parts = scope.step, span.at, span.name()
    listed = span.group() if span.peek() == "(" else None
    skip_hints(span)
    if span.take("AS", "CLONE", "OF"):
        original = sources.named(span.name(), scope, span.at - 1)
        make_from(
            at, replace(scope.every_column(original, span.at - 1), tables=original.relation.tables), scope
        )
    elif span.take("AS") and span.peek() in ("SELECT", "WITH", "("):
        names = [each.name()[-1] for each in listed.items()] if listed else []
        make_from(at, queries.of_span(span, scope).renamed(names), scope)
    elif listed and temporaries.is_temporary(parts):
        if (UNLESS_THERE, step.span.at) in scope.code.memo and step.frame.get(fold(parts[-1])):
            return
        made = temporaries.empty(parts[-1], [each for each in columns_of(listed) if HOLE not in each.name])
        unsure = made._replace(relation=replace(made.relation, unknown_from=0))
        temporaries.keep(step, unsure if listed.has_hole() else made, new=True)
    elif listed and step.frame.exec_statement and HOLE not in "".join(parts):
        name = step.catalog.resolve(parts, step.frame.context)
        columns = [each for each in columns_of(listed) if HOLE not in each.name]
        step.catalog.learn(Table(name, columns, complete=not listed.has_hole()))
        step.run.made.setdefault(name, ("table", step.outcome.place))


def _add_columns(parts: Parts, added: list[Column], scope: Scope) -> None:
    step = scope.step
    if temporaries.is_temporary(parts):
        slot = step.frame.get(fold(parts[-1]))
        if isinstance(slot, Temporary):
            new = temporaries.empty(
                parts[-1], [c for c in added if fold(c.name) not in slot.relation.positions]
            )
            table = replace(slot.table, columns=slot.table.columns + new.table.columns)
            relation = replace(slot.relation, columns=[*slot.relation.columns, *new.relation.columns])
            unsure = any(HOLE in column.name for column in added)
            temporaries.keep(
                step, Temporary(table, replace(relation, unknown_from=0) if unsure else relation)
            )
        return
    name = step.resolve(parts)
    known, added = step.catalog.tables.get(name.key), [each for each in added if HOLE not in each.name]
    if known is None:
        for column in added:
            step.catalog.infer_column(name, column.name)
    elif step.frame.exec_statement or name.key not in step.catalog.declared:
        step.catalog.learn(Table(name, known.columns + added, known.complete))


def copy(source: Source, target: Source, scope: Scope, at: int) -> None:
    """All rows move as they are. The two tables have the same columns, so either one's definition will do."""
    step, old, new = scope.step, source.relation, target.relation
    step.outcome.moves_data = True
    if not (old.base and new.base):
        return
    known = new if new.unknown_from is None else old
    sources.report_unknown_columns(step, known)
    found = [
        (targets.base_column(step, new, name), scope.inner(source).column((name,), at))
        for name in known.names
    ]
    targets.note_writes(scope, target, [(at, name) for name in known.names])
    targets.write(step, new, found or [(new.base, old.unlisted)], old)


def move(old: Parts, new: Parts, scope: Scope) -> None:
    """A table gets another name or schema."""
    step, at = scope.step, scope.step.span.at
    if step.resolve(old).key in step.catalog.tables:
        target = sources.named(new, scope, at, "write")
        copy(sources.named(old, scope, at), target, scope, at)
        if target.table:
            step.run.made.setdefault(target.table, ("table", step.outcome.place))


def transfer(span: Span, scope: Scope) -> None:
    """What follows ALTER SCHEMA."""
    schema = span.name()[-1]
    if span.take("TRANSFER") and (span.take("OBJECT", "::") or span.peek(1) != "::"):
        old = span.name()
        move(old, (schema, old[-1]), scope)


def rename(span: Span, scope: Scope) -> None:
    """What follows RENAME OBJECT."""
    span.take("::")
    old = span.name()
    if span.take("TO"):
        move(old, (*old[:-1], span.name()[-1]), scope)


def alter(span: Span, scope: Scope) -> None:
    """What follows ALTER TABLE."""
    at, parts = span.at, span.name()
    span.until(("ADD", "SWITCH", "DROP"))
    if span.take("SWITCH"):
        span.until(("TO",))
        span.take("TO")
        copy(sources.named(parts, scope, at), targets.take_target(span, scope), scope, at)
    elif span.take("ADD") and HOLE not in "".join(parts):
        _add_columns(parts, columns_of(span), scope)
    elif span.take("DROP") and temporaries.is_temporary(parts):
        for column in dropped_columns(span):
            temporaries.change_column(scope.step, parts[-1], column)


def bulk_insert(span: Span, scope: Scope) -> None:
    """What follows BULK INSERT or COPY INTO. A file's columns are not known, so the flow is the table's."""
    at, table = span.at, targets.take_target(span, scope)
    target = table.relation
    targets.take_columns(span, scope, table, at)
    scope.step.outcome.moves_data = True
    if not span.take("FROM"):
        raise span.expected("FROM")
    for each in span.until(("WITH",)).items():
        for path in expressions.of_span(Span(span.code, each.at, each.at + 1), scope).texts:
            rows = rowsets.file_rows(path.text, scope, each.at)
            targets.write(scope.step, target, [(target.base, rows.unlisted)], rows)


def truncate(span: Span, scope: Scope) -> None:
    """What follows TRUNCATE TABLE."""
    at, parts = span.at, span.name()
    if temporaries.is_temporary(parts):
        temporaries.clear(scope.step, parts[-1])
    else:
        sources.named(parts, scope, at, "write")
