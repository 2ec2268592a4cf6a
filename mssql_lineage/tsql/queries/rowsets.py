"""Gives the rows of a function in FROM: a user's own, one that splits text, or one that reads elsewhere."""

import re
from dataclasses import replace

from sqlglot import exp

from mssql_lineage.model.external_names import from_path
from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.queries import changes, expressions, functions, queries, sources
from mssql_lineage.tsql.state import usages
from mssql_lineage.tsql.state.catalog import DEFAULT_DATABASE
from mssql_lineage.tsql.state.scope import Scope, Source
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import OPAQUE, Relation, Value, joined, mixed, unknown_table
from mssql_lineage.tsql.syntax.constraints import take_list
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import HOLE, STRING, Parts, Unreadable

_DB2_DURATION = re.compile(
    r"([-+]\s*\d+|\))\s+(?:year|month|day|hour|minute|second)s?\b(?!\s*(?:[(,]|FROM\b))", re.I
)

_COLUMNS = {
    "OPENJSON": ("key", "value", "type"),
    "STRING_SPLIT": ("value", "ordinal"),
    "GENERATE_SERIES": ("value",),
}
_BUILT_IN = ("OPENXML", "CHANGETABLE", "CONTAINSTABLE", "FREETEXTTABLE", "PREDICT")
REMOTE_ROWSETS = ("OPENQUERY", "OPENROWSET", "OPENDATASOURCE")
_SERVER = re.compile(r"(?:^|;)\s*(?:server|data source|address)\s*=\s*([^;]+)", re.I)
_DATABASE = re.compile(r"(?:^|;)\s*(?:database|initial catalog)\s*=\s*([^;]+)", re.I)
_DATA_FILE = re.compile(r"[\\/][^\\/]*\.(xls[xmb]?|accdb|mdb|csv|txt)\s*$", re.I)


def _declared(span: Span) -> list[str]:
    """The columns in a WITH after the call."""
    return [each.name()[-1] for each in span.group().items()] if span.take("WITH") else []


def _passed_through(query: Span, step: Step) -> Relation:
    """DB2's `- 1 month` is also T-SQL for an alias, so its units go only if the query fails with them."""
    try:
        return queries.of_span(query.copy(), Scope(step, query.code))
    except Unreadable:
        if (text := _DB2_DURATION.sub(r"\1", query.code.text)) == query.code.text:
            raise
    code = Code(text)
    return queries.of_span(code.span(), Scope(step, code))


def _remote(scope: Scope, server: str, database: str, wanted: Span) -> Relation:
    """A table or query on another server."""
    step, home = scope.step, scope.step.frame.context
    if not server or HOLE in server + database:
        step.cannot_read("the server that it reads is not known")
        return OPAQUE
    step.frame.context = Context(
        step.catalog.system_of(server), database or DEFAULT_DATABASE, "dbo", *home[3:]
    )
    try:
        if wanted.peek() == STRING:
            query = Code(wanted.string().rstrip("; \n\t")).span()
            step.outcome.mentions |= query.mentions()
            if query.has_hole():
                step.cannot_read(f"part of the query for {server} is known only at run time")
            return _passed_through(query, step)
        at = wanted.at
        parts = wanted.name()
        # After OPENDATASOURCE(...), the name starts with a dot.
        return sources.named(parts if parts[0] else parts[1:], Scope(step, scope.code), at).relation
    except Unreadable as cause:
        step.cannot_read(f"in the query for {server}, {cause}")
        return OPAQUE
    finally:
        step.frame.context = home


def file_rows(path: str, scope: Scope, at: int) -> Relation:
    if HOLE in path:
        scope.step.fault("the file's name is known only at run time")
        return OPAQUE
    file = from_path(path)
    scope.step.run.made.setdefault(
        file, ("file", usages.note(scope.step, file, scope.code, at, certain=False))
    )
    return unknown_table(file)


def _of_files(files: list[Relation]) -> Relation:
    """The rows of all these, so that each column is in every one."""
    if len(files) == 1:
        return files[0]
    tables = frozenset(table for each in files for table in each.tables)
    return Relation(
        tables=tables, unknown_from=0, unknown_column_value=Value(dict.fromkeys(sorted(tables), ""))
    )


def remote_rowset(span: Span, scope: Scope) -> Relation:
    """Take OPENQUERY, OPENROWSET or OPENDATASOURCE. Of a connection string, only the address is used."""
    at, word, arguments = span.at, span.skip(), list(span.group().items())
    if len(arguments) < 2 and not (arguments and arguments[0].peek() == "BULK"):
        raise span.expected(f"the arguments of {word}")
    if word == "OPENQUERY":
        return _remote(scope, arguments[0].name()[-1], "", arguments[1])
    if arguments[0].take("BULK"):
        paths = arguments[0].group().items() if arguments[0].peek() == "(" else arguments[:1]
        relation = _of_files([file_rows(each.string(), scope, at) for each in paths])
        names = _declared(span) or ["BulkColumn" for each in arguments if each.peek().startswith("SINGLE_")]
        whole = Value(dict.fromkeys(sorted(relation.tables), ""))
        return Relation([(name, whole) for name in names], tables=relation.tables) if names else relation
    connection = arguments[1].string()
    found = [
        (match[1].strip() if (match := each.search(connection)) else "") for each in (_SERVER, _DATABASE)
    ]
    wanted = arguments[-1]
    if word == "OPENDATASOURCE":
        wanted = span.copy()
        span.name()
    if path := next(filter(_DATA_FILE.search, found), ""):
        return file_rows(path, scope, at)
    return _remote(scope, found[0] or ("" if "=" in connection else connection), found[1], wanted)


def _of_user(parts: Parts, name: Name, arguments: list[Value], scope: Scope) -> Relation:
    """A function that reads tables is shown like a view. One that uses only its arguments is not."""
    step = scope.step
    module, gives = step.catalog.modules.get(name.key), step.catalog.results.get(name.key)
    shown = step.catalog.relation(name)
    functions.check_count(scope, module, len(arguments))
    if module and module.external:
        return Relation([(column.name, mixed(arguments)) for column in module.columns])
    if module is None and mixed(arguments).direct and fold(name.schema) not in ("sys", "cdc"):
        step.fault(f"the function {'.'.join(parts)} is not defined, so its arguments only steer")
    if module is None or gives is None:
        return replace(shown, unknown_column_value=mixed(arguments).as_steering(), base=None)

    def passed(value: Value) -> Value:
        return functions.with_arguments(value, module, arguments, own=False)

    label = f"{name.schema}.{name.table}(…)"
    rows = joined([passed(Value(rows=gives.rows)).labelled(label), mixed(arguments).labelled(label)])
    columns = [(column, passed(value).through(label)) for column, value in gives.columns if column]
    if not gives.tables:
        return Relation(
            columns,
            rows,
            unknown_from=gives.unknown_from,
            unknown_column_value=passed(gives.unknown_column_value),
        )
    pairs = zip(shown.values, columns, strict=False)
    return replace(
        shown, columns=[(c, mixed([own, value])) for own, (c, value) in pairs], rows=rows, base=None
    )


def _searched(span: Span, source: Source, scope: Scope) -> None:
    """Note the columns that a full-text search is in: one, a list, or `*`."""
    with scope.step.only_for_usages("filter"):
        if span.peek() == "*":
            scope.every_column(source, span.at)
        for at in [span.at] if span.is_name() else take_list(span):
            scope.column_of(source, scope.code.parts[at][-1], at)


def called(node: exp.Expr, scope: Scope) -> Source:
    at = scope.position(node)
    word, parts = scope.code.words[at], scope.code.parts[at]
    built_in = word in (*_BUILT_IN, *_COLUMNS, *REMOTE_ROWSETS) or (
        len(parts) > 1 and fold(parts[-1]) == "nodes"
    )
    if built_in or HOLE in "".join(parts):
        return Source(tuple(map(fold, parts)), _built_in(node, scope))
    arguments = [expressions.value(each, scope) for each in node.expressions]
    name = usages.note_object(scope.step, parts, scope.code, at, "call")
    if rows := changes.captured(name, scope, at):
        return Source(
            tuple(map(fold, parts)), rows.steered(mixed(arguments).labelled(f"cdc.{name.table}(…)"))
        )
    return Source(tuple(map(fold, parts)), _of_user(parts, name, arguments, scope), table=name)


def _built_in(node: exp.Expr, scope: Scope) -> Relation:
    at, code = scope.position(node), scope.code
    word, parts, span = code.words[at], code.parts[at], Span(code, at, len(code.words))
    if word in REMOTE_ROWSETS:
        return remote_rowset(span, scope)
    span.skip()
    inside = span.group()
    if word == "CHANGETABLE":
        return changes.tracked(inside, scope)
    if word in ("CONTAINSTABLE", "FREETEXTTABLE"):
        source = sources.named(inside.name(), scope, inside.at - 1)
        if inside.take(","):
            _searched(inside, source, scope)
        table = source.relation
        return Relation(
            tables=table.tables, unknown_from=0, unknown_column_value=Value(dict.fromkeys(table.tables, ""))
        )
    if word == "PREDICT" or HOLE in "".join(parts):
        scope.step.fault(
            "the columns of PREDICT are not followed" if word == "PREDICT" else "a name is not known"
        )
        return OPAQUE
    if len(parts) > 1 and fold(parts[-1]) == "nodes":
        return Relation([("", functions.called(node, scope))])
    arguments = [expressions.value(each, scope) for each in node.expressions]
    value = mixed([*arguments[:1], mixed(arguments[1:]).as_steering()]).through(
        Span(code, at, span.at).text()
    )
    unnumbered = word == "STRING_SPLIT" and len(arguments) < 3
    names = (span.peek(1) == "(" and span.peek(3) != ")" and _declared(span)) or _COLUMNS.get(word, ())
    columns = [(name, value) for name in names[: 1 if unnumbered else None]]
    return Relation(columns) if columns else Relation(unknown_from=0, unknown_column_value=value)
