"""Gives the flows of a cube's MDX: calculated members, named sets, KPIs and scoped assignments."""

from collections.abc import Sequence
from functools import partial

from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.bi.cubes import mdx
from mssql_lineage.readers.bi.cubes.cube import Calculation, Cube
from mssql_lineage.readers.bi.cubes.documents import shown
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.state.values import Value, mixed


def value_of(step: OuterStep, resolver: mdx.Resolver, tokens: Sequence[mdx.Token]) -> Value:
    """What MDX names, each noted as a usage. What the cube lacks is a fault."""
    value = resolver.value(tokens)
    text = shown(mdx.written(tokens))
    for name in value.labelled(""):
        step.note(name, "read" if name in value.direct else "filter", text)
    for parts in resolver.unknown:
        step.fault(f"its MDX names [{'].['.join(parts)}], which the cube lacks")
        step.step.outcome.mentions.update(map(fold, parts))
        if not mdx.called(parts)[0]:
            step.note(Name(resolver.fields.system, resolver.fields.database, "", *parts), "read", text)
    return value.through(text)


def _without(value: Value, name: Name) -> Value:
    direct, steering = ({n: how for n, how in each.items() if n != name} for each in value[:2])
    return Value(direct, steering)


def _calculate(step: OuterStep, cube: Cube, calculation: Calculation) -> None:
    values = [value_of(step, mdx.Resolver(cube.fields), each) for each in calculation.expressions]
    step.put(_without(mixed(values), calculation.name), calculation.name)


def _assign(step: OuterStep, cube: Cube, scope: list[mdx.Token], tokens: list[mdx.Token]) -> None:
    """It sets the measures of its scope and its left side. With none there, it may set any."""
    condition, *rest = mdx.split(tokens, "THEN") if tokens[0].word == "IF" else ([], tokens)
    left, *right = mdx.split([token for piece in rest for token in piece], "=")
    if not right:
        return
    resolver = mdx.Resolver(cube.fields)
    cells = value_of(step, resolver, [*scope, *left])
    value = value_of(step, resolver, [token for piece in right for token in piece][1:])
    value = mixed([value, Value(steering=cells.steering), value_of(step, resolver, condition).as_steering()])
    for target in cells.direct:
        step.put(_without(value, target), target)
    if not cells.direct:
        for table, _ in cube.groups.values():
            step.put(Value(rows=value.labelled(shown(mdx.written(tokens)))), table)


def follow_calculations(cube: Cube, options: ReadOptions, run: Run) -> None:
    file, title = cube.part.file, cube.part.name
    for each in cube.calculations:
        process = f"{title} / {each.name.table}[{each.name.column}]"
        step = OuterStep(run, options, process, file, each.line, "MDX")
        step.attempt(partial(_calculate, step, cube, each))
    scopes: list[list[mdx.Token]] = []
    for line, tokens in cube.statements:
        if tokens[0].word == "SCOPE":
            scopes.append(tokens[1:])
        elif tokens[0].word == "END":
            del scopes[-1:]
        elif tokens[0].word != "ALTER":
            step = OuterStep(run, options, f"{title} / Script", file, line, "MDX")
            step.attempt(partial(_assign, step, cube, [token for each in scopes for token in each], tokens))
