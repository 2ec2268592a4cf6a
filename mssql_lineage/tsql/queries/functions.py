"""Gives the value of a call: a built-in function, a method, or a user's function."""

import re
from collections.abc import Sequence

from sqlglot import exp

from mssql_lineage.base.console import count
from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.queries import expressions, queries
from mssql_lineage.tsql.state import strings, usages
from mssql_lineage.tsql.state.scope import Scope, Source
from mssql_lineage.tsql.state.values import NOTHING, Sources, Value, mixed
from mssql_lineage.tsql.syntax.definitions import Module
from mssql_lineage.tsql.syntax.words import HOLE, NUMBER, STRING, Parts

_XML_METHODS = frozenset(("value", "query", "exist", "nodes", "modify"))
#: Those of hierarchyid and of the spatial types.
_METHOD = re.compile(
    r"ST[A-Z]\w+|ToString|Get(Ancestor|Descendant|Level|ReparentedValue)|IsDescendantOf|MakeValid"
)
_IN_XQUERY = re.compile(r"""sql:(?:column|variable)\(\s*["']([^"']+)["']\s*\)""")


def parameter_name(parameter: str) -> Name:
    """Stands for an argument while a function's own code is followed. It has no system."""
    return Name("", table=parameter)


def with_arguments(value: Value, module: Module, arguments: Sequence[Value], *, own: bool = True) -> Value:
    """A function's value with arguments for its parameters. Without `own`, only what the arguments give."""
    given = {each.name: argument for each, argument in zip(module.parameters, arguments, strict=False)}

    def passed(sources: Sources) -> Value:
        return mixed(given.get(name.table, NOTHING) for name in sources if not name.system)

    def kept(sources: Sources) -> Sources:
        return {name: how for name, how in sources.items() if name.system and own}

    return mixed(
        [
            Value(kept(value.direct), kept(value.steering), kept(value.rows)),
            passed(value.direct),
            passed(value.steering).as_steering(),
            passed(value.rows).as_steering(),
        ]
    )


def check_count(scope: Scope, module: Module | None, given: int) -> None:
    """A function's call gives every argument, even one that has a default."""
    if module and module.kind == "function" and not module.fault and given != len(module.parameters):
        takes = count(len(module.parameters), "argument")
        message = f"{module.name.schema}.{module.name.table} takes {takes}, and the call gives {given}."
        scope.step.defect("argument-count", module.name, message)


def method(node: exp.Expr, parts: Parts, scope: Scope) -> Value | None:
    """The value of a method's call, or None if this is not one."""
    owner, base, at = parts[:-1], None, scope.position(node)
    if fold(parts[-1]) in ("filename", "filepath") and (files := scope.source(owner)):
        # Of OPENROWSET: which file a row is from, and nothing in it.
        return Value(steering=dict.fromkeys(sorted(files.relation.tables), ""))
    if (
        owner[0][:1] == "@"
        or scope.lists(owner[0])
        or parts[-1] in _XML_METHODS
        or _METHOD.fullmatch(parts[-1])
    ):
        base = scope.column(owner, at) if owner[0] else NOTHING
    elif (base := scope.qualified(owner, at)) is None:
        return None
    found = [base, *(expressions.value(each, scope) for each in node.expressions)]
    for text in found[1].texts if parts[-1] in _XML_METHODS and len(found) > 1 else ():
        for name in _IN_XQUERY.findall(text.text):
            named = scope.column(tuple(part.strip("[] ") for part in name.split(".")), at)
            found.append(named if parts[-1] in ("query", "modify") else named.as_steering())
    return mixed(found)


def _of_user(node: exp.Expr, parts: Parts, scope: Scope) -> Value:
    step = scope.step
    name = step.resolve(parts) if parts[0] and len(parts) < 5 else None
    module = step.catalog.modules.get(name.key) if name else None
    if module is None and (result := method(node, parts, scope)) is not None:
        return result
    if name and fold(parts[-2]) != "$partition":
        usages.note_object(step, parts, scope.code, scope.position(node), "call")
    arguments = [expressions.value(each, scope) for each in node.expressions]
    check_count(scope, module, len(arguments))
    if module and (gives := step.catalog.results.get(module.name.key)):
        # Its result can depend on an argument by way of IF, which is not followed.
        result = with_arguments(gives.at(0), module, arguments)
        return mixed([result, mixed(arguments).as_steering()])
    if module is None and fold(parts[-2]) not in ("sys", "$partition") and HOLE not in "".join(parts):
        step.fault(f"the function {'.'.join(parts)} is not defined, so only its arguments are followed")
    return mixed(arguments)


def _counts_rows(node: exp.Expr, scope: Scope) -> bool:
    first = node.expressions[0] if node.expressions else None
    constant = type(first) is exp.Column and scope.code.words[scope.position(first)] in (NUMBER, STRING)
    return constant or type(first) is exp.Star


def called(node: exp.Expr, scope: Scope) -> Value:
    at = scope.position(node)
    word, parts = scope.code.words[at], scope.code.parts[at]
    if scope.code.words[max(at - 3, 0) : at] == ["NEXT", "VALUE", "FOR"]:
        usages.note_object(scope.step, parts, scope.code, at, "call")
        return NOTHING
    if len(parts) > 1:
        return _of_user(node, parts, scope)
    if word in ("COUNT", "COUNT_BIG", "SUM") and _counts_rows(node, scope):
        return Value(steering={t: "" for source in scope.sources for t in sorted(source.relation.tables)})
    if word == "SCOPE_IDENTITY":
        return scope.variable("@@identity")
    if word == "UPDATE" and (rows := scope.step.frame.pseudo_tables.get("inserted")):
        # Its column is that of the trigger's table, whatever the query reads.
        scope = scope.inner(Source((), rows, table=rows.base))
    arguments = [
        mixed(queries.starred(scope, (), at).values)
        if type(each) is exp.Star
        else expressions.value(each, scope)
        for each in node.expressions
    ]
    if word in ("IIF", "CHOOSE") and len(arguments) > 1:
        return expressions.chosen(arguments[:1], arguments[1:])
    if word == "NULLIF" and arguments:
        return expressions.chosen(arguments[1:], arguments[:1])
    if word in ("GROUPING", "GROUPING_ID", "NTILE"):
        return mixed(arguments).as_steering()
    texts = strings.of_function(word, [each.texts for each in arguments], scope.step.frame.context.database)
    return mixed(arguments)._replace(texts=texts)
