"""Reads the Visual Basic expressions of a report: what they name, and the text that they give."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.syntax.words import HOLE

_TOKEN = re.compile(
    r'(?:Fields|Parameters)(?:!\w+|(?:\.Item)?\(\s*"\w+"\s*\))(?:\.\w+)*|"(?:[^"]|"")*+"?|\'[^\n]*|[\w.]+|\S',
    re.I,
)
_REFERENCE = re.compile(r'(Fields|Parameters)(?:!|(?:\.Item)?\(\s*")(\w+)', re.I)
_BLANKS = {"vbcrlf": "\n", "vblf": "\n", "vbcr": "\n", "vbnewline": "\n", "environment.newline": "\n"}
_DEEPEST = 20


class Named(NamedTuple):
    fields: list[str]
    parameters: list[str]
    #: Any of them may be a dataset's name, as the scope of an aggregate or lookup.
    strings: list[str]


def is_expression(text: str) -> bool:
    return text.lstrip().startswith("=")


def _tokens(expression: str) -> list[str]:
    return [each for each in _TOKEN.findall(expression) if each[0] != "'" and each != "_"][1:]


def named_in(text: str) -> Named:
    named = Named([], [], [])
    for token in _tokens(text) if is_expression(text) else ():
        if found := _REFERENCE.match(token):
            (named.fields if fold(found[1]) == "fields" else named.parameters).append(found[2])
        elif token[0] == '"':
            named.strings.append(token[1:-1])
    return named


def _split(tokens: list[str], *joints: str) -> list[list[str]]:
    pieces: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token in joints and not depth:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def _term(tokens: list[str], parameters: Mapping[str, str], arm: int, depth: int) -> str:
    first = tokens[0] if tokens else ""
    if len(tokens) == 1 and first[0] == '"':
        return first[1:-1].replace('""', '"')
    if len(tokens) == 1:
        found = _REFERENCE.match(first)
        return parameters.get(fold(found[2]), HOLE) if found else _BLANKS.get(fold(first), HOLE)
    if depth < _DEEPEST and tokens[-1:] == [")"]:
        if first == "(":
            return _text(tokens[1:-1], parameters, arm, depth + 1)
        if fold(first) in ("iif", "if") and len(arguments := _split(tokens[2:-1], ",")) == 3:
            return _text(arguments[arm], parameters, arm, depth + 1)
        if fold(first) in ("chr", "chrw") and tokens[2:-1] in (["9"], ["10"], ["13"]):
            return "\n"
    return HOLE


def _text(tokens: list[str], parameters: Mapping[str, str], arm: int, depth: int) -> str:
    return "".join(_term(each, parameters, arm, depth) for each in _split(tokens, "&", "+"))


def texts_of(text: str, parameters: Mapping[str, str]) -> list[str]:
    """What a setting may hold: with each IIf true, and with each false. A hole stands for what is unknown."""
    if not is_expression(text):
        return [text]
    tokens = _tokens(text)
    return list(dict.fromkeys(_text(tokens, parameters, arm, 0) for arm in (1, 2)))
