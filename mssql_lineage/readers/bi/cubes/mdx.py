"""Finds what MDX defines and names. It reads tokens, and does not check the grammar."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mssql_lineage.model.fields import Fields
from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state.values import Value, mixed

_PART = r"\[(?:[^\]]|\]\])*+\]?|[^\W\d]\w*+"
_TOKEN = re.compile(
    r"(?P<comment>(?://|--)[^\n]*|/\*.*?(?:\*/|\Z))"
    r"""|(?P<string>"(?:[^"]|"")*+"?|'(?:[^']|'')*+'?)"""
    rf"|(?P<name>(?:{_PART})(?:\s*+\.\s*+(?:&?(?:{_PART}))(?:&(?:{_PART}))*+)*+)|@\w+|\S",
    re.S,
)
_PARTS = re.compile(rf"(&?)({_PART})")


class Token(NamedTuple):
    kind: str
    text: str
    #: The brackets that are open around it.
    depth: int
    start: int

    @property
    def word(self) -> str:
        return self.text.upper()

    @property
    def parts(self) -> tuple[str, ...]:
        """Those of a name, without members' keys and CURRENTCUBE."""
        found = [part for is_key, part in _PARTS.findall(self.text) if not is_key]
        found = found[1:] if found[1:] and found[0].upper() == "CURRENTCUBE" else found
        return tuple(part[1:-1].replace("]]", "]") if part[0] == "[" else part for part in found)


def tokens_of(text: str) -> list[Token]:
    tokens, depth = [], 0
    for found in _TOKEN.finditer(text):
        if found.lastgroup != "comment":
            depth = max(0, depth - (found[0] in (")", "}")))
            tokens.append(Token(found.lastgroup or "", found[0], depth, found.start()))
            depth += found[0] in ("(", "{")
    return tokens


def written(tokens: Sequence[Token]) -> str:
    """Their text, without comments."""
    ends = [each.start + len(each.text) for each in tokens]
    return "".join(" " * (at > 0 and t.start > ends[at - 1]) + t.text for at, t in enumerate(tokens))


def split(tokens: Sequence[Token], *words: str) -> list[list[Token]]:
    """Each piece but the first starts with one of these words, outside brackets."""
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token.word in words and not token.depth:
            pieces.append([])
        pieces[-1].append(token)
    return pieces


def called(parts: tuple[str, ...]) -> tuple[str, ...]:
    """A measure or set is called by "" and its name."""
    if len(parts) > 1 and fold(parts[0]) == "measures":
        return "", parts[1]
    return ("", *parts) if len(parts) == 1 else parts


class Definition(NamedTuple):
    """A calculated member or a named set."""

    is_set: bool
    name: Token
    expression: list[Token]
    measure_group: str


def definitions(tokens: Sequence[Token]) -> Iterator[Definition]:
    """Those of one CREATE statement, or of a query's WITH clause."""
    for piece in split(split(tokens, "SELECT")[0], "MEMBER", "SET")[1:]:
        if len(piece) > 3 and piece[1].kind == "name":
            expression, *settings = split(piece[3:], ",")
            groups = (s[3].text[1:-1] for s in settings if s[3:] and s[1].word == "ASSOCIATED_MEASURE_GROUP")
            yield Definition(piece[0].word == "SET", piece[1], expression, next(groups, ""))


@dataclass
class CubeFields(Fields):
    #: The attributes of each hierarchy, by its folded dimension and name.
    hierarchies: dict[tuple[str, ...], list[Name]] = field(default_factory=dict)
    sets: set[Name] = field(default_factory=set)


def named(parts: tuple[str, ...], fields: Fields) -> list[Name]:
    """What the longest start of a name stands for. The rest is a member or a function."""
    if not (key := called(parts))[0]:
        found = fields.find(*key) or (len(parts) == 1 and fields.find(*parts))
        return [found] if found else []
    if found := fields.find(*key[:3]) or fields.find(*key[:2]):
        return [found]
    if isinstance(fields, CubeFields) and (levels := fields.hierarchies.get(tuple(map(fold, key[:2])))):
        return levels
    # A hierarchy or a measure may go without its dimension.
    return [found] if (found := fields.find(key[0]) or fields.find("", key[0])) else []


class Resolver:
    """Measures are direct sources. Attributes, hierarchies and sets steer."""

    def __init__(self, fields: Fields, own: Mapping[tuple[str, ...], Value] | None = None) -> None:
        self.fields = fields
        #: What a query defines for itself, by its folded `called`.
        self._own = {} if own is None else own
        self.unknown: dict[tuple[str, ...], None] = {}

    def _name(self, token: Token, *, is_sure: bool) -> Value:
        parts, fields = token.parts, self.fields
        key = tuple(map(fold, called(parts)))
        if (own := self._own.get(key[:3]) or self._own.get(key[:2])) is not None:
            return own
        names = named(parts, fields)
        if not names and is_sure and re.match(r"(?i:measures|\[.*?\])\s*\.\s*\[", token.text):
            self.unknown[parts[:2]] = None
        sets = fields.sets if isinstance(fields, CubeFields) else ()
        measures = {n: "" for n in names if n.column and n == fields.find("", n.column) and n not in sets}
        return Value(measures, {name: "" for name in names if name not in measures})

    def value(self, tokens: Sequence[Token]) -> Value:
        values = []
        for at, token in enumerate(tokens):
            is_function = token.text.isalnum() and at + 1 < len(tokens) and tokens[at + 1].text == "("
            if token.kind == "name" and not is_function and not (at and tokens[at - 1].word == "FROM"):
                values.append(self._name(token, is_sure=True))
            elif token.kind == "string" and at > 1 and tokens[at - 2].word.startswith("KPI"):
                values.append(self._name(token._replace(text=f"[{token.text[1:-1]}]"), is_sure=False))
            elif token.kind == "string":
                # StrToMember takes a name in a string, and old scripts quote whole expressions.
                inner = (each for each in tokens_of(token.text[1:-1]) if each.kind == "name")
                values += [self._name(each, is_sure=False) for each in inner if "[" in each.text]
        return mixed(values)
