"""The functions on texts, lists and records."""

from collections.abc import Callable

from mssql_lineage.readers.bi.power_query.abstract import (
    UNKNOWN,
    Abstract,
    Each,
    Function,
    Items,
    Row,
    Scalar,
    lineage_of,
)
from mssql_lineage.readers.bi.power_query.calls import Call, Library, applied, each_of, items_in
from mssql_lineage.readers.bi.power_query.tables import any_of, item_of
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.syntax.words import HOLE

#: The longest text that is worked out. A longer one is not known.
MAX_TEXT = 1_000_000


def text_value(text: str, value: Value) -> Scalar:
    return Scalar(value, text if len(text) <= MAX_TEXT else ...)


def computed(call: Call) -> Abstract:
    """The result may come from each argument. A function among them is given the rest."""
    values = [each for each in call.arguments if not isinstance(each, Function)]
    functions = [each for each in call.arguments if isinstance(each, Function)]
    results = [applied(function, *map(item_of, values)) for function in functions]
    return Scalar(lineage_of([*values, *results]))


def _of_texts(count: int, work: Callable[..., str | bool]) -> Callable[[Call], Abstract]:
    def function(call: Call) -> Abstract:
        texts = [each.text for each in call.arguments]
        if len(texts) != count or HOLE in "".join(texts[1:]):
            return computed(call)
        if work is str.replace and texts[0].count(texts[1]) * len(texts[2]) > MAX_TEXT:
            return computed(call)
        result, value = work(*texts), lineage_of(call.arguments)
        if isinstance(result, str):
            return text_value(result, value)
        return Scalar(value, ... if HOLE in texts[0] else result)

    return function


def _combine_texts(call: Call) -> Abstract:
    if not isinstance(call[0], Items):
        return computed(call)
    joint = call[1].text if call.has(1) else ""
    return text_value(joint.join(each.text for each in items_in(call[0])), lineage_of(call.arguments))


def _split_text(call: Call) -> Abstract:
    if HOLE in call[0].text + call[1].text or not call[1].text:
        return Each(computed(call))
    return Items([Scalar(constant=part) for part in call[0].text.split(call[1].text)])


def _transform(call: Call) -> Abstract:
    if isinstance(source := call[0], Items):
        return Items([applied(call[1], item) for item in source.items])
    return Each(applied(call[1], item_of(source)))


def _select(call: Call) -> Abstract:
    source = call[0]
    if isinstance(source, Items):
        tests = [applied(call[1], item) for item in source.items]
        if all(isinstance(test, Scalar) and test.is_known for test in tests):
            kept = zip(source.items, tests, strict=True)
            return Items([item for item, test in kept if isinstance(test, Scalar) and test.constant])
    return _some(call)


def _some(call: Call) -> Abstract:
    item = item_of(call[0])
    tests = [applied(each, item) if isinstance(each, Function) else each for each in call.arguments[1:]]
    return Each(item, lineage_of(tests).labelled(""))


def _accumulate(call: Call) -> Abstract:
    if isinstance(source := call[0], Items):
        state = call[1]
        for item in source.items:
            state = applied(call[2], state, item)
        return state
    return any_of([call[1], applied(call[2], call[1], item_of(source))])


def _generate(call: Call) -> Abstract:
    first = applied(call[0])
    state = any_of([first, applied(call[2], first)])
    return Each(applied(call[3], state) if call.has(3) else state)


def _zip(call: Call) -> Abstract:
    lists = items_in(call[0])
    if all(isinstance(each, Items) for each in lists):
        return Items([Items(row) for row in zip(*map(items_in, lists), strict=False)])
    return Each(Items([item_of(each) for each in lists]))


def _concatenate(call: Call) -> Abstract:
    if isinstance(lists := call[0], Items) and all(isinstance(each, Items) for each in lists.items):
        return Items([item for each in lists.items for item in items_in(each)])
    return Each(item_of(item_of(lists)))


def _maker(call: Call) -> Abstract:
    """Splitters, combiners and comparers are functions that a function makes."""
    return Function(lambda arguments: Scalar(lineage_of([*arguments, *call.arguments])), call.name)


def function_for(name: str) -> Callable[[Call], Abstract] | None:
    """That of a whole family of the library."""
    family = name.partition(".")[0]
    if family in ("Splitter", "Combiner"):
        return _maker
    return computed if family in _FAMILIES else None


_FAMILIES = frozenset(
    "Text Number Date DateTime DateTimeZone Time Duration Logical List Record Value Type Binary BinaryFormat "
    "Character Byte Currency Decimal Double Single Int8 Int16 Int32 Int64 Percentage Guid Uri Lines Comparer "
    "Replacer Error Function Diagnostics Culture Geography Geometry GeographyPoint GeometryPoint "
    "#date #datetime #datetimezone #time #duration #binary".split()
)

FUNCTIONS: Library = {
    "Text.Combine": _combine_texts,
    "Text.Split": _split_text,
    "Text.Replace": _of_texts(3, str.replace),
    "Text.Upper": _of_texts(1, str.upper),
    "Text.Lower": _of_texts(1, str.lower),
    "Text.Proper": _of_texts(1, str.title),
    "Text.Trim": _of_texts(1, str.strip),
    "Text.Contains": _of_texts(2, str.__contains__),
    "Text.StartsWith": _of_texts(2, str.startswith),
    "Text.EndsWith": _of_texts(2, str.endswith),
    "List.Transform": _transform,
    "List.Select": _select,
    "List.Accumulate": _accumulate,
    "List.Generate": _generate,
    "List.Zip": _zip,
    "Record.Combine": lambda call: Row(call.table),
    "Function.Invoke": lambda call: applied(call[0], *items_in(call[1])),
    "Function.InvokeAfter": lambda call: applied(call[0]),
    **each_of(
        "", "Value.Type Table.HasColumns Table.ColumnCount Record.HasFields Table.Schema", lambda _: UNKNOWN
    ),
    **each_of("", "Json.FromValue Table.Contains Table.MatchesAnyRows Table.MatchesAllRows", computed),
    **each_of("List.", "Combine Union", _concatenate),
    **each_of("List.", "First Last Single SingleOrDefault", lambda call: any_of([item_of(call[0]), call[1]])),
    **each_of(
        "List.",
        "Distinct Sort Reverse FirstN LastN Skip Range RemoveNulls RemoveItems Difference "
        "RemoveFirstN RemoveLastN RemoveMatchingItems",
        _some,
    ),
    **each_of("", "Text.From Number.ToText Text.Clean Uri.EscapeDataString", _of_texts(1, str)),
    **each_of(
        "",
        "List.Buffer Binary.Buffer Binary.Decompress Text.FromBinary Text.ToBinary Lines.FromBinary "
        "Value.ReplaceType Value.ReplaceMetadata Value.RemoveMetadata",
        lambda call: call[0],
    ),
}
