"""The syntax tree of M. Chains of operators and of `else if` are flat, so their length adds no depth."""

from dataclasses import dataclass


class Node:
    pass


@dataclass
class Literal(Node):
    value: str | float | bool | None


@dataclass
class Identifier(Node):
    name: str
    #: Written with `@`, so it may mean the member that it is in.
    inclusive: bool = False


@dataclass
class Let(Node):
    members: dict[str, Node]
    body: Node


@dataclass
class RecordOf(Node):
    members: dict[str, Node]


@dataclass
class ListOf(Node):
    items: list[Node]


@dataclass
class Lambda(Node):
    parameters: list[str]
    body: Node
    shown: str


@dataclass
class If(Node):
    arms: list[tuple[Node, Node]]
    otherwise: Node


@dataclass
class Try(Node):
    body: Node
    otherwise: Node | None


@dataclass
class Operators(Node):
    """Of one precedence, from left to right."""

    first: Node
    rest: list[tuple[str, Node]]


@dataclass
class Unary(Node):
    operator: str
    operand: Node


@dataclass
class Invocation(Node):
    function: Node
    arguments: list[Node]


@dataclass
class ItemAccess(Node):
    target: Node
    key: Node


@dataclass
class FieldAccess(Node):
    target: Node
    names: list[str]
    #: Written `[[a], [b]]`.
    projects: bool
    optional: bool


@dataclass
class TypeOf(Node):
    shown: str
    #: Those of a table or record type.
    fields: list[str]


def operands(node: Node) -> list[Node]:
    """The parts that are evaluated whenever the node is."""
    match node:
        case Invocation():
            return node.arguments
        case ListOf():
            return node.items
        case ItemAccess() | FieldAccess():
            return [node.target]
        case Operators() if node.rest[0][0] not in ("and", "or", "??"):
            return [node.first, *(operand for _, operand in node.rest)]
    return []
