"""Tells a flow that hands a value on as it is from one that derives another value."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from mssql_lineage.model.flows import STEP, Flow
from mssql_lineage.model.names import fold

#: What people, and other catalogs, write for no transformation.
_NO_CHANGE = re.compile(
    r"|-|1:1|n/a|none|identity|as.is|pass.?through|direct|((direct|straight) )?(copy|move|map|mapping)"
    r"|\(dt_[\w, ]+\)"
)
_MAY_KEEP = re.compile(r"\(|(isnull|coalesce|nullif|iif|(try_)?(cast|convert)) ?\(|case\b")
#: Only this many of a value's last steps are kept, so an earlier one may have changed it.
_KEPT_STEPS = 4


def _results(node: Any) -> Iterator[Any]:
    """The expressions of which one is the value, but for its type."""
    match node.key:
        case "paren" | "alias" | "subquery" | "cast" | "trycast" | "nullif" | "collate":
            inner = [node.this]
        case "convert" if not node.args.get("style"):
            inner = [node.expression]
        case "coalesce":
            inner = [node.this, *node.expressions]
        case "select" if len(node.expressions) == 1 and not node.args.get("for_"):
            inner = node.expressions
        case "case":
            inner = [*node.args["ifs"], node.args.get("default")]
        case "if":
            inner = [node.args.get("true"), node.args.get("false")]
        case _:
            inner = []
            yield node
    for each in filter(None, inner):
        yield from _results(each)


@lru_cache(maxsize=1 << 16)
def _keeps(step: str, column: str) -> bool:
    """Both are folded. An expression may know the column by an alias or a variable."""
    if _NO_CHANGE.fullmatch(step) or step == column:
        return True
    if not _MAY_KEEP.match(step):
        return False
    from sqlglot import errors, exp, parse_one

    try:
        results = list(_results(parse_one(step, dialect="tsql")))
    except (errors.SqlglotError, RecursionError):
        return False
    named = (exp.Column, exp.Parameter)
    plain = {each.name for each in results if isinstance(each, named)}
    changes = any(each.find(*named) for each in results if not isinstance(each, named))
    # "(masked)" is a remark, though it reads as a column.
    return column in plain or (bool(plain) and not changes and not re.fullmatch(r"\([\w ]+\)", step))


def is_copy(flow: Flow) -> bool:
    """Whether any way in which the flow is stated leaves the value as it is."""
    text, column = flow.transformation, fold(flow.source.column)
    # Code has a line for each statement. In a mapping, the lines are one rule.
    ways = [way.split(STEP) for way in (text.split("\n") if flow.evidence.seen else [text])]
    return any(len(way) < _KEPT_STEPS and all(_keeps(fold(step), column) for step in way) for way in ways)
