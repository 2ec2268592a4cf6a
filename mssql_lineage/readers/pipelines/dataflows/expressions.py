"""Evaluates an expression to the columns behind it, and to its constant if it has one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines.dataflows import constants, schema_functions
from mssql_lineage.readers.pipelines.dataflows.scope import Scope
from mssql_lineage.readers.pipelines.dataflows.streams import Cell, Column, combined, either_cell, struct_of
from mssql_lineage.readers.pipelines.dataflows.syntax import Node, expression_of
from mssql_lineage.tsql.state.values import Value, mixed

_WORDS = {"true": Cell(constant=True), "false": Cell(constant=False), "null": Cell(type="null")}
_TYPES = {
    **{
        f"to{each.title()}": each
        for each in "string integer short long float double decimal boolean date timestamp binary".split()
    },
    **dict.fromkeys("concat concatWS upper lower trim ltrim rtrim replace substring md5".split(), "string"),
    "null": "null",
}
#: These give their first argument, or some of its items, so a struct keeps its fields.
_KEEP_FIELDS = frozenset("first last collect collectUnique lag lead slice distinct at".split())
#: The first argument chooses the rows that are aggregated.
_CONDITIONAL = frozenset(
    "avgIf countIf countAllIf maxIf meanIf minIf sumIf sumDistinctIf kurtosisIf skewnessIf stddevIf "
    "stddevPopulationIf stddevSampleIf varianceIf variancePopulationIf varianceSampleIf "
    "covariancePopulationIf covarianceSampleIf".split()
)
#: The later arguments are about `#item`, an item of the first.
_OVER_ITEMS = frozenset("map mapIf mapIndex filter find contains reduce sort mapAssociation".split())


def evaluate(node: Node, scope: Scope) -> Cell:
    if special := _SPECIAL.get(node.kind):
        return special(node, scope)
    cells = [evaluate(each, scope) for each in node.arguments]
    return combined(cells)._replace(constant=_constant(node, [cell.constant for cell in cells]))


def _constant(node: Node, values: list[object]) -> object:
    match node.kind:
        case "text":
            return node.text
        case "number":
            digits = node.text.rstrip("lL")
            return int(digits) if digits.isdecimal() and len(digits) < 20 else None
        case "template":
            return constants.applied("concat", values)
        case "prefix":
            return constants.applied(node.text, values)
        case "array":
            return values
        case "operators" if node.text == "->":
            return {constants.as_text(values[0]): values[1]}
        case "operators":
            result = values[0]
            for sign, value in zip(node.text.split(), values[1:], strict=True):
                result = constants.applied(sign, [result, value])
            return result
    return None


def _column(node: Node, scope: Scope) -> Cell:
    if node.arguments:
        return scope.column(node.text, node.arguments[0].text)
    if node.tokens[0].kind == "word" and (cell := scope.bound.get(node.text) or _WORDS.get(node.text)):
        return cell
    return scope.column(node.text)


def _parameter(node: Node, scope: Scope) -> Cell:
    """A parameter may be given as an expression, which is then about the columns where it is used."""
    if cell := scope.bound.get(f"${node.text}"):
        return cell
    given = scope.environment.parameters.get(node.text, Cell())
    if isinstance(given, Cell):
        return given
    return evaluate(given, replace(scope, bound={**scope.bound, f"${node.text}": Cell()}))


def _local(node: Node, scope: Scope) -> Cell:
    if (cell := scope.bound.get(f":{node.text}")) is None:
        scope.fault(f"its local {node.text} is not defined")
    return cell or Cell()


def _member(node: Node, scope: Scope) -> Cell:
    """A field that the struct does not list comes from all of it."""
    whole = evaluate(node.arguments[0], scope)
    found = next((each.cell for each in whole.fields if fold(each.name) == fold(node.text)), None)
    return found or combined([whole])


def _index(node: Node, scope: Scope) -> Cell:
    whole, *keys = (evaluate(each, scope) for each in node.arguments)
    items, at = whole.constant, keys[0].constant if keys else None
    item = items[at - 1] if isinstance(items, list) and isinstance(at, int) and 0 < at <= len(items) else None
    return steered(whole, keys)._replace(constant=item, type=None)


def steered(cell: Cell, by: Sequence[Cell]) -> Cell:
    steering = combined(by).lineage.as_steering()
    return cell.changed(lambda value: mixed([value, steering])) if steering.has_sources else cell


def _struct(node: Node, scope: Scope) -> Cell:
    fields = []
    for each in node.arguments:
        if each.is_call("each"):
            fields += by_pattern(each, scope, candidates(each, scope))
        else:
            name = each.arguments[0] if each.kind == "assignment" else each
            fields.append(Column(name.text, evaluate(each.arguments[1] if name is not each else each, scope)))
    return struct_of(fields)


def _cached(node: Node, scope: Scope) -> Cell:
    """`sink#lookup(keys)` is the row with those keys; `sink#output()` and `sink#outputs()` are any."""
    given = [evaluate(each, scope) for each in node.arguments[0].arguments]
    if (cache := scope.environment.caches.get(fold(node.text))) is None:
        scope.fault(f"there is no cache sink {node.text}")
        return combined(given)
    stream, keys = cache
    inner = replace(scope, stream=stream, use="filter")
    matched = [inner.column(key) for key in keys] if given else []
    row = struct_of(stream.columns)._replace(lineage=stream.everything)
    return steered(row, [*given, *matched, Cell(Value(steering=stream.rows))])


def _choice(node: Node, scope: Scope) -> Cell:
    """`iif` and `case` have a test before each result but the last. A test that is known drops an arm."""
    arguments, tests, results = node.arguments, list[Cell](), []
    for test, result in zip(arguments[::2], arguments[1::2], strict=False):
        cell = evaluate(test, scope)
        if cell.constant is True and not tests:
            return evaluate(result, scope)
        if cell.constant is not False:
            tests.append(cell)
            results.append(evaluate(result, scope))
    if len(arguments) % 2:
        results.append(evaluate(arguments[-1], scope))
    return results[0] if results and not tests else steered(either_cell(results), tests)


def _over_items(node: Node, scope: Scope) -> Cell:
    items = evaluate(node.arguments[0], scope)
    item = items._replace(constant=None, type=None)
    inner = replace(scope, bound={**scope.bound, **dict.fromkeys(("#item", "#item1", "#item2"), item)})
    others = [evaluate(each, inner) for each in node.arguments[1:]]
    if node.text in ("filter", "find", "sort"):
        return steered(item, others)
    fields = others[-1].fields if others else ()
    return combined([items, *others])._replace(fields=fields)


def _call(node: Node, scope: Scope) -> Cell:
    name = node.text
    if name in ("iif", "case"):
        return _choice(node, scope)
    if name in _OVER_ITEMS and node.arguments:
        return _over_items(node, scope)
    cells = [evaluate(each, scope) for each in node.arguments]
    if name in schema_functions.FUNCTIONS:
        return schema_functions.FUNCTIONS[name](scope, cells)
    if name in ("expr", "byPath") and cells:
        return _of_text(cells[0], scope, name)
    if (body := scope.environment.functions.get(name)) is not None:
        return evaluate(body, replace(scope, bound={f"i{at}": cell for at, cell in enumerate(cells, 1)}))
    if name in ("count", "countAll", "sum") and not combined(cells).lineage.has_sources:
        # `sum(1)` counts rows too.
        return Cell(Value(steering=dict.fromkeys(sorted(scope.stream.tables), "")))
    if name in _CONDITIONAL:
        return steered(combined(cells[1:]), cells[:1])
    if name in _KEEP_FIELDS and cells and cells[0].fields:
        return cells[0]
    constant = constants.applied(name, [cell.constant for cell in cells])
    kind = cells[0].type if name in ("first", "last", "min", "max") and cells else _TYPES.get(name)
    return combined(cells)._replace(constant=constant, type=kind)


def _of_text(text: Cell, scope: Scope, function: str) -> Cell:
    if not (isinstance(text.constant, str) and constants.is_known(text.constant)):
        return schema_functions.any_column(scope, function, [text])
    return evaluate(expression_of(text.constant), scope)


_SPECIAL: dict[str, Callable[[Node, Scope], Cell]] = {
    "column": _column,
    "parameter": _parameter,
    "variable": lambda node, scope: scope.bound.get(f"#{node.text}", Cell()),
    "local": _local,
    "member": _member,
    "index": _index,
    "struct": _struct,
    "cached": _cached,
    "call": _call,
    "shaped": lambda node, scope: shaped(evaluate(node.arguments[0], scope), node.arguments[1]),
}


def shaped(cell: Cell, declared: Node) -> Cell:
    """A value that is parsed into this type. Each field comes from all of it."""
    plain = combined([cell])
    fields = [Column(each.text, shaped(plain, each.arguments[0])) for each in declared.arguments]
    return plain._replace(fields=fields, type=declared.text)


def labelled(node: Node, scope: Scope, column: str = "", *, is_this: bool = False) -> Cell:
    """The value, with the expression's text on its sources unless it only names a column."""
    cell = evaluate(node, scope)
    if node.kind == "column" or is_this or (node.is_call("byName", "byPosition") and cell.lineage.base):
        return cell
    if node.kind == "member" and cell.lineage.base:
        return cell
    text = node.shown(column)
    return cell.changed(lambda value: value.through(text))


def candidates(pattern: Node, scope: Scope) -> Sequence[Column]:
    """The columns that `each(...)` tries: the stream's, or the fields of the struct that it names."""
    if (struct := struct_named(pattern)) is None:
        return scope.stream.columns
    whole = evaluate(struct, scope)
    if not whole.fields and whole.lineage.has_sources:
        scope.fault(f"the fields of {struct.shown()} are not known")
        return [Column(struct.text, whole).as_uncertain()]
    return whole.fields


def struct_named(pattern: Node) -> Node | None:
    return next((each for each in pattern.arguments if each.kind in ("column", "member")), None)


def rules_of(pattern: Node) -> list[Node]:
    return [each for each in pattern.arguments if each.kind == "assignment"]


def is_this(node: Node) -> bool:
    return node.kind == "parameter" and node.text in ("$", "0")


def about(column: Column, position: int | None, scope: Scope) -> Scope:
    """For a pattern's test and names, where `$$` is the column's name."""
    facts = {"name": column.name, "$$": column.name, "$0": column.name, "type": column.cell.type}
    known = {**facts, "origin": column.origin or None, "stream": column.origin or None, "position": position}
    return replace(
        scope, bound={**scope.bound, **{word: Cell(constant=each) for word, each in known.items()}}
    )


def matches(pattern: Node, scope: Scope) -> bool | None:
    """Whether the column that the scope is `about` passes. None if that is known only at run time."""
    results = []
    for test in pattern.arguments:
        if test.is_call("match", "patternMatch", "deepMatch") and test.arguments:
            result = evaluate(test.arguments[0], scope).constant
            if test.text == "patternMatch":
                result = constants.applied("regexMatch", [scope.bound["name"].constant, result])
            results.append(result)
    passes = constants.applied("and", results)
    return passes if isinstance(passes, bool) else None


def by_pattern(
    pattern: Node, scope: Scope, columns: Sequence[Column], *, placed: bool = True
) -> list[Column]:
    """What `each(match(test), name = value)` makes. With no rule, it gives the columns as they are."""
    made = []
    for position, column in enumerate(columns, 1):
        named = about(column, position if placed else None, scope)
        if (passes := matches(pattern, named)) is False:
            continue
        this = dict.fromkeys(("$$", "$0"), scope.used(column))
        valued = replace(named, bound={**named.bound, **this})
        if scope.stream.named("name") or scope.stream.named("type"):
            # In a value these words are the stream's own columns, if it has them.
            valued = replace(scope, bound={**scope.bound, **this})
        found = [] if rules_of(pattern) else [column._replace(origin=scope.name)]
        for left, right in (rule.arguments for rule in rules_of(pattern)):
            name = constants.as_text(evaluate(left, named).constant)
            found.append(Column(name, labelled(right, valued, name, is_this=is_this(right)), scope.name))
        made += found if passes else [each.as_uncertain() for each in found]
    return made
