"""Finds a library function by its name. One that is not known gives table-level lineage and a problem."""

import re
from collections.abc import Sequence

from mssql_lineage.readers.bi.power_query import (
    column_steps,
    constructors,
    cubes,
    databases,
    files,
    library,
    row_steps,
    value_steps,
)
from mssql_lineage.readers.bi.power_query.abstract import (
    Abstract,
    Constant,
    Function,
    Navigator,
    NotFollowed,
    Scalar,
    Table,
    Type,
    lineage_of,
)
from mssql_lineage.readers.bi.power_query.calls import Call
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import Value, mixed

_FUNCTIONS = {
    name: function
    for module in (library, constructors, column_steps, value_steps, row_steps, databases, files, cubes)
    for name, function in module.FUNCTIONS.items()
}
_CONSTANT = re.compile(
    r"(?:\w+(?:Kind|Mode|Style|Encoding|Order|Occurrence|Level)|Order|Occurrence|Day|MissingField|Precision"
    r"|ExtraValues|RelativePosition|Compression|JoinAlgorithm|JoinSide|WebMethod|ODataOmitValues)\.\w+"
    r"|Number\.(?:PI|E|NaN|Epsilon|\w+Infinity)|Culture\.Current|#infinity|#nan"
)
_NO_CONNECTORS = ("Table", "Cube", "Expression", "Python", "R", "Embedded")


def _not_followed(call: Call) -> Abstract:
    call.step.fault(f"{call.name} is not followed, so only the tables behind its columns are known")
    given = [each.listing or each if isinstance(each, Navigator) else each for each in call.arguments]
    tables = [name for each in given if isinstance(each, Table) for name in sorted(each.tables)]
    return Scalar(mixed([lineage_of(given), Value(dict.fromkeys(tables, ""))]).through(call.name))


def library_value(step: OuterStep, name: str) -> Abstract:
    if _CONSTANT.fullmatch(name):
        return Constant(name)
    if name.endswith(".Type") and name not in _FUNCTIONS:
        return Type(name)

    def invoke(arguments: Sequence[Abstract]) -> Abstract:
        call = Call(name, arguments, step)
        function = _FUNCTIONS.get(name) or library.function_for(name)
        if function is None:
            connects = name.partition(".")[0] not in _NO_CONNECTORS and not lineage_of(arguments).has_sources
            function = files.connector if connects else _not_followed
        try:
            return function(call)
        except NotFollowed:
            return _not_followed(call)

    return Function(invoke, name)
