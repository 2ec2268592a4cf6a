"""Parses a data flow script into its transformations, and a library into its functions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from mssql_lineage.readers.pipelines.dataflows.syntax import Node, Parser
from mssql_lineage.readers.pipelines.dataflows.tokens import Token, tokens_of
from mssql_lineage.readers.pipelines.documents import Json, get, word
from mssql_lineage.tsql.syntax.words import Unreadable


@dataclass
class Transformation:
    """`inputs kind(arguments) ~> name@(outputs)`"""

    name: str
    kind: str
    inputs: list[str]
    outputs: list[str]
    arguments: Sequence[Node] = ()
    #: Why its arguments could not be parsed.
    fault: str = ""
    #: The cache sinks that its expressions read.
    caches: list[str] = field(default_factory=list)

    def clause(self, *names: str) -> list[Node]:
        """The arguments of its clauses of these names, such as `groupBy(...)`."""
        return [inner for each in self.arguments if each.is_call(*names) for inner in each.arguments]

    @property
    def conditions(self) -> list[Node]:
        """Its arguments but for settings and partitioning, which changes no row."""
        return [
            each
            for each in self.arguments
            if each.kind not in ("setting", "definition") and not each.is_call("partitionBy")
        ]


@dataclass
class Script:
    #: Each with its default, if it has one.
    parameters: dict[str, Node | None]
    transformations: list[Transformation]


def script_of(holder: Json) -> str:
    lines = get(holder, "scriptLines")
    return "\n".join(map(str, lines)) if isinstance(lines, list) and lines else word(holder, "script")


def parse_script(text: str) -> Script:
    parser, script = Parser(tokens_of(text)), Script({}, [])
    if parser.peek().kind == "parameters":
        parser.at += 1
        for each in parser.arguments("}"):
            script.parameters[each.text] = each.arguments[1] if len(each.arguments) > 1 else None
    while parser.peek().kind != "end":
        start = parser.peek().start
        try:
            script.transformations.append(_transformation(parser))
        except Unreadable as cause:
            line = text.count("\n", 0, start) + 1
            raise Unreadable(f"{cause} in the transformation at line {line} of its script") from None
    return script


def _transformation(parser: Parser) -> Transformation:
    """The designer saves unfinished expressions, so one that cannot be parsed costs only its own step."""
    inputs = []
    while parser.peek(1).text != "(":
        inputs.append("@".join(parser.qualified_name()))
        parser.accept(",")
    kind, start = parser.name(), parser.at
    while parser.peek().text not in ("~>", ""):
        parser.at += 1
    body = parser.tokens[start + 1 : parser.at]
    parser.expect("~>")
    found = Transformation(parser.name(), kind, inputs, [], caches=_caches(body))
    if parser.accept("@"):
        parser.expect("(")
        found.outputs = [each.text for each in parser.arguments(")")]
    try:
        inner = Parser(body)
        arguments = inner.arguments(")")
        inner.expect("")
        found.arguments = arguments
    except Unreadable as cause:
        found.fault = str(cause)
    return found


def _caches(body: Sequence[Token]) -> list[str]:
    named = (token for token, after in pairwise(body) if after.kind == "variable")
    return [token.text for token in named if token.kind == "word"]


def parse_library(text: str) -> dict[str, Node]:
    """The body of each `name(types) as type = body`. It calls its arguments i1, i2 and so on."""
    parser, functions = Parser(tokens_of(text)), {}
    while parser.peek().kind != "end":
        name = parser.name()
        parser.expect("(")
        while not parser.accept(")"):
            parser.type()
            parser.accept(",")
        parser.expect("as")
        parser.type()
        parser.expect("=")
        functions[name] = parser.expression()
        parser.accept(",")
    return functions
