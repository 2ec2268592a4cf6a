"""The functions of DAX that give a table, followed column by column."""

from collections.abc import Callable, Iterator
from itertools import zip_longest

from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.dax.syntax import Call, Expression, Reference
from mssql_lineage.readers.bi.dax.tokens import shown
from mssql_lineage.readers.bi.dax.values import (
    Cell,
    Interpreter,
    Rows,
    Scalar,
    Scope,
    Value,
    merged,
    row_count,
    scalar,
)

Arguments = list[Expression]
Rule = Callable[[Interpreter, Arguments, Scope], Value]
_ROLLUPS = ("ROLLUP", "ROLLUPGROUP", "ROLLUPADDISSUBTOTAL", "ROLLUPISSUBTOTAL")
#: The variable that CURRENTGROUP() reads. No name in DAX is spelled so.
_GROUP = "()"


def _called(expression: Expression, *functions: str) -> Call | None:
    match expression.operands:
        case [Call() as call] if call.function in functions:
            return call
    return None


def _unrolled(arguments: Arguments) -> Iterator[Expression]:
    for argument in arguments:
        if call := _called(argument, *_ROLLUPS):
            for each in _unrolled(call.arguments):
                # A string names a column that marks subtotals.
                yield from (each,) if each.string is None else (each, Expression([], ()))
        else:
            yield argument


def _listed(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    """Columns, pairs of a name and an expression, and tables that filter."""
    cells, filters, rest = [], [], _unrolled(arguments)
    for argument in rest:
        if argument.string is not None:
            made = next(rest, Expression([], ()))
            copy = dax.copied(made, scope)
            value = copy.value if copy else scalar(dax.value(made, scope))
            cells.append(Cell(argument.string, value, text=copy.text if copy else shown(made.code)))
        elif [each.field is not None for each in argument.operands if isinstance(each, Reference)] == [True]:
            cells += dax.rows(argument, scope).cells
        else:
            filters.append(dax.value(argument, scope))
    return Rows(cells=tuple(cells)).steered(filters)


def _selected(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    rows = dax.rows(arguments[0], scope)
    inner = Scope({**scope.variables, _GROUP: rows}, (rows, *scope.rows))
    return _listed(dax, arguments[1:], inner).steered([row_count(rows)])


def _added(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    rows = dax.rows(arguments[0], scope)
    return _beside([rows, _listed(dax, arguments[1:], scope.within(rows))])


def _beside(tables: list[Rows]) -> Rows:
    return Rows(
        tuple(dict.fromkeys(table for rows in tables for table in rows.tables)),
        tuple(dict.fromkeys(cell for rows in tables for cell in rows.cells)),
        frozenset().union(*(rows.chosen_by for rows in tables)),
    )


def _crossed(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    return _beside([dax.rows(each, scope) for each in arguments if each.operands])


def _joined(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    """The columns that both sides have are the keys."""
    left, right = dax.rows(arguments[0], scope), dax.rows(arguments[-1], scope)
    common = {fold(cell.name) for cell in left.cells} & {fold(cell.name) for cell in right.cells}
    keys = [cell.value for cell in (*left.cells, *right.cells) if fold(cell.name) in common]
    others = tuple(cell for cell in right.cells if fold(cell.name) not in common)
    return _beside([left, right._replace(cells=others)]).steered(keys)


def _generated(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    left = dax.rows(arguments[0], scope)
    return _beside([left, _crossed(dax, arguments[1:], scope.within(left))])


def _kept(at: int) -> Rule:
    """Some rows of the argument at this place. The others choose them."""

    def rule(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
        rows = _crossed(dax, arguments[at : at + 1], scope)
        return rows.steered(dax.values(arguments[:at] + arguments[at + 1 :], scope.within(rows)))

    return rule


def _compared(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    tables = [dax.rows(each, scope) for each in arguments]
    return tables[0].steered(cell.value for rows in tables for cell in dax.schema.cells(rows)).steered(tables)


def _united(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    """By position, under the first table's names."""
    tables = [dax.rows(each, scope) for each in arguments]
    cells = []
    for column in zip_longest(*map(dax.schema.cells, tables)):
        same: list[Cell] = list(filter(None, column))
        text = "\n".join(dict.fromkeys(cell.text for cell in same if cell.text))
        cells.append(same[0]._replace(value=merged(cell.value for cell in same), text=text))
    whole = () if dax.schema.columns else _beside(tables).tables
    return Rows(whole, tuple(cells), _beside(tables).chosen_by.union(*(rows.tables for rows in tables)))


def _treated_as(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    rows, columns = dax.rows(arguments[0], scope), _crossed(dax, arguments[1:], scope)
    pairs = zip(columns.cells, dax.schema.cells(rows), strict=False)
    cells = tuple(column._replace(value=given.value) for column, given in pairs)
    return Rows(cells=cells).steered([row_count(rows), columns])


def _constructed(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    rows = [call.arguments if (call := _called(each, "(")) else [each] for each in arguments]
    values = [[scalar(each) for each in dax.values(row, scope)] for row in rows]
    columns = [merged(each) for each in zip_longest(*values, fillvalue=Scalar())]
    if len(columns) == 1:
        return Rows(cells=(Cell("Value", columns[0], text="{…}"),))
    text = "{…}"
    if any(_called(each, "NAMEOF") for row in rows for each in row[1:2]):
        # A visual names a field parameter by its labels, and shows the fields.
        columns[0], text = merged(columns[:2]), "field parameter"
    return Rows(cells=tuple(Cell(f"Value{at}", each, text=text) for at, each in enumerate(columns, 1)))


def _series(function: str, column: str) -> Rule:
    def rule(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
        text = f"{function}({', '.join(shown(each.code) for each in arguments[:3])})"
        return Rows(cells=(Cell(column, merged(map(scalar, dax.values(arguments, scope))), text=text),))

    return rule


def _data(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    return Rows(cells=tuple(Cell(each.string, Scalar()) for each in arguments if each.string is not None))


def windowed(dax: Interpreter, arguments: Arguments, scope: Scope) -> tuple[Rows, list[Value]]:
    """The table of a window function, by default that of its ORDERBY, and all its arguments."""
    clauses = [call for each in arguments if (call := _called(each, "ORDERBY", "PARTITIONBY", "MATCHBY"))]
    values = dax.values([e for e in arguments if not any([call] == e.operands for call in clauses)], scope)
    given = next((each for each in values if isinstance(each, Rows)), None)
    keys = _crossed(dax, [each for call in clauses for each in call.arguments], scope.within(given or Rows()))
    return given or keys, [*(row_count(each) if isinstance(each, Rows) else each for each in values), keys]


def _window(dax: Interpreter, arguments: Arguments, scope: Scope) -> Rows:
    rows, values = windowed(dax, arguments, scope)
    return rows.steered(values)


_FIRST_FILTERED = (
    "FILTER ALLEXCEPT FIRSTNONBLANK LASTNONBLANK FIRSTDATE LASTDATE DATEADD DATESBETWEEN DATESINPERIOD "
    "DATESYTD DATESQTD DATESMTD DATESWTD PARALLELPERIOD SAMEPERIODLASTYEAR "
) + " ".join(
    move + unit
    for move in ("PREVIOUS", "NEXT", "STARTOF", "ENDOF")
    for unit in ("DAY", "WEEK", "MONTH", "QUARTER", "YEAR")
)
_SIDE_BY_SIDE = (
    "ALL ALLSELECTED ALLNOBLANKROW ALLCROSSFILTERED REMOVEFILTERS VALUES DISTINCT FILTERS CROSSJOIN "
    "RELATEDTABLE KEEPFILTERS NONVISUAL"
)
RULES: dict[str, Rule] = {
    **dict.fromkeys(_FIRST_FILTERED.split(), _kept(0)),
    **dict.fromkeys(_SIDE_BY_SIDE.split(), _crossed),
    **dict.fromkeys(("SELECTCOLUMNS", "SUMMARIZE", "GROUPBY"), _selected),
    **dict.fromkeys(("SUMMARIZECOLUMNS", "ROW"), _listed),
    **dict.fromkeys(("TOPN", "SAMPLE"), _kept(1)),
    **dict.fromkeys(("NATURALINNERJOIN", "NATURALLEFTOUTERJOIN"), _joined),
    **dict.fromkeys(("GENERATE", "GENERATEALL"), _generated),
    **dict.fromkeys(("EXCEPT", "INTERSECT"), _compared),
    **dict.fromkeys(("OFFSET", "INDEX", "WINDOW"), _window),
    "TOPNSKIP": _kept(2),
    "ADDCOLUMNS": _added,
    "UNION": _united,
    "TREATAS": _treated_as,
    "DATATABLE": _data,
    "{": _constructed,
    "CALENDAR": _series("CALENDAR", "Date"),
    "CALENDARAUTO": _series("CALENDARAUTO", "Date"),
    "GENERATESERIES": _series("GENERATESERIES", "Value"),
    "CURRENTGROUP": lambda dax, arguments, scope: scope.variables.get(_GROUP, Rows()),
}
