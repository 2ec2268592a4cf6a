"""An abstract interpreter of DAX: which names give an expression its value, and which only steer it."""

from collections import ChainMap
from collections.abc import Sequence

from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.dax import table_functions
from mssql_lineage.readers.bi.dax.names import Resolver
from mssql_lineage.readers.bi.dax.syntax import BadDax, Call, Expression, Function, Let, Reference
from mssql_lineage.readers.bi.dax.values import (
    Cell,
    Rows,
    Scalar,
    Schema,
    Scope,
    Value,
    merged,
    row_count,
    rows_of,
    scalar,
    steering,
)

_MOST_CALLS = 2000
#: The value is the first argument's. The others are filters.
_FILTERED = frozenset(
    "CALCULATE CALCULATETABLE TOTALYTD TOTALQTD TOTALMTD TOTALWTD".split()
    + [
        f"{end}BALANCE{unit}"
        for end in ("OPENING", "CLOSING")
        for unit in ("WEEK", "MONTH", "QUARTER", "YEAR")
    ]
)
#: The second argument is worked out for each row of the first.
_ITERATORS = frozenset(
    "SUMX AVERAGEX MINX MAXX COUNTX COUNTAX PRODUCTX MEDIANX GEOMEANX CONCATENATEX RANKX STDEVX.S STDEVX.P "
    "VARX.S VARX.P PERCENTILEX.INC PERCENTILEX.EXC FIRSTNONBLANKVALUE LASTNONBLANKVALUE XIRR XNPV".split()
)
#: They ask about rows or filters, and take no value.
_TESTS = frozenset(
    "ISFILTERED ISCROSSFILTERED ISINSCOPE HASONEVALUE HASONEFILTER ISSUBTOTAL ISSELECTEDMEASURE "
    "USERELATIONSHIP CROSSFILTER ORDERBY PARTITIONBY MATCHBY".split()
)
#: The first argument is a column, and never a measure.
_OF_COLUMN = frozenset(
    "SUM AVERAGE AVERAGEA COUNT COUNTA COUNTBLANK DISTINCTCOUNT DISTINCTCOUNTNOBLANK MEDIAN PRODUCT MIN MAX "
    "MINA MAXA SELECTEDVALUE RELATED STDEV.S STDEV.P VAR.S VAR.P PERCENTILE.INC PERCENTILE.EXC".split()
)


class Evaluator:
    def __init__(self, schema: Schema, table: str) -> None:
        self.schema, self.names = schema, Resolver(schema, table)
        self._calls = 0

    def value(self, expression: Expression, scope: Scope) -> Value:
        values = [self._operand(each, scope) for each in expression.operands]
        return values[0] if len(values) == 1 else merged(map(scalar, values))

    def values(self, expressions: Sequence[Expression], scope: Scope) -> list[Value]:
        return [self.value(each, scope) for each in expressions]

    def rows(self, expression: Expression, scope: Scope) -> Rows:
        """Where a table is wanted, a column stands for the table of its values."""
        match expression.operands:
            case [Reference(field=str()) as column]:
                return Rows(cells=(self.names.field(column, scope, is_column=True),))
        return rows_of(self.value(expression, scope))

    def _operand(self, operand: Reference | Call | Let, scope: Scope) -> Value:
        if isinstance(operand, Reference):
            if operand.field is None:
                return self.names.word(operand, scope)
            return self.names.field(operand, scope).value
        if isinstance(operand, Let):
            own: dict[str, Value] = {}
            scope = Scope(ChainMap(own, scope.variables), scope.rows)  # type: ignore[arg-type]
            for name, expression in operand.variables:
                own[fold(name)] = self.value(expression, scope)
            return self.value(operand.result, scope)
        function, arguments = operand
        if defined := self.schema.functions.get(function):
            return self._defined(defined, arguments, scope)
        if rule := table_functions.RULES.get(function):
            return rule(self, arguments, scope)
        if function in _ITERATORS:
            return self._iterated(function, arguments, scope)
        return self._plain(function, arguments, scope)

    def _defined(self, function: Function, arguments: list[Expression], scope: Scope) -> Value:
        self._calls += 1
        if self._calls > _MOST_CALLS:
            raise BadDax(f"it makes more than {_MOST_CALLS:,} calls of the model's functions")
        given = dict.fromkeys(map(fold, function.parameters), Scalar()) | dict(
            zip(map(fold, function.parameters), self.values(arguments, scope), strict=False)
        )
        return self.value(function.body, Scope(given, scope.rows))

    def _iterated(self, function: str, arguments: list[Expression], scope: Scope) -> Scalar:
        rows = self.rows(arguments[0], scope)
        values = self.values(arguments[1:], scope.within(rows))
        # After its delimiter, CONCATENATEX has an order.
        given = 2 if function == "CONCATENATEX" else len(values)
        return merged([row_count(rows), *map(scalar, values[:given]), *map(steering, values[given:])])

    def _plain(self, function: str, arguments: list[Expression], scope: Scope) -> Value:
        if function in _OF_COLUMN and (len(arguments) == 1 or function not in ("MIN", "MAX")):
            return merged(map(scalar, [self.rows(arguments[0], scope), *self.values(arguments[1:], scope)]))
        if function in ("RANK", "ROWNUMBER"):
            return merged(map(steering, table_functions.windowed(self, arguments, scope)[1]))
        first, *others = values = self.values(arguments, scope)
        if function == "(" and not others:
            return first
        if function in _FILTERED and isinstance(first, Rows):
            return first.steered(others)
        if function in ("COUNTROWS", "ISEMPTY"):
            return row_count(first) if isinstance(first, Rows) else first.steering
        steers = _steering_places(function, len(values))
        return merged(steering(each) if at in steers else scalar(each) for at, each in enumerate(values))

    def copied(self, expression: Expression, scope: Scope) -> Cell | None:
        """The column, if the expression is no more than one."""
        match expression.operands:
            case [Reference(field=str()) as column] if len(expression.code) == 1 + bool(column.table):
                return self.names.field(column, scope)
        return None


def _steering_places(function: str, count: int) -> set[int]:
    """Those of the arguments that only steer."""
    if function in _TESTS:
        return set(range(count))
    if function in _FILTERED:
        return set(range(1, count))
    if function in ("IF", "IF.EAGER"):
        return {0}
    if function == "SWITCH":
        return {0, *range(1, count - 1, 2)}
    if function == "LOOKUPVALUE":
        # An argument after the last pair is the value for no match.
        return set(range(1, count - 1 + count % 2))
    return set()
