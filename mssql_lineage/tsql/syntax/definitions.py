"""Reads what CREATE statements declare: a table's columns, and a module's name, parameters and body."""

import re
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.syntax.columns import Column, columns_of, take_type
from mssql_lineage.tsql.syntax.splitter import (
    MODULES,
    UNLESS_THERE,
    Statement,
    simple_statements,
    split,
    take_simple,
)
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import NAME, Parts

_TEMPORARY = re.compile(r"#(?<![\w#&]#)[\w#$@]+")
_RUNS_TEXT = frozenset((("EXEC", "("), ("EXECUTE", "(")))
_BEFORE_A_TABLE = frozenset(("FROM", "JOIN", "INTO", "UPDATE"))


class Context(NamedTuple):
    """Where code stands: what its short names mean, and what its flows say of themselves."""

    system: str
    database: str
    schema: str = "dbo"
    process: str = ""
    file: str = ""


@dataclass(eq=False)
class Table:
    name: Name
    columns: list[Column]
    #: False where it may have more columns than these, as when it was made by `*` of an unknown table.
    complete: bool = True
    #: The columns that it had at other times. An older INSERT by position still means those.
    earlier: list[list[Column]] = field(default_factory=list)


class Parameter(NamedTuple):
    name: str
    #: Where its type stands, and that name.
    type_at: int
    type: Parts
    default: Span
    #: Only a table may be READONLY.
    read_only: bool = False
    is_output: bool = False
    #: `name` is folded.
    spelled: str = ""


@dataclass(eq=False)
class Module:
    kind: str
    name: Name
    context: Context
    #: All of its definition.
    span: Span
    parameters: list[Parameter] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)
    #: A view's or inline function's query, and the names that it declares for the columns.
    query: Span | None = None
    columns: list[Column] = field(default_factory=list)
    #: The table variable that a function returns.
    returns: str = ""
    #: A trigger's table, and whether it runs instead of the write.
    on: Parts = ()
    instead: bool = False
    #: The position of that table's name.
    on_at: int = 0
    #: Its body is not T-SQL.
    external: bool = False
    #: What a scalar function returns.
    data_type: str = ""
    #: Why its body could not be read, if so.
    fault: str = ""

    @property
    def content(self) -> list[object]:
        """All that tells it from another. Its body follows from its span."""
        return [getattr(self, each.name) for each in fields(self) if each.name != "body"]

    @cached_property
    def text(self) -> str:
        """That of its whole batch."""
        return self.span.code.text

    @cached_property
    def line(self) -> int:
        return self.span.line

    @cached_property
    def runs_text(self) -> bool:
        called = {fold(parts[-1]) for parts in self.callees if parts}
        return "sp_executesql" in called or not _RUNS_TEXT.isdisjoint(pairwise(self.span.words))

    @cached_property
    def tables(self) -> list[Parts]:
        """Those that it names with a schema, as any other name may be an alias."""
        words, parts = self.span.code.words, self.span.code.parts
        after = (at for at in range(self.span.at + 1, self.span.end) if words[at - 1] in _BEFORE_A_TABLE)
        return list(dict.fromkeys(parts[at] for at in after if words[at] == NAME and len(parts[at]) > 1))

    @cached_property
    def outer_temporaries(self) -> bool:
        """Whether it may use a #table that its caller made."""
        if "#" not in self.span.source():
            return False
        made = set()
        for statement in simple_statements(self.body):
            span = statement.span.copy()
            if not span.take("CREATE", "TABLE") and statement.verb == "SELECT":
                span.until(("INTO",))
                span.take("INTO")
            if span.is_name() and (UNLESS_THERE, statement.span.at) not in span.code.memo:
                made.add(fold(span.name()[-1]))
        text = " ".join(chain.from_iterable(set(self.span.code.parts[self.span.at : self.span.end])))
        return any(fold(name) not in made for name in _TEMPORARY.findall(text))

    @cached_property
    def callees(self) -> set[Parts]:
        """The procedures that it calls by name."""
        found = set()
        for statement in simple_statements(self.body):
            span = statement.span.copy()
            span.until(("EXEC", "EXECUTE"))
            span.at += 3 if span.peek(2) == "=" else 1
            if span.is_name():
                found.add(span.name())
        return found


def parameters_of(span: Span) -> list[Parameter]:
    parameters = []
    for item in span.items():
        name = item.name()[0]
        item.take("AS")
        at, kind = item.at, item.name() if item.is_name() else ()
        read_only, is_output = "READONLY" in item.words, not {"OUT", "OUTPUT"}.isdisjoint(item.words)
        item.until(("=",))
        item.take("=")
        default = Span(item.code, item.at, min(item.at + 1, item.end))
        parameters.append(Parameter(fold(name), at, kind, default, read_only, is_output, name))
    return parameters


def module_start(span: Span) -> tuple[str, Parts] | None:
    """Take the words that start a module's definition, and give its kind and name."""
    rest = span.copy()
    if not (rest.take("CREATE", "OR", "ALTER") or rest.take("CREATE") or rest.take("ALTER")):
        return None
    rest.take("MATERIALIZED")
    kind = MODULES.get(rest.skip())
    if not (kind and rest.is_name()):
        return None
    name = rest.name()
    span.at = rest.at
    return kind, name


def _header(span: Span) -> Span:
    """Take all before the AS that starts the body. Others follow a parameter, or EXECUTE."""
    start = span.at
    while span.until(("AS",)) and (
        (span.peek(-1)[:1] == "@" and span.peek(-2) != "=") or span.peek(-1) in ("EXEC", "EXECUTE")
    ):
        span.take("AS")
    header = Span(span.code, start, span.at)
    if not span.take("AS"):
        raise span.expected("AS")
    return header


def _function(module: Module, span: Span) -> None:
    module.parameters = parameters_of(span.group())
    span.take("RETURNS")
    if span.peek()[:1] == "@":
        module.returns = fold(span.name()[0])
    if span.take("TABLE") and span.peek() == "(":
        module.columns = columns_of(span.group(), module.context.file)
    elif span.peek(-1) == "RETURNS":
        module.data_type = take_type(span)
    span.until(("BEGIN", "RETURN", "EXTERNAL"))
    if span.take("RETURN"):
        module.query = take_simple(span).span


def read_module(module: Module, span: Span) -> None:
    """Fill in the module from all that follows its name. What follows a view's query is left in the span."""
    if module.kind == "function":
        _function(module, span)
    else:
        span.take(";", "0")
        header = _header(span)
        if module.kind == "view":
            names = header.group().items() if header.peek() == "(" else ()
            module.columns = [
                Column(item.code.parts[item.at][-1], line=item.line) for item in names if item.is_name()
            ]
            module.query = take_simple(span).span
        elif module.kind == "trigger":
            header.take("ON")
            module.on_at = header.at
            module.on = () if header.peek() in ("DATABASE", "ALL") else header.name()
            module.instead = "INSTEAD" in header.words
        else:
            listed = header.group() if header.peek() == "(" else header.until(("WITH", "FOR"))
            module.parameters = parameters_of(listed)
    if module.query is None:
        module.external = span.peek() == "EXTERNAL"
        module.body = [] if module.external else split(span)
        span.at = span.end
