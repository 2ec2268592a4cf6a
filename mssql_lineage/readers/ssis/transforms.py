"""The components that work only on the rows that reach them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from xml.etree.ElementTree import Element

from mssql_lineage.readers.ssis import formulas
from mssql_lineage.readers.ssis.documents import is_true, properties
from mssql_lineage.readers.ssis.streams import Component, Stream, columns_of, lineage_id, name_of, wording
from mssql_lineage.readers.ssis.variables import CONSTANT
from mssql_lineage.tsql.state.values import NOTHING, Sources, Value, joined, mixed

Outputs = dict[Element, Stream]

#: On an output column, these name the column that it comes from. On an input column, the one that it fills.
_FROM = (
    "sourceinputcolumnlineageid",
    "copycolumnid",
    "inputcolumnlineageid",
    "sortcolumnid",
    "inputcolumnid",
)
_FROM_ALSO = ("aggregationcolumnid", "sourcecolumn")
_INTO = ("outputcolumnlineageid", "destinationcolumn")
_AGGREGATES = {"1": "COUNT", "3": "COUNT DISTINCT", "4": "SUM", "5": "AVG", "6": "MIN", "7": "MAX"}
_GROUP_BY, _COUNT_ALL, _PIVOT_KEY = "0", "2", "2"


def of_error(column: Element) -> Value:
    """ErrorCode or ErrorColumn, which SSIS fills."""
    return Value({CONSTANT: name_of(column)})


def passed_on(
    component: Component, stream: Stream | None = None, made: Callable[[Element], Value] = lambda _: NOTHING
) -> Outputs:
    """A synchronous output has the columns that arrive, and its own. Any other has only its own."""
    stream, outputs = stream or component.arriving, {}
    for output in component.outputs:
        error = is_true(output.get("isErrorOut"))
        own = {lineage_id(column): (of_error if error else made)(column) for column in columns_of(output)}
        before = (component.arriving if error else stream).columns if output.get("synchronousInputId") else {}
        outputs[output] = replace(stream, columns=before | own if own else before)
    return outputs


def in_place(component: Component, changed: Callable[[Element], Value | None]) -> dict[str, Value]:
    """The arriving columns, with those that the component writes over."""
    written = (column for column, _ in component.used() if column.get("usageType") == "readWrite")
    return component.arriving.columns | {
        lineage_id(c): new for c in written if (new := changed(c)) is not None
    }


def derived(component: Component) -> Outputs:
    def value(column: Element) -> Value:
        return component.formula(properties(column))

    return passed_on(component, replace(component.arriving, columns=in_place(component, value)), value)


def split(component: Component) -> Outputs:
    """A row takes the first output whose test it passes, so the earlier tests steer it too."""
    outputs, tests = passed_on(component), list[Sources]()

    def order(output: Element) -> tuple[int, str]:
        place = properties(output).get("evaluationorder", "").strip()
        return len(place) or 99, place

    for output in sorted(outputs, key=order):
        if (found := properties(output)).get("expression"):
            tests.append(component.formula(found).labelled(f"{component.name}: {wording(found)}"))
        outputs[output] = outputs[output].steered(*tests)
    return outputs


def _linked(column: Element, keys: tuple[str, ...]) -> list[str]:
    found = properties(column)
    return [key for name in keys for key in formulas.COLUMN.findall(found.get(name, ""))]


def _mapping(component: Component) -> Callable[[Element], Value]:
    """The value of each output column, by the links between it and the input columns."""
    used = list(component.used())
    values = component.arriving.columns | {column.get("refId", ""): value for column, value in used}
    filled: dict[str, list[Value]] = defaultdict(list)
    for column, value in used:
        for key in _linked(column, _INTO):
            filled[key].append(value)

    def made(column: Element) -> Value:
        keys = _linked(column, _FROM + _FROM_ALSO)
        if any(key not in values for key in keys):
            component.task.fault(f"its column {name_of(column)} comes from no component before it")
        return mixed([*filled.get(lineage_id(column), ()), *(values.get(key, NOTHING) for key in keys)])

    return made


def mapped(component: Component) -> Outputs:
    return passed_on(component, made=_mapping(component))


def converted(component: Component) -> Outputs:
    made = _mapping(component)

    def value(column: Element) -> Value:
        size = "".join(
            f", {column.get(each)}" for each in ("length", "precision", "scale") if column.get(each)
        )
        return made(column).through(f"(DT_{column.get('dataType', '').upper()}{size})")

    return passed_on(component, made=value)


def _keys(component: Component, chosen: Callable[[Element], bool], word: str) -> Sources:
    keys = ((name_of(column), value) for column, value in component.used() if chosen(column))
    return joined(value.labelled(f"{component.name}: {word} {name}") for name, value in keys)


def _rank(text: str | None) -> int:
    digits = (text or "").strip().lstrip("-")
    return int(digits[:9]) if digits.isdecimal() else 0


def sort(component: Component) -> Outputs:
    """Its keys choose rows only where it removes duplicates."""
    chooses = is_true(component.settings.get("eliminateduplicates"))
    keys = _keys(
        component, lambda c: chooses and _rank(properties(c).get("newsortkeyposition")) > 0, "distinct"
    )
    return passed_on(component, component.arriving.steered(keys), _mapping(component))


def merge_join(component: Component) -> Outputs:
    count = _rank(component.settings.get("numkeycolumns", "1"))
    keys = _keys(component, lambda column: 0 < _rank(column.get("cachedSortKeyPosition")) <= count, "join on")
    return passed_on(component, component.arriving.steered(keys), _mapping(component))


def aggregate(component: Component) -> Outputs:
    made, tables = _mapping(component), component.arriving.tables

    def value(column: Element) -> Value:
        kind = properties(column).get("aggregationtype", "").strip()
        if kind == _COUNT_ALL:
            return Value(steering=dict.fromkeys(sorted(tables), "COUNT(*)"))
        source = "".join(_linked(column, _FROM_ALSO)).rpartition(".Columns[")[2][:-1]
        return made(column).through(f"{_AGGREGATES[kind]}({source})") if kind in _AGGREGATES else made(column)

    outputs = passed_on(component, made=value)
    for output, stream in outputs.items():
        groups = (
            c for c in columns_of(output) if properties(c).get("aggregationtype", "").strip() == _GROUP_BY
        )
        outputs[output] = stream.steered(
            *(made(c).labelled(f"{component.name}: group by {name_of(c)}") for c in groups)
        )
    return outputs


def pivot(component: Component) -> Outputs:
    made = _mapping(component)
    key = mixed(v for c, v in component.used() if properties(c).get("pivotusage", "").strip() == _PIVOT_KEY)

    def value(column: Element) -> Value:
        return (
            mixed([made(column), key.as_steering()])
            if properties(column).get("pivotkeyvalue")
            else made(column)
        )

    return passed_on(component, made=value)


def audit(component: Component) -> Outputs:
    return passed_on(component, made=lambda _: Value({CONSTANT: component.name}))


def row_count(component: Component) -> Outputs:
    stream, variable = (
        component.arriving,
        component.task.variables.find(component.settings.get("variablename", "")),
    )
    variable.fill(Value(steering=dict.fromkeys(sorted(stream.tables), component.name), rows=stream.rows))
    return passed_on(component)


def record_set(component: Component) -> Outputs:
    variable = component.task.variables.find(component.settings.get("variablename", ""))
    variable.rows = replace(
        component.arriving.relation, columns=[(name_of(c), v) for c, v in component.used()]
    )
    return passed_on(component)


def unknown(component: Component) -> Outputs:
    """Any column that it reads may steer those that it makes or changes, and which rows it lets through."""
    read = Value(steering=mixed(value for _, value in component.used()).labelled(component.name))
    read = read._replace(steering={name: how for name, how in read.steering.items() if name != CONSTANT})
    outputs = passed_on(
        component, replace(component.arriving, columns=in_place(component, lambda _: read)), lambda _: read
    )
    for output, stream in outputs.items():
        if output.get("exclusionGroup", "0") != "0" or not output.get("synchronousInputId"):
            outputs[output] = stream.steered(read.steering)
    return outputs
