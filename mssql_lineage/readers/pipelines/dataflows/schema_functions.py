"""The functions that find columns by a name or a position, or tell of them or of the row."""

from collections.abc import Callable, Sequence

from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines.dataflows.constants import is_known
from mssql_lineage.readers.pipelines.dataflows.scope import Scope
from mssql_lineage.readers.pipelines.dataflows.streams import Cell, Stream, combined
from mssql_lineage.tsql.state.values import Value, mixed


def any_column(scope: Scope, function: str, given: Sequence[Cell]) -> Cell:
    scope.fault(f"which column {function}() takes is known only at run time")
    return Cell(mixed([scope.stream.whole_tables, combined(given).lineage.as_steering()]))


def _text(given: Sequence[Cell], at: int) -> str:
    found = given[at].constant if at < len(given) else None
    return found if isinstance(found, str) and is_known(found) else ""


def _bare(name: str) -> str:
    return name[1:-1] if name.startswith("{") and name.endswith("}") else name


def _stream(scope: Scope, name: str) -> Stream:
    return scope.environment.streams.get(fold(name), scope.stream)


def _by_name(scope: Scope, given: Sequence[Cell]) -> Cell:
    """A name that no column has gives NULL."""
    if not (name := _text(given, 0)):
        return any_column(scope, "byName", given)
    return scope.find(_bare(name), _text(given, 1)) or Cell()


def _by_names(scope: Scope, given: Sequence[Cell]) -> Cell:
    names = given[0].constant if given else None
    if not (isinstance(names, list) and is_known(names)):
        return any_column(scope, "byNames", given)
    return combined(scope.find(_bare(str(name)), _text(given, 1)) or Cell() for name in names)


def _by_position(scope: Scope, given: Sequence[Cell]) -> Cell:
    at, columns = given[0].constant if given else None, scope.stream.columns
    if isinstance(at, int) and 0 < at <= len(columns) and not scope.stream.is_open:
        return scope.used(columns[at - 1])
    return any_column(scope, "byPosition", given)


def _columns(scope: Scope, given: Sequence[Cell]) -> Cell:
    stream = _stream(scope, _text(given, 0))
    if stream.is_open:
        scope.fault("columns() takes columns that no projection or definition lists")
    return combined([*map(scope.used, stream.columns), Cell(stream.drift.lineage)])


def _column_names(scope: Scope, given: Sequence[Cell]) -> Cell:
    stream = _stream(scope, _text(given, 0))
    is_listed = len(given) < 2 and not stream.is_open
    return Cell(constant=[each.name for each in stream.columns] if is_listed else None)


FUNCTIONS: dict[str, Callable[[Scope, Sequence[Cell]], Cell]] = {
    "byName": _by_name,
    "byNames": _by_names,
    "byOrigin": _by_name,
    "byOrigins": _by_names,
    "byPosition": _by_position,
    "columns": _columns,
    "columnNames": _column_names,
    "isMatch": lambda scope, _: Cell(Value(steering=scope.stream.matched)),
    **dict.fromkeys(
        ("isError", "hasError", "assertErrorMessages"),
        lambda scope, _: Cell(Value(steering=scope.stream.asserted)),
    ),
}
