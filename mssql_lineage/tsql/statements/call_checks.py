"""Notes the calls that SQL Server would refuse."""

from collections.abc import Sequence

from mssql_lineage.base.console import count
from mssql_lineage.model.review import short
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import Relation
from mssql_lineage.tsql.statements.arguments import Argument
from mssql_lineage.tsql.syntax.definitions import Module
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import Parts


def check_arguments(step: Step, module: Module, arguments: Sequence[Argument]) -> None:
    name, parameters = module.name, {each.name: each for each in module.parameters}
    # A package binds these two by their position.
    arguments = [each for each in arguments if each.name != "@return_value" or each.name in parameters]
    given = set()
    for at, argument in enumerate(arguments):
        key = argument.name
        if not key or (key.startswith("@param_") and key not in parameters):
            if at >= len(parameters):
                takes = count(len(parameters), "argument")
                message = f"{short(name)} takes {takes}, and the call gives {len(arguments)}."
                step.defect("argument-count", name, message)
                return
            key = module.parameters[at].name
        given.add(key)
        if key not in parameters:
            step.defect("missing-parameter", name, f"{short(name)} has no parameter {argument.spelled}.", key)
        elif argument.output and not parameters[key].is_output:
            message = f"{parameters[key].spelled} of {short(name)} is not an OUTPUT parameter."
            step.defect("output-parameter", name, message, key)
    for key, each in parameters.items():
        # A table that is left out is empty.
        if key not in given and not (each.default or each.read_only):
            message = f"{each.spelled} of {short(name)} has no default, and this call omits it."
            step.defect("required-parameter", name, message, key)


def check_result_sets(step: Step, parts: Parts, options: Span, results: Sequence[Relation]) -> None:
    """`options` is what follows a call's arguments. Branches may give other results, so one must fit."""
    options.until(("RESULT",))
    if not (results and options.take("RESULT", "SETS") and options.peek() == options.peek(1) == "("):
        return
    declared = len(list(options.group().group().items()))
    if all(each.unknown_from is None and len(each.columns) != declared for each in results):
        name = step.resolve(parts)
        gives = count(len(results[0].columns), "column")
        step.defect(
            "column-count", name, f"{short(name)} gives {gives}, and WITH RESULT SETS has {declared}."
        )
