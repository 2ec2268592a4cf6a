"""Follows a factory's data flow, with its flowlets and libraries, for what a caller passes to it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Any

from mssql_lineage.base.limits import MAX_FLOWLET_RUNS
from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.dataflows import interpreter
from mssql_lineage.readers.pipelines.dataflows.ends import Settings
from mssql_lineage.readers.pipelines.dataflows.expressions import evaluate
from mssql_lineage.readers.pipelines.dataflows.interpreter import DataFlow
from mssql_lineage.readers.pipelines.dataflows.scope import Environment, Scope
from mssql_lineage.readers.pipelines.dataflows.script import parse_library, parse_script, script_of
from mssql_lineage.readers.pipelines.dataflows.stores import FactoryStores
from mssql_lineage.readers.pipelines.dataflows.streams import Cell
from mssql_lineage.readers.pipelines.dataflows.syntax import Node, expression_of
from mssql_lineage.readers.pipelines.documents import Json, part, parts, word
from mssql_lineage.readers.pipelines.resources import DATA_FLOW, Resource
from mssql_lineage.readers.pipelines.values import as_text, plain
from mssql_lineage.tsql.syntax.words import Unreadable

#: A loop runs one data flow many times.
_parsed = lru_cache(maxsize=16)(parse_script)
_parsed_library = lru_cache(maxsize=16)(parse_library)


def _listed(flow: Resource) -> list[Json]:
    keys = ("sources", "transformations", "sinks")
    return [each for key in keys for each in parts(flow.properties, "typeProperties", key)]


class _Surroundings(FactoryStores):
    def __init__(
        self,
        step: ActivityStep,
        flow: Resource,
        reference: Json,
        callers: tuple[str, ...],
        runs: Iterator[int],
    ) -> None:
        super().__init__(step, _listed(flow), reference)
        self._chain, self._runs = (*callers, flow.name), runs

    def flowlet(self, name: str, settings: Settings) -> DataFlow:
        reference = part(self.ends.get(fold(name)), "flowlet") or {
            "referenceName": settings.get("composition")
        }
        found = self.step.resource(DATA_FLOW, reference)
        if found.name in self._chain:
            raise Unreadable(f"the flowlet {found.name} runs itself")
        if next(self._runs) >= MAX_FLOWLET_RUNS:
            self.step.may_use_anything()
            raise Unreadable(f"it runs flowlets more than the limit of {MAX_FLOWLET_RUNS:,} times")
        return _prepared(self.step, found, reference, self._chain, self._runs)


def _argument(step: ActivityStep, value: Any) -> Cell | Node:
    """What a pipeline passes as text is an expression of the data flow, so a string has its own quotes."""
    lineage = step.findings.holes.sources(value)
    if not isinstance(value, str):
        is_list = isinstance(value, list)
        constant = [plain(as_text(each)) for each in value] if is_list else value
        return Cell(lineage, constant if isinstance(constant, list | int) else None)
    with suppress(Unreadable):
        node = expression_of(plain(value))
        if not lineage.has_sources:
            return node
        if node.kind == "text":
            return evaluate(node, Scope(Environment(step)))._replace(lineage=lineage)
    return Cell(lineage)


def _functions(step: ActivityStep) -> dict[str, Node]:
    """The functions of a library that cannot be parsed use all their arguments, as built-in ones do."""
    found = dict[str, Node]()
    for each in step.factory.all(DATA_FLOW):
        if each.type == "udflibrary":
            with suppress(Unreadable):
                found |= _parsed_library(script_of(part(each.properties, "typeProperties")))
    return found


def _prepared(
    step: ActivityStep, flow: Resource, reference: Json, callers: tuple[str, ...], runs: Iterator[int]
) -> DataFlow:
    own = part(flow.properties, "typeProperties")
    if "~>" not in (text := script_of(own)):
        # The first versions of the designer saved each transformation's script beside its name.
        text = "\n".join([text, *map(script_of, _listed(flow))])
    try:
        script = _parsed(text)
        names = {fold(each.name) for each in script.transformations}
        for end in (word(each, "name") for key in ("sources", "sinks") for each in parts(own, key)):
            if fold(end) not in names:
                raise Unreadable(f"its script lacks {end}")
    except Unreadable as cause:
        step.may_use_anything()
        step.outcome.parse_failed = True
        raise Unreadable(f"in the data flow {flow.name}, {cause}") from None
    passed = {name: _argument(step, step.value(each)) for name, each in part(reference, "parameters").items()}
    return DataFlow(script, _Surroundings(step, flow, reference, callers, runs), passed, _functions(step))


def follow(step: ActivityStep, flow: Resource, reference: Json) -> None:
    """`reference` has the parameters of the data flow, of its datasets and of its linked services."""
    interpreter.follow(_prepared(step, flow, reference, (), count()), step)
