"""A recursive-descent parser for the expressions and section documents of M."""

from functools import lru_cache

from mssql_lineage.readers.bi.power_query import nodes
from mssql_lineage.readers.bi.power_query.cursor import Cursor
from mssql_lineage.readers.bi.power_query.nodes import Node
from mssql_lineage.tsql.syntax.words import Unreadable

MAX_NESTING = 100
_LEVELS = ("??", "or", "and", "is", "as", "= <>", "< > <= >=", "+ - &", "* /", "meta")
_PRECEDENCE = {operator: level for level, each in enumerate(_LEVELS) for operator in each.split()}
_CONSTANTS = {"true": True, "false": False, "null": None, "...": None}


class _Parser(Cursor):
    depth = 0

    def expression(self, lowest: int = 0) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(f"its M is nested more than {MAX_NESTING} deep")
        node = self._operand()
        while (level := _PRECEDENCE.get(self.token.text, -1)) >= lowest:
            rest = []
            while _PRECEDENCE.get(self.token.text) == level:
                operator = self.take().text
                rest.append(
                    (operator, self._type() if operator in ("is", "as") else self.expression(level + 1))
                )
            # Neither changes the value. A parameter's metadata has its default, and not its current value.
            node = node if rest[0][0] in ("as", "meta") else nodes.Operators(node, rest)
        self.depth -= 1
        return node

    def _operand(self) -> Node:
        start = self.at
        if self.accept("let"):
            members = dict(self.separated(lambda: self._member(self.identifier()), "in"))
            return nodes.Let(members, self.expression())
        if self.accept("each"):
            return nodes.Lambda(["_"], self.expression(), self.shown_from(start + 1))
        if self.token.text == "(" and self.starts_function():
            return self._function()
        if self.accept("if"):
            return self._if()
        if self.accept("try"):
            body = self.expression()
            if self.accept("catch"):
                return nodes.Try(body, nodes.Invocation(self._function(), []))
            return nodes.Try(body, self.expression() if self.accept("otherwise") else None)
        if self.accept("error"):
            return nodes.Unary("error", self.expression())
        if self.token.text in ("+", "-", "not"):
            return nodes.Unary(self.take().text, self.expression(len(_LEVELS)))
        if self.accept("type"):
            fields = self._type().fields
            return nodes.TypeOf(self.shown_from(start), fields)
        return self._accesses(self._primary())

    def _member(self, name: str) -> tuple[str, Node]:
        self.expect("=")
        return name, self.expression()

    def _if(self) -> Node:
        arms = []
        while True:
            condition = self.expression()
            self.expect("then")
            arms.append((condition, self.expression()))
            self.expect("else")
            if not self.accept("if"):
                return nodes.If(arms, self.expression())

    def _parameter(self) -> str:
        if self.ahead(1).text not in (",", ")", "as"):
            self.accept("optional")
        name = self.identifier()
        if self.accept("as"):
            self._type()
        return name

    def _signature(self) -> list[str]:
        self.expect("(")
        parameters = self.separated(self._parameter, ")")
        if self.accept("as"):
            self._type()
        return parameters

    def _function(self) -> Node:
        start, parameters = self.at, self._signature()
        self.expect("=>")
        return nodes.Lambda(parameters, self.expression(), self.shown_from(start))

    def _field_type(self) -> str:
        if self.accept("..."):
            return ""
        if self.ahead(1).text not in (",", "]", "="):
            self.accept("optional")
        name = self.field_name()
        if self.accept("="):
            self._type()
        return name

    def _type(self) -> nodes.TypeOf:
        fields = []
        self.accept("nullable")
        if self.token.text == "table" and self.ahead(1).text in ("[", "("):
            self.take()
        if self.accept("["):
            fields = list(filter(None, self.separated(self._field_type, "]")))
        elif self.accept("{"):
            self._type()
            self.expect("}")
        elif self.token.text == "function" and self.ahead(1).text == "(":
            self.take()
            self._signature()
        elif not self.accept("type"):
            self._accesses(self._primary())
        return nodes.TypeOf("", fields)

    def _list_item(self) -> Node:
        first = self.expression()
        return nodes.Operators(first, [("..", self.expression())]) if self.accept("..") else first

    def _primary(self) -> Node:
        if self.token.kind == "text":
            return nodes.Literal(self.take().content)
        if self.token.kind == "number":
            digits = self.take().text.lower()
            return nodes.Literal(float.fromhex(digits[:200]) if "x" in digits else float(digits))
        if self.token.text in _CONSTANTS:
            return nodes.Literal(_CONSTANTS[self.take().text])
        if self.accept("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self.accept("{"):
            return nodes.ListOf(self.separated(self._list_item, "}"))
        if self.accept("["):
            return self._bracket()
        inclusive, name = self.accept("@"), self.identifier("an expression")
        if self.accept("!"):
            return nodes.FieldAccess(nodes.Identifier("#shared"), [self.identifier()], False, False)
        return nodes.Identifier(name, inclusive)

    def _bracket(self) -> Node:
        """A record, or a field of `_`."""
        start = self.at
        is_record = self.token.text == "]" or (
            self.token.text != "[" and self.field_name() is not None and self.token.text == "="
        )
        self.at = start
        if is_record:
            return nodes.RecordOf(dict(self.separated(lambda: self._member(self.field_name()), "]")))
        return self._field(nodes.Identifier("_"))

    def _selector(self) -> str:
        name = self.field_name()
        self.expect("]")
        return name

    def _projected(self) -> str:
        self.expect("[")
        return self._selector()

    def _field(self, target: Node) -> Node:
        projects = self.token.text == "["
        names = self.separated(self._projected, "]") if projects else [self._selector()]
        return nodes.FieldAccess(target, names, projects, self.accept("?"))

    def _accesses(self, node: Node) -> Node:
        while True:
            if self.accept("("):
                node = nodes.Invocation(node, self.separated(self.expression, ")"))
            elif self.accept("["):
                node = self._field(node)
            elif self.accept("{"):
                node = nodes.ItemAccess(node, self.expression())
                self.expect("}")
                self.accept("?")
            else:
                return node


@lru_cache(maxsize=2048)
def parse(text: str) -> Node:
    parser = _Parser(text)
    node = parser.expression()
    if parser.token.kind != "end":
        raise parser.unexpected("a comma or an operator")
    return node


def section_members(text: str) -> dict[str, str]:
    """The M of each query of a section document. Members are not parsed, so a fault costs only its own."""
    cursor, members = Cursor(text), {}
    while cursor.token.kind != "end":
        depth = 0
        while cursor.token.kind != "end" and (depth or cursor.token.text == "["):
            depth += {"[": 1, "]": -1}.get(cursor.take().text, 0)
        cursor.accept("shared")
        name, equals, first = cursor.token, cursor.ahead(1), cursor.ahead(2)
        while cursor.token.kind != "end" and cursor.token.text != ";":
            cursor.take()
        if equals.text == "=":
            members[name.content] = text[first.start : cursor.token.start].rstrip()
        cursor.accept(";")
    return members
