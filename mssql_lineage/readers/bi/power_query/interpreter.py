"""An abstract interpreter for M. Like M, it evaluates a step only when something needs it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from mssql_lineage.readers.bi.power_query import nodes, operators
from mssql_lineage.readers.bi.power_query.abstract import (
    NULL,
    UNKNOWN,
    Abstract,
    Function,
    Items,
    Record,
    Row,
    Scalar,
    Table,
    Type,
    lineage_of,
)
from mssql_lineage.readers.bi.power_query.databases import DataSource, of_data_source
from mssql_lineage.readers.bi.power_query.dispatch import library_value
from mssql_lineage.readers.bi.power_query.nodes import Node
from mssql_lineage.readers.bi.power_query.parser import parse
from mssql_lineage.readers.bi.power_query.tables import any_of, guided
from mssql_lineage.readers.bi.power_query.tokens import SECRET_NAME
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.syntax.words import Unreadable

MAX_EVALUATIONS = 1_000_000
_OF_THE_LIBRARY = re.compile(r"#\w+|[A-Z]\w*(?:\.\w+)+")


@dataclass(eq=False)
class _Binding:
    name: str
    node: Node
    scope: "_Scope"
    value: Abstract | None = None
    started: bool = False


@dataclass
class _Scope:
    bindings: dict[str, _Binding] = field(default_factory=dict)
    outer: "_Scope | None" = None
    #: The member whose expression this is. Without `@`, its name means an outer one.
    member: str | None = None


class Interpreter:
    def __init__(
        self,
        queries: Mapping[str, str],
        data_sources: Mapping[str, DataSource],
        step: OuterStep,
        tables: Mapping[str, Table] | None = None,
    ) -> None:
        """`tables` are those that the host gives in place of queries."""
        self._tables = tables or {}
        self._queries, self._data_sources, self._step = queries, data_sources, step
        self._shared: dict[str, _Binding] = {}
        self._running: list[Node] = []
        self._budget = MAX_EVALUATIONS

    def result(self, text: str) -> Abstract:
        return self._evaluate(parse(text), _Scope())

    def _binding(self, node: nodes.Identifier, inner: _Scope) -> _Binding | None:
        scope: _Scope | None = inner
        while scope:
            if node.name in scope.bindings and (node.inclusive or node.name != scope.member):
                return scope.bindings[node.name]
            scope = scope.outer
        if node.name in self._queries and node.name not in self._shared:
            try:
                self._shared[node.name] = _Binding(node.name, parse(self._queries[node.name]), _Scope())
            except Unreadable as cause:
                raise Unreadable(f"in the query {node.name}, {cause}") from None
        return self._shared.get(node.name)

    def _needs(self, binding: _Binding) -> Iterator[_Binding]:
        waiting = [(binding.node, binding.scope)]
        while waiting:
            node, scope = waiting.pop()
            if isinstance(node, nodes.Identifier) and (needed := self._binding(node, scope)):
                yield needed
            waiting += [(operand, scope) for operand in nodes.operands(node)]

    def _bound(self, binding: _Binding, value: Abstract) -> Abstract:
        if not isinstance(value, Scalar):
            return value
        if value.constant in (None, "") and self._shared.get(binding.name) is binding:
            return Scalar(constant=value.constant, blank_parameter=binding.name)
        is_secret = isinstance(value.constant, str) and SECRET_NAME.search(binding.name)
        return Scalar(value.value) if is_secret else value

    def _force(self, binding: _Binding) -> Abstract:
        """The steps that it is sure to need go first, so that a long query does not make a deep stack."""
        if binding.value is None and binding.started:
            raise Unreadable(f"{binding.name} depends on itself")
        stack = [] if binding.value else [(binding, self._needs(binding))]
        while stack:
            top, needs = stack[-1]
            top.started = True
            if needed := next((each for each in needs if not each.started and each.value is None), None):
                stack.append((needed, self._needs(needed)))
                continue
            top.value = self._bound(top, self._evaluate(top.node, top.scope))
            stack.pop()
        return binding.value or UNKNOWN

    def _named(self, node: nodes.Identifier, scope: _Scope) -> Abstract:
        if binding := self._binding(node, scope):
            return self._force(binding)
        if node.name in self._tables:
            return self._tables[node.name]
        if node.name in self._data_sources:
            return of_data_source(self._step, self._data_sources[node.name])
        if node.name in ("#shared", "#sections"):
            return Record(
                {name: partial(self._named, nodes.Identifier(name), _Scope()) for name in self._queries}
            )
        if _OF_THE_LIBRARY.fullmatch(node.name):
            return library_value(self._step, node.name)
        self._step.fault(f"there is no query, parameter or step named {node.name}")
        # Its file may be cut short, so the earlier flows stay.
        self._step.step.outcome.parse_failed = True
        return UNKNOWN

    @staticmethod
    def _members(members: Mapping[str, Node], outer: _Scope) -> _Scope:
        bindings: dict[str, _Binding] = {}
        for name, node in members.items():
            bindings[name] = _Binding(name, node, _Scope(bindings, outer, name))
        return _Scope(bindings, outer)

    def _call(self, node: nodes.Lambda, scope: _Scope, arguments: Sequence[Abstract]) -> Abstract:
        if sum(each is node for each in self._running) > 1:
            # Two rounds of a recursion have met its sources.
            return Scalar(lineage_of([each for each in arguments if isinstance(each, Scalar)]))
        given = zip(node.parameters, [*arguments, *[NULL] * len(node.parameters)], strict=False)
        self._running.append(node)
        try:
            return self._evaluate(
                node.body, _Scope({n: _Binding(n, node, scope, v) for n, v in given}, scope)
            )
        finally:
            self._running.pop()

    def _if(self, node: nodes.If, scope: _Scope) -> Abstract:
        conditions, results, last = [], [], node.otherwise
        for test, result in node.arms:
            conditions.append(self._evaluate(test, scope))
            if (known := operators.truth(conditions[-1])) is None:
                results.append(self._evaluate(result, scope))
            elif known:
                last = result
                break
        return guided(any_of([*results, self._evaluate(last, scope)]), lineage_of(conditions))

    def _operators(self, node: nodes.Operators, scope: _Scope) -> Abstract:
        left = self._evaluate(node.first, scope)
        for sign, operand in node.rest:
            if (sign, operators.truth(left)) in (("and", False), ("or", True)):
                break
            if sign == "??" and isinstance(left, Scalar) and left.is_known and left.constant is not None:
                break
            left = operators.binary(sign, left, self._evaluate(operand, scope))
        return left

    def _invoke(self, node: nodes.Invocation, scope: _Scope) -> Abstract:
        function = self._evaluate(node.function, scope)
        arguments = [self._evaluate(each, scope) for each in node.arguments]
        if isinstance(function, Function):
            return function.call(arguments)
        if isinstance(function, Table):
            # Navigation led to a function of a database.
            return guided(function, lineage_of(arguments))
        return Scalar(lineage_of([function, *arguments]))

    def _evaluate(self, node: Node, scope: _Scope) -> Abstract:
        self._budget -= 1
        if self._budget < 0:
            raise Unreadable(f"its M takes more than {MAX_EVALUATIONS:,} evaluations to follow")
        match node:
            case nodes.Literal():
                return Scalar(constant=node.value)
            case nodes.Identifier():
                return self._named(node, scope)
            case nodes.Invocation():
                return self._invoke(node, scope)
            case nodes.ListOf():
                return Items([self._evaluate(each, scope) for each in node.items])
            case nodes.Let():
                return self._evaluate(node.body, self._members(node.members, scope))
            case nodes.RecordOf():
                bindings = self._members(node.members, scope).bindings
                return Record({name: partial(self._force, each) for name, each in bindings.items()})
            case nodes.Lambda():
                return Function(partial(self._call, node, scope), node.shown)
            case nodes.If():
                return self._if(node, scope)
            case nodes.Try():
                value = self._evaluate(node.body, scope)
                if node.otherwise is None:
                    return Row(
                        Table({"Value": value, "HasError": guided(UNKNOWN, value.lineage), "Error": UNKNOWN})
                    )
                if isinstance(value, Scalar) and value.is_known and value.constant is not None:
                    return value
                return any_of([value, self._evaluate(node.otherwise, scope)])
            case nodes.Operators():
                return self._operators(node, scope)
            case nodes.Unary():
                return (
                    NULL
                    if node.operator == "error"
                    else operators.unary(node.operator, self._evaluate(node.operand, scope))
                )
            case nodes.ItemAccess():
                return operators.item(
                    self._step, self._evaluate(node.target, scope), self._evaluate(node.key, scope)
                )
            case nodes.FieldAccess():
                return operators.fields(self._step, self._evaluate(node.target, scope), node)
            case nodes.TypeOf():
                return Type(node.shown, node.fields)
        raise TypeError(node)
