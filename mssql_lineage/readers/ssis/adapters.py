"""The components that read or write outside the data flow: sources, destinations, lookups and commands."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from mssql_lineage.model.catalog import Use
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.outer_step import client_rows
from mssql_lineage.readers.ssis.documents import is_true, properties
from mssql_lineage.readers.ssis.streams import Component, Stream, columns_of, externals, lineage_id, name_of
from mssql_lineage.readers.ssis.tasks import marker
from mssql_lineage.readers.ssis.transforms import Outputs, in_place, of_error, passed_on
from mssql_lineage.readers.ssis.variables import CONSTANT
from mssql_lineage.tsql.state.scope import column_of
from mssql_lineage.tsql.state.values import NOTHING, OPAQUE, Relation, Sources, Value, mixed
from mssql_lineage.tsql.statements import insert_checks, targets
from mssql_lineage.tsql.syntax.words import Unreadable

#: The property that names the rows, for each AccessMode. The others keep stale values.
_OLE_DB = {"0": "openrowset", "1": "openrowsetvariable", "2": "sqlcommand", "3": "sqlcommandvariable"}
_MODES = {
    "source": _OLE_DB,
    "destination": _OLE_DB | {"3": "openrowset", "4": "openrowsetvariable"},
    "tableorviewname": {"0": "tableorviewname", "2": "sqlcommand"},
    "tablename": {"0": "tablename", "1": "sqlcommand"},
    "bulkinserttablename": {"0": "bulkinserttablename"},
}
#: The table that stands for what no column gives, in the database that it is written to.
CONSTANTS = "(constants and parameters)"
#: What an error output adds.
_OF_ERRORS = ("1", "2")


def _query(component: Component, sql: str, given: dict[str, Value]) -> Relation:
    task = component.task
    results, _ = task.sql(component.connection, sql, given)
    return client_rows(results, task.step, task.fault)


def _rows(component: Component, role: str) -> Relation:
    task, settings = component.task, component.settings
    use: Use = "read" if role == "source" else "write"
    if component.connection.kind == "file":
        return task.table(component.connection, "", use)
    modes = _MODES[next((key for key in _MODES if key in settings), role)]
    key = modes.get(settings.get("accessmode", "0").strip())
    if key is None:
        raise Unreadable(f"its access mode {settings['accessmode']} is not known")
    is_sql = key.startswith("sql")
    text = component.setting(key, is_sql=is_sql)
    if key.endswith("variable"):
        text = task.of_variable(text, is_sql=is_sql)
    if not is_sql:
        return task.table(component.connection, text, use)
    mapped = [each.rpartition(",") for each in settings.get("parametermapping", "").split(";") if each]
    return _query(
        component, text, {marker(at): task.variables.value(each[2]) for at, each in enumerate(mapped)}
    )


def _note_column(component: Component, rows: Relation, name: str, value: Value, use: Use) -> None:
    """A component names the columns of a table, and those that a query copies under the same name."""
    if value.base and fold(value.base.column) == fold(name):
        component.task.note(value.base, use)
    elif rows.base and not rows.derived and name:
        component.task.note(rows.base.with_column(name), use)


def _column(component: Component, rows: Relation, name: str, position: int = -1) -> Value:
    """A query's column that has no name gets one made up, so it is found by its position."""
    step = component.task.step
    if fold(name) not in rows.positions and 0 <= position < len(rows.columns):
        own = rows.columns[position][0]
        if not own or rows.positions[fold(own)] != position:
            name, rows = "", Relation([("", rows.at(position))])
    value = column_of(step, rows, name)
    _note_column(component, rows, name, value, "read")
    if value.direct or value.steering or step.outcome.faults or rows.unknown_from is not None:
        return value._replace(base=None)
    return Value({CONSTANT: ""}, rows=value.rows)


def source(component: Component) -> Outputs:
    rows, by_name, outputs = _rows(component, "source"), dict[str, Value](), {}
    component.task.counts(found=bool(rows.columns or rows.tables))
    for output in sorted(component.outputs, key=lambda each: is_true(each.get("isErrorOut"))):
        names, columns = externals(output), {}
        positions = {key: at for at, key in enumerate(names)}
        for column in columns_of(output):
            if (key := column.get("externalMetadataColumnId", "")) in names:
                by_name[name_of(column)] = _column(component, rows, names[key], positions[key])
            # An error output repeats the columns, or has a file's whole row in one.
            added = column.get("specialFlags") in _OF_ERRORS
            whole = of_error(column) if added else Value(dict.fromkeys(rows.tables, ""))
            columns[lineage_id(column)] = by_name.get(name_of(column), whole)
        outputs[output] = Stream(columns, rows.rows, rows.tables)
    return outputs


def _mapped(component: Component) -> list[tuple[str, Value]]:
    """Each outside column that an input column fills."""
    names = component.outside
    pairs = ((column.get("externalMetadataColumnId", ""), value) for column, value in component.used())
    return [(names[key], value) for key, value in pairs if key in names]


def _show_constant(component: Component, value: Value, target: Name) -> None:
    """So that a column filled by no other can be told from one whose source was not found."""
    given = {**value.steering, **value.direct}
    if list(given) == [CONSTANT] and target.system:
        constants = Name(target.system, target.database, "", CONSTANTS)
        component.task.step.emit({constants: given[CONSTANT]}, target, "indirect")


def destination(component: Component) -> Outputs:
    target, step = _rows(component, "destination"), component.task.step_on(component.connection)
    assignments = [(targets.base_column(step, target, name), value) for name, value in _mapped(component)]
    for (name, _), (column, _) in zip(_mapped(component), assignments, strict=True):
        _note_column(component, target, name, Value(base=column), "write")
    if not assignments:
        component.task.fault("it maps no column")
    else:
        insert_checks.check_required(step, target, [name for name, _ in _mapped(component)])
    targets.write(step, target, assignments, component.arriving.relation)
    for home, value in assignments:
        if home and home.column:
            _show_constant(component, value, home)
    return passed_on(component)


def command(component: Component) -> Outputs:
    """Its outside columns are the statement's `?`: Param_0 and so on, or a procedure's parameters in turn."""
    stream, task, listed = component.arriving, component.task, component.outside.values()
    sql = component.setting("sqlcommand", is_sql=True)
    returns = sql.replace(" ", "").lower().startswith(("exec?=", "execute?=", "{?="))
    order = {name: at for at, name in enumerate(n for n in listed if returns or n != "@RETURN_VALUE")}
    mapped = _mapped(component)
    steering = stream.relation.all_rows(value for _, value in mapped)
    given = {
        f"@{name}" if name.startswith("Param_") else marker(order.get(name, -1)): value.with_rows(steering)
        for name, value in mapped
    }
    task.sql(component.connection, sql, given, has_results=False)
    task.counts(found=bool(given))
    return passed_on(component)


def _reference(component: Component) -> Relation:
    if component.connection.kind != "cache":
        return _query(component, component.setting("sqlcommand", is_sql=True), {})
    if (cached := component.task.shared.caches.get(component.connection.name)) is None:
        component.task.fault(f"the cache {component.connection.name} is not filled in this package")
    return cached or OPAQUE


def _matching(component: Component, rows: Relation, keys: list[tuple[Element, str]]) -> Sources:
    found: dict[Name, str] = {}
    for column, other in keys:
        both = mixed(
            [component.arriving.columns.get(lineage_id(column), NOTHING), _column(component, rows, other)]
        )
        found |= both.labelled(f"{component.name}: {name_of(column)} = {other}")
    return found


def lookup(component: Component) -> Outputs:
    rows = _reference(component)
    component.task.counts(found=True)

    def copied(column: Element) -> Value | None:
        name = properties(column).get("copyfromreferencecolumn")
        return _column(component, rows, name) if name else None

    keys = [(c, name) for c, _ in component.used() if (name := properties(c).get("jointoreferencecolumn"))]
    stream = component.arriving.steered(_matching(component, rows, keys), rows.rows, tables=rows.tables)
    outputs = passed_on(component, stream)
    # Only the rows that match have the reference's values.
    match = next(output for output in component.outputs if not is_true(output.get("isErrorOut")))
    added = {lineage_id(column): copied(column) or NOTHING for column in columns_of(match)}
    return outputs | {match: replace(stream, columns=in_place(component, copied) | added)}


def changing_dimension(component: Component) -> Outputs:
    """It only sorts rows by comparing them with the dimension. The components after it write."""
    rows = _query(component, component.setting("sqlcommand", is_sql=True), {})
    names = component.outside
    keys = [
        (c, name) for c, _ in component.used() if (name := names.get(c.get("externalMetadataColumnId", "")))
    ]
    return passed_on(component, component.arriving.steered(_matching(component, rows, keys), rows.rows))


def cache(component: Component) -> Outputs:
    named = [(properties(c).get("cachecolumnname") or name_of(c), value) for c, value in component.used()]
    component.task.shared.caches[component.connection.name] = replace(
        component.arriving.relation, columns=named
    )
    return passed_on(component)
