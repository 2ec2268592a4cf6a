"""Takes the resources out of an ARM template: an export, a linked template, or one of the gallery."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mssql_lineage.readers.pipelines import resources, syntax
from mssql_lineage.readers.pipelines.documents import Json, Placed, get, line_of, part, parts, word
from mssql_lineage.readers.pipelines.expressions import Evaluator
from mssql_lineage.readers.pipelines.resources import Resource
from mssql_lineage.readers.pipelines.values import as_text
from mssql_lineage.tsql.syntax.words import HOLE

_KINDS = {
    "pipelines": resources.PIPELINE,
    "datasets": resources.DATASET,
    "linkedservices": resources.LINKED_SERVICE,
    "dataflows": resources.DATA_FLOW,
    "triggers": resources.TRIGGER,
    "notebooks": resources.NOTEBOOK,
    "globalparameters": resources.FACTORY,
}
_OWNERS = ("microsoft.datafactory/factories", "microsoft.synapse/workspaces")
_PARAMETER = re.compile(r"\[parameters\('([^']*)'\)\]")


def _resolved(node: Any, evaluator: Evaluator, key: str = "") -> Any:
    if isinstance(node, list):
        return [_resolved(each, evaluator) for each in node]
    if isinstance(node, dict):
        found = Placed({name: _resolved(each, evaluator, name) for name, each in node.items()})
        found.line = line_of(node)
        return found
    if not (isinstance(node, str) and node.startswith("[") and node.endswith("]")):
        return node
    if node.startswith("[["):
        return node[1:]
    with suppress(syntax.BadExpression):
        value = evaluator.of(syntax.whole(node[1:-1]))
        # A gallery template asks for each connection, so its parameter is the only name that it has.
        asked = _PARAMETER.fullmatch(node) if key in ("referenceName", "connection") else None
        return asked[1] if asked and value == HOLE else value
    return node


def _evaluator(template: Json, given: Json, *, with_secrets: bool) -> Evaluator:
    parameters, variables = Json(), Json()
    evaluator = Evaluator({"parameters": parameters, "variables": variables})
    for name, declared in part(template, "parameters").items():
        value = get(given, name, "value")
        if value is None or value == "":
            value = _resolved(get(declared, "defaultValue"), evaluator)
        is_hidden = word(declared, "type").lower().startswith("secure") and not with_secrets
        parameters[name] = HOLE if value is None or is_hidden else value
    for name, value in part(template, "variables").items():
        variables[name] = _resolved(value, evaluator)
    return evaluator


def _listed(holder: Json, owner: str = "") -> Iterator[tuple[Json, str, Any]]:
    """Each resource of a factory, with its type's last part, and the name of one that it is nested in."""
    for each in parts(holder, "resources"):
        kind = word(each, "type").lower()
        if kind in _OWNERS:
            yield each, "", ""
            yield from _listed(each, word(each, "name"))
        elif owner or kind.startswith(_OWNERS) or kind == "pipelines":
            yield each, kind.rpartition("/")[2], owner


def is_for_fabric(template: Json) -> bool:
    """Its templates have pipelines that belong to no factory."""
    return any(word(each, "type").lower() == "pipelines" for each in parts(template, "resources"))


def resources_of(template: Json, given: Json, file: str) -> Iterator[tuple[str, Resource]]:
    """Each with its factory's name, if that is known. `given` has the parameters file's values."""
    # An export marks each connection string as secure. Only its address is ever taken from it.
    public, secret = (_evaluator(template, given, with_secrets=each) for each in (False, True))
    for each, written, owner in _listed(template):
        if not (kind := _KINDS.get(written) if written else resources.FACTORY):
            continue
        factory, _, name = as_text(_resolved(get(each, "name"), public)).rpartition("/")
        factory = factory or (as_text(_resolved(owner, public)) if written else name)
        properties = _resolved(part(each, "properties"), secret if written == "linkedservices" else public)
        if written == "globalparameters":
            properties = {"globalParameters": properties}
        name = name.replace(HOLE, "") or kind
        yield "" if HOLE in factory else factory, Resource(kind, name, properties, file)
    for each in parts(template, "resources"):
        if inner := part(each, "properties", "template"):
            passed = _resolved(part(each, "properties", "parameters"), secret)
            outer = {key: get(template, key) for key in ("parameters", "variables") if key not in inner}
            yield from resources_of(inner | outer, given | passed, file)
