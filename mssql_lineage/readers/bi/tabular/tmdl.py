"""Parses TMDL, the indented text form of a model, into the elements of a .bim."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.tabular.elements import Element
from mssql_lineage.readers.bi.tabular.model import Place

_NAME = r"'(?:[^']|'')*+'"
_LINE = re.compile(rf"(?i:ref\s+)?([A-Za-z]\w*)\s*+(?::(.*)|({_NAME}|[^='\":]*+)\s*(?:=(.*))?)")
_DOTTED = re.compile(rf"({_NAME}|[^.']*)\.(.*)")
_PROPERTY = re.compile(r"\w+:(\s|$)|(annotation|changedProperty) |isHidden$")
_TAB = 4
#: The TMSL list of each kind of named object, and the key of what follows its `=`.
_LISTS = {
    "table": ("tables", ""),
    "column": ("columns", "expression"),
    "measure": ("measures", "expression"),
    "partition": ("partitions", "sourceType"),
    "hierarchy": ("hierarchies", ""),
    "level": ("levels", ""),
    "calculationitem": ("calculationItems", "expression"),
    "relationship": ("relationships", ""),
    "role": ("roles", ""),
    "tablepermission": ("tablePermissions", "filterExpression"),
    "expression": ("expressions", "expression"),
    "function": ("functions", "expression"),
    "datasource": ("dataSources", "type"),
}
_CONTAINERS = ("createorreplace", "database", "model")
_OTHER_ROOTS = "culture cultureinfo perspective querygroup annotation extendedproperty bindinginfo".split()
_REFERENCES = ("sortbycolumn", "column", "datasource", "expressionsource")
_DEEPEST = 20


@dataclass
class _Node:
    word: str
    place: Place
    name: str = ""
    #: What follows its colon or its `=`.
    value: str | None = None
    description: str = ""
    children: list["_Node"] = field(default_factory=list)


def _unquoted(text: str, quote: str = "'") -> str:
    text = text.strip()
    return text[1:-1].replace(quote * 2, quote) if len(text) > 1 and text[0] == text[-1] == quote else text


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(_TAB))


def _expression(lines: list[str], at: int, first: str, level: int) -> tuple[str, int]:
    """The text after the `=` on the line before `at`, and its end. `level` is that of its properties."""
    if first.strip() == "```":
        end = next((n for n in range(at, len(lines)) if lines[n].rstrip().endswith("```")), None)
        if end is None:
            raise BadInput(f"it ends inside the expression of line {at}, so it seems cut short.")
        return textwrap.dedent("\n".join([*lines[at:end], lines[end].rstrip()[:-3]])), end + 1
    following = next((lines[n] for n in range(at, len(lines)) if lines[n].strip()), "")
    if not first.strip() and _indent(following) <= level and not _PROPERTY.match(following.strip()):
        level = _indent(lines[at - 1])
    end = at
    while end < len(lines) and (not lines[end].strip() or _indent(lines[end]) > level):
        end += 1
    return f"{first.strip()}\n" + textwrap.dedent("\n".join(lines[at:end])), end


def _nodes(text: str, file: str) -> list[_Node]:
    lines = re.split(r"\r\n?|\n", text)
    unit = min([_TAB, *filter(None, (_indent(line) for line in lines if line.strip()))])
    root = _Node("", Place(file))
    parents, described, at = [(-1, root)], list[str](), 0
    while at < len(lines):
        line, indent, at = lines[at].strip(), _indent(lines[at]), at + 1
        if line.startswith("///"):
            described.append(line[3:].strip())
        if not line or line.startswith("//"):
            continue
        while parents[-1][0] >= indent:
            parents.pop()
        if not (found := _LINE.fullmatch(line)) or len(parents) > _DEEPEST:
            raise BadInput(f"its line {at} is not TMDL, or is indented wrongly.")
        node = _Node(found[1].lower(), Place(file, at), _unquoted(found[3] or ""), None, "\n".join(described))
        if found[2] is not None:
            node.value = _unquoted(found[2], '"')
        elif found[4] is not None:
            node.value, at = _expression(lines, at, found[4], indent + unit)
        parents[-1][1].children.append(node)
        parents.append((indent, node))
        described = []
    return root.children


def _fill(element: Element, node: _Node) -> Element:
    if node.description:
        element["description"] = node.description
    for child in node.children:
        _add(element, child)
    return element


def _add(parent: Element, node: _Node) -> None:
    word, value = node.word, node.value
    if node.name:
        if word in _LISTS:
            plural, default = _LISTS[word]
            parent.append(plural, _fill(Element({"name": node.name, default: value}, node.place), node))
    elif word in ("fromcolumn", "tocolumn"):
        if not (parts := _DOTTED.fullmatch(value or "")):
            raise BadInput(f"its line {node.place.line} should name a table, a dot and a column.")
        parent[word.replace("column", "table")], parent[word] = _unquoted(parts[1]), _unquoted(parts[2])
    elif word.startswith("is"):
        parent[word] = "true" if value is None else value
    elif value is None or node.children or word == "source" or word.endswith("definition"):
        parent[word] = _fill(Element({"expression": value}, node.place), node)
    else:
        parent[word] = _unquoted(value) if word in _REFERENCES else value


def _members(nodes: list[_Node], *, is_root: bool = True) -> Iterator[_Node]:
    for node in nodes:
        if node.word in _CONTAINERS:
            yield from _members(node.children, is_root=False)
        elif is_root and node.word not in (*_LISTS, *_OTHER_ROOTS):
            raise BadInput(f"its line {node.place.line} is not TMDL, or is indented wrongly.")
        elif is_root and node.word in ("column", "measure", "partition", "hierarchy", "calculationitem"):
            raise BadInput(f"its line {node.place.line} has a {node.word} outside any table. Indent it.")
        # A bare `ref table` only gives the order of tables.
        elif node.word != "table" or node.children:
            yield node


def add_file(model: Element, text: str, file: str) -> None:
    """Add a file's objects to those of the model."""
    for node in list(_members(_nodes(text, file))):
        _add(model, node)


def unfinished(model: Element) -> Iterator[tuple[Place, str]]:
    """TMDL has no closing mark, so a cut shows only in the lack of what comes last."""
    tables = model.children("tables")
    whole = {
        fold(each.name)
        for each in tables
        if each.child("calculationGroup") or each.child("refreshPolicy") or each.children("partitions")
    }
    # A model may be saved with no partitions at all.
    for each in tables if whole else ():
        if fold(each.name) not in whole:
            yield each.place, f"the table {each.name} has no partition, so the file seems cut short."
    for each in model.children("relationships"):
        if not (each.text("fromColumn") and each.text("toColumn")):
            yield each.place, "a relationship lacks one of its columns, so the file seems cut short."
