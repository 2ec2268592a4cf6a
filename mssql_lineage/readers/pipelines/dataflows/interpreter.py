"""Follows a script's transformations, each after those that it reads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, Protocol

from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.power_query.tokens import SECRET_NAME
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.readers.pipelines.dataflows import ends, mappings, transformations
from mssql_lineage.readers.pipelines.dataflows.expressions import evaluate
from mssql_lineage.readers.pipelines.dataflows.scope import Environment, Scope
from mssql_lineage.readers.pipelines.dataflows.script import Script, Transformation
from mssql_lineage.readers.pipelines.dataflows.streams import Cell, Stream, side_by_side
from mssql_lineage.readers.pipelines.dataflows.syntax import Node
from mssql_lineage.tsql.syntax.words import Unreadable


class Surroundings(ends.Stores, Protocol):
    def flowlet(self, name: str, settings: ends.Settings) -> "DataFlow":
        """The flowlet that a transformation runs. Raises `Unreadable` if there is none."""


class DataFlow(NamedTuple):
    script: Script
    surroundings: Surroundings
    #: What its caller gives for its parameters.
    arguments: Mapping[str, Cell | Node]
    #: Those of the libraries.
    functions: Mapping[str, Node]


def follow(flow: DataFlow, step: OuterStep, inputs: Sequence[Stream] = ()) -> dict[str, Stream]:
    """Give the flows of its sinks. A flowlet takes streams, and returns its outputs by their folded names."""
    defaults = {name: default or Cell() for name, default in flow.script.parameters.items()}
    # A secret is never looked at, so that it cannot reach a name or a query.
    given = {
        name: each for name, each in {**defaults, **flow.arguments}.items() if not SECRET_NAME.search(name)
    }
    environment = Environment(step, flow.functions, given)
    for each in _in_order(flow.script.transformations):
        arriving = [
            environment.streams[fold(name)] for name in each.inputs if fold(name) in environment.streams
        ]
        scope = Scope(environment, each.name, side_by_side(arriving))
        names = [f"{each.name}@{output}" for output in each.outputs] or [each.name]
        try:
            if len(arriving) < len(each.inputs):
                raise Unreadable("a stream that it reads is not in the script")
            made = _streams(each, mappings.with_locals(each, scope), inputs, arriving, flow)
        except Unreadable as cause:
            made = [transformations.not_followed(scope, str(cause))] * len(names)
        environment.streams.update(zip(map(fold, names), made, strict=False))
    outputs = (fold(each.name) for each in flow.script.transformations if each.kind == "output")
    return {name: environment.streams[name] for name in outputs}


def _in_order(steps: Sequence[Transformation]) -> list[Transformation]:
    by_name = {fold(each.name): each for each in steps}
    if len(by_name) < len(steps):
        raise Unreadable("two of its transformations have one name")
    needs = {
        key: [
            name for read in (*each.inputs, *each.caches) if (name := fold(read.partition("@")[0])) in by_name
        ]
        for key, each in by_name.items()
    }
    try:
        return [by_name[key] for key in TopologicalSorter(needs).static_order()]
    except CycleError:
        raise Unreadable("its transformations read each other in a circle") from None


def _streams(
    step: Transformation, scope: Scope, given: Sequence[Stream], arriving: Sequence[Stream], flow: DataFlow
) -> list[Stream]:
    if step.fault:
        # So that the flows of an earlier load stay.
        scope.environment.step.step.outcome.parse_failed = True
        cause = f"its settings cannot be parsed: {step.fault}"
        if step.kind not in ("source", "sink"):
            raise Unreadable(cause)
        # Its dataset still tells the table.
        scope = replace(scope, stream=transformations.not_followed(scope, cause))
    if step.kind == "source":
        return [ends.source(step, scope, flow.surroundings)]
    if step.kind == "input":
        return [_input(step, scope, given)]
    if step.kind == "compose":
        return _composed(step, scope, arriving, flow.surroundings)
    if not arriving:
        raise Unreadable("no stream reaches it")
    if step.kind == "sink":
        ends.sink(step, scope, flow.surroundings)
        return []
    if step.kind == "split":
        return transformations.split(step, scope)
    if (handler := transformations.HANDLERS.get(step.kind)) is None:
        raise Unreadable(f"the transformation {step.kind} is not known")
    return [handler(step, scope, arriving)]


def _input(step: Transformation, scope: Scope, given: Sequence[Stream]) -> Stream:
    order = mappings.settings_of(step, scope).get("order", 0)
    if not isinstance(order, int) or not 0 <= order < len(given):
        raise Unreadable("no stream is given for it")
    stream = given[order]
    return replace(stream, columns=[each._replace(origin=step.name) for each in stream.columns])


def _composed(
    step: Transformation, scope: Scope, arriving: Sequence[Stream], surroundings: Surroundings
) -> list[Stream]:
    """It has a `mapColumn` for each of the flowlet's inputs, in turn."""
    maps = [each.arguments for each in step.arguments if each.is_call("mapColumn")]
    inputs = [
        mappings.selected(maps[at], replace(scope, stream=stream)) if at < len(maps) and maps[at] else stream
        for at, stream in enumerate(arriving)
    ]
    flowlet = surroundings.flowlet(step.name, mappings.settings_of(step, scope))
    # Its parameters may be given in terms of the caller's.
    arguments = {
        name: evaluate(each, scope) if isinstance(each, Node) else each
        for name, each in flowlet.arguments.items()
    }
    outputs = follow(flowlet._replace(arguments=arguments), scope.environment.step, inputs)
    if missing := [name for name in step.outputs if fold(name) not in outputs]:
        raise Unreadable(f"its flowlet has no output {missing[0]}")
    return [outputs[fold(name)] for name in step.outputs] or list(outputs.values())
