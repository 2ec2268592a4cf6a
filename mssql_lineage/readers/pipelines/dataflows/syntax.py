"""Parses the expression language, and the arguments of a transformation, which are written in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from mssql_lineage.readers.pipelines.dataflows.tokens import Token, shown, tokens_of
from mssql_lineage.tsql.syntax.words import Unreadable

Kind = Literal[
    "text",
    "template",  # "a {b}": its parts
    "number",
    "column",  # `text` is its name, and the one argument, if any, names its stream
    "parameter",  # $name, $$ or $0
    "variable",  # #item
    "local",  # :name
    "call",
    "cached",  # sink#lookup(...): `text` is the sink, and the argument is the call
    "member",
    "index",
    "operators",  # of one precedence, apart by spaces in `text`
    "prefix",
    "array",
    "struct",
    "shaped",  # value ? type: the value, then its declaration
    "assignment",
    "definition",  # name := value
    "setting",  # name: value
    "declaration",  # name as type: the type, then what follows that in brackets
    "type",  # its arguments declare the fields of a struct
]

_LEVELS = ("->", "||", "&&", "|", "^", "&", "== != === <=> <>", "< > <= >=", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_END = Token("end", "", 0)
_INTERPOLATED = re.compile(r"\{((?:[^{}]|\{[^{}]*\})+)\}")


@dataclass(frozen=True, eq=False)
class Node:
    kind: Kind
    text: str = ""
    arguments: Sequence["Node"] = ()
    tokens: Sequence[Token] = ()

    def shown(self, column: str = "") -> str:
        return shown(self.tokens, column)

    def is_call(self, *names: str) -> bool:
        return self.kind == "call" and self.text in names


class Parser:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self.at = tokens, 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else _END

    def accept(self, text: str) -> bool:
        found = self.peek().text == text
        self.at += found
        return found

    def expect(self, text: str) -> None:
        """The message does not quote the script, which may hold a secret. The empty text is its end."""
        if not self.accept(text):
            raise Unreadable(f"`{text}` is missing" if text else "a comma or an operator is missing")

    def name(self) -> str:
        if (token := self.peek()).kind not in ("word", "braced"):
            raise Unreadable("a name or a value is missing")
        self.at += 1
        return token.content

    def qualified_name(self) -> list[str]:
        parts = [self.name()]
        while self.peek().text == "@" and self.peek(1).text != "(":
            self.at += 1
            parts.append(self.name())
        return parts

    def _node(self, start: int, kind: Kind, text: str = "", arguments: Sequence[Node] = ()) -> Node:
        return Node(kind, text, arguments, self.tokens[start : self.at])

    def arguments(self, closer: str) -> list[Node]:
        found = []
        while self.peek().text != closer:
            found.append(self._argument())
            if not self.accept(","):
                break
        self.expect(closer)
        return found

    def _argument(self) -> Node:
        start = self.at
        if self.peek().kind == "word" and self.peek(1).text == ":":
            self.at += 2
            return self._node(start, "setting", self.tokens[start].text, [self.expression()])
        left = self.expression()
        if self.accept("as"):
            declared = [self.type()]
            if self.accept("("):
                declared += self.arguments(")")
            return self._node(start, "declaration", left.text, declared)
        if self.accept(":="):
            return self._node(start, "definition", left.text, [self.expression()])
        if self.accept("="):
            return self._node(start, "assignment", "", [left, self.expression()])
        return left

    def type(self) -> Node:
        """Of an array of structs, the fields are kept. A format such as 'yyyy' is passed over."""
        start, fields = self.at, list[Node]()
        if self.accept("("):
            name, fields = "complex", self.arguments(")")
        elif self.accept("["):
            name = "map"
            self.type()
            self.expect(",")
            self.type()
            self.expect("]")
        elif (name := self.name()) == "decimal" and self.peek(2).text == "," and self.accept("("):
            self.arguments(")")
        while self.peek().text == "[" or self.peek().kind == "text":
            if self.accept("["):
                self.expect("]")
                name = "array"
            else:
                self.at += 1
        return self._node(start, "type", name, fields)

    def expression(self, lowest: int = 0) -> Node:
        start, left = self.at, self._operand()
        while (level := _PRECEDENCE.get(self.peek().text, -1)) >= lowest:
            signs, operands = [], [left]
            while _PRECEDENCE.get(sign := self.peek().text) == level:
                self.at += 1
                signs.append(sign)
                operands.append(self.expression(level + 1))
            left = self._node(start, "operators", " ".join(signs), operands)
        if lowest == 0 and self.accept("?"):
            return Node("shaped", "", [left, self.type()], left.tokens)
        return left

    def _operand(self) -> Node:
        start = self.at
        if (sign := self.peek().text) in ("!", "-", "+"):
            self.at += 1
            return self._node(start, "prefix", sign, [self._operand()])
        node = self._primary()
        while True:
            if self.accept("."):
                node = self._node(start, "member", self.name(), [node])
            elif self.accept("["):
                node = self._node(start, "index", "", [node, *self.arguments("]")])
            else:
                return node

    def _primary(self) -> Node:
        start, token = self.at, self.peek()
        if token.kind in ("text", "number", "parameter", "variable"):
            self.at += 1
            return _literal(token)
        if self.accept("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self.accept("["):
            return self._node(start, "array", "", self.arguments("]"))
        if self.accept("@"):
            self.expect("(")
            return self._node(start, "struct", "", self.arguments(")"))
        if self.accept(":"):
            return self._node(start, "local", self.name())
        if self.accept("$"):
            return self._node(start, "parameter", self.name())
        *stream, name = self.qualified_name()
        if token.kind == "word" and not stream and self.accept("("):
            return self._node(start, "call", name, self.arguments(")"))
        if (function := self.peek()).kind == "variable":
            self.at += 1
            self.expect("(")
            return self._node(start, "cached", name, [Node("call", function.text[1:], self.arguments(")"))])
        return self._node(start, "column", name, [Node("text", "@".join(stream))] if stream else [])


def _literal(token: Token) -> Node:
    if token.kind == "number":
        return Node("number", token.text, (), [token])
    if token.kind != "text":
        return Node("parameter" if token.kind == "parameter" else "variable", token.text[1:], (), [token])
    pieces = _INTERPOLATED.split(token.content) if token.text[0] == '"' else []
    if len(pieces) < 2:
        return Node("text", token.content, (), [token])
    parts = [_interpolated(piece) if at % 2 else Node("text", piece) for at, piece in enumerate(pieces)]
    return Node("template", "", parts, [token])


def _interpolated(text: str) -> Node:
    """Braces around what is no expression, such as JSON, are plain text."""
    try:
        return expression_of(text)
    except Unreadable:
        return Node("text", f"{{{text}}}")


def expression_of(text: str) -> Node:
    parser = Parser(tokens_of(text))
    node = parser.expression()
    parser.expect("")
    return node
