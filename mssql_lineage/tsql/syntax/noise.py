"""The parts of a query that have no bearing on lineage, and are left out before it is parsed."""

from collections.abc import Callable

from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import NUMBER

#: Takes the noise that starts here, and says whether there was any. It is told which function it is in.
Skipper = Callable[[Span, str], bool]

_HINTS = frozenset(
    """HOLDLOCK INDEX NOEXPAND NOLOCK NOWAIT PAGLOCK READCOMMITTED READPAST READUNCOMMITTED REPEATABLEREAD
    ROWLOCK SERIALIZABLE SNAPSHOT TABLOCK TABLOCKX UPDLOCK XLOCK""".split()
)


def skip_top(span: Span) -> bool:
    if found := span.take("TOP"):
        span.skip()
        span.take("PERCENT")
        span.take("WITH", "TIES")
    return found


def skip_hints(span: Span, _: str = "") -> bool:
    """Also the WITH of OPENJSON and OPENXML, which is read from the text."""
    if (span.peek(), span.peek(1)) == ("WITH", "("):
        span.at += 1
    elif not (span.peek() == "(" and span.peek(1) in _HINTS and span.peek(2) in (")", ",", "=", "(")):
        return False
    span.skip()
    return True


def _with(span: Span, function: str) -> bool:
    phrases = (("ROLLUP",), ("CUBE",), ("CHECK", "OPTION"), ("ARRAY", "WRAPPER"))
    return skip_hints(span) or any(span.take("WITH", *phrase) for phrase in phrases)


def _with_bracket(span: Span, function: str) -> bool:
    span.at += span.peek(1) == "SYSTEM"
    if found := span.peek(1) == "(":
        span.at += 1
        span.skip()
    return found


def _system_time(span: Span, function: str) -> bool:
    if span.take("FOR", "PATH"):
        return True
    if not span.take("FOR", "SYSTEM_TIME"):
        return False
    for _ in range({"ALL": 1, "AS": 3, "CONTAINED": 3}.get(span.peek(), 4)):
        span.skip()
    return True


def _rest_of(*functions: str, following: tuple[str, ...] = ()) -> Skipper:
    """All up to the closing bracket, inside one of these functions."""

    def skip(span: Span, function: str) -> bool:
        return (
            function in functions
            and (not following or span.peek(1) in following)
            and bool(span.until((")",)))
        )

    return skip


def _word(before: tuple[str, ...] = (), after: tuple[str, ...] = (), count: int = 1) -> Skipper:
    """A number of words, where the first stands between the given ones."""

    def skip(span: Span, function: str) -> bool:
        found = (not before or span.peek(-1) in before) and (not after or span.peek(1) in after)
        if found:
            span.at += count
        return found

    return skip


def _filegroup(span: Span, function: str) -> bool:
    if found := span.peek(-2) == "INTO":
        span.at += 2
    return found


def _trim_side(span: Span, function: str) -> bool:
    return function == "TRIM" and span.peek(-1) == "(" and span.take(span.peek())


def _language(span: Span, function: str) -> bool:
    return function in ("CONTAINS", "FREETEXT") and span.peek(1) not in (",", ")") and span.take("LANGUAGE")


_FRAME = _rest_of("OVER", "AS", following=("BETWEEN", "UNBOUNDED", "CURRENT", NUMBER))

NOISE: dict[str, Skipper] = {
    "WITH": _with,
    "(": skip_hints,
    "FOR": _system_time,
    "AS": _rest_of("CAST", "TRY_CAST", "PARSE", "TRY_PARSE"),
    "COLLATE": _word(count=2),
    "DISTINCT": _word(before=("(",)),
    "GROUPING": _word(after=("SETS",), count=2),
    "RETURNING": _rest_of("JSON_VALUE", "JSON_OBJECT", "JSON_ARRAY", "JSON_OBJECTAGG", "JSON_ARRAYAGG"),
    "ON": _filegroup,
    "LANGUAGE": _language,
    "::": _word(),
    "HOLDLOCK": _word(),
    **dict.fromkeys(("ALL", "ANY", "SOME"), _word()),
    **dict.fromkeys(("OPTION", "TABLESAMPLE", "REPEATABLE"), _with_bracket),
    **dict.fromkeys(("ROWS", "RANGE"), _FRAME),
    **dict.fromkeys(("IGNORE", "RESPECT"), _word(before=(")",), after=("NULLS",), count=2)),
    **dict.fromkeys(("LOOP", "HASH", "MERGE", "REMOTE"), _word(("INNER", "OUTER", "LEFT", "RIGHT", "FULL"))),
    **dict.fromkeys(("FN", "D", "T", "TS", "GUID", "OJ"), _word(before=("{",))),
    **dict.fromkeys(("LEADING", "TRAILING", "BOTH"), _trim_side),
    **dict.fromkeys(
        ("NULL", "ABSENT"),
        _rest_of("JSON_OBJECT", "JSON_ARRAY", "JSON_OBJECTAGG", "JSON_ARRAYAGG", following=("ON",)),
    ),
}
