"""Finds the parameters whose text may shape a procedure's dynamic SQL. It errs toward too many."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.syntax.definitions import Module, Parameter
from mssql_lineage.tsql.syntax.splitter import Choice, Simple, Statement
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import STRING, Unreadable

Names = frozenset[str]
_CALLS = frozenset(("EXEC", "EXECUTE"))
_DEEPEST = 12
_OPENS_COMPARED_VALUE = re.compile(r"\b(?:where|and|or|on)\s+[\w.\[\]]+\s*=\s*N?'\Z", re.IGNORECASE)


class _Link(NamedTuple):
    """What a statement may change, and the variables, #tables and cursors that it does so from."""

    written: Names
    read: Names
    #: It takes values from rows.
    is_query: bool


def _is_compared(code: Code, at: int) -> bool:
    """Whether a variable is pasted between the quotes of a condition, where it names nothing."""
    return (
        code.words[at - 2 : at] == [STRING, "+"]
        and code.words[at + 1 : at + 3] == ["+", STRING]
        and code.parts[at + 2][0][:1] == "'"
        and bool(_OPENS_COMPARED_VALUE.search(code.parts[at - 2][0][-200:]))
    )


def _names(span: Span, *, compared: bool = True) -> Names:
    """A user's function gives no text, so its arguments do not count."""
    code, at, found = span.code, span.at, set()
    while at < span.end:
        parts = () if code.words[at] == STRING else code.parts[at]
        if parts and (local := parts[0] if parts[0][:1] == "@" else parts[-1])[:1] in ("@", "#"):
            if compared or not _is_compared(code, at):
                found.add(fold(local))
        elif len(parts) > 1 and code.words[at + 1 : at + 2] == ["("]:
            at = code.closers.get(at + 1, at)
        at += 1
    return frozenset(found)


def _links(statement: Simple, tested: Names, *, compared: bool) -> Iterator[_Link]:
    span, verb = statement.span.copy(), statement.verb
    words = span.words
    if verb == "PRINT" or (verb in _CALLS and {"OUT", "OUTPUT"}.isdisjoint(words)):
        return
    if verb == "FETCH" or "CURSOR" in words:
        # All cursors count as one.
        names = _names(span) | {"@@fetch_status"}
        yield _Link(names if verb == "FETCH" else frozenset(["@@fetch_status"]), names | tested, True)
    elif verb in ("SET", "DECLARE", "SELECT") and {"FROM", "INTO"}.isdisjoint(words):
        span.skip()
        for item in span.items():
            written, read = (_names(Span(span.code, *each), compared=compared) for each in _halves(item))
            gathers = verb != "DECLARE" and (item.peek(1) != "=" or not written.isdisjoint(read))
            # A test only takes away from the texts that a variable may hold, unless it gathers them.
            yield _Link(written, read | tested if gathers else read, False)
    elif verb == "INSERT" and span.peek() == verb and {"OUTPUT", "TOP", *_CALLS}.isdisjoint(words):
        yield _Link(_names(span.copy().until(("(", "SELECT", "VALUES"))), _names(span) | tested, True)
    elif verb == "SELECT" and span.peek() == verb and "INTO" not in words:
        yield _Link(_names(span.copy().until(("FROM",))), _names(span) | tested, True)
    else:
        yield _Link(_names(span), _names(span) | tested, True)


def _halves(item: Span) -> tuple[tuple[int, int], tuple[int, int]]:
    cut = min(item.at + 1, item.end) if item.peek()[:1] == "@" else item.end
    return (item.at, cut), (cut if cut < item.end else item.at, item.end)


def _statements(body: list[Statement], tested: Names | None) -> Iterator[tuple[Simple, Names]]:
    """Each with the names in the tests around it. Only in a loop are tests worked out."""
    for each in body:
        if isinstance(each, Simple):
            yield each, tested or frozenset()
        elif isinstance(each, Choice):
            inner = None if tested is None else tested.union(*map(_names, each.tests))
            for arm in each.arms:
                yield from _statements(arm, inner)
        else:
            yield from _statements(each.body, _names(each.test) | (tested or frozenset()))


def _passed(call: Span, module: Module, links: list[_Link], step: Step, depth: int) -> Names:
    """The names in a call whose text may become SQL."""
    span, everything = call.copy(), _names(call)
    if span.skip() not in _CALLS or not span.is_name() or span.peek()[:1] == "@" or span.peek(1) == "=":
        return everything
    parts = span.name()
    arguments = list(span.until(("WITH",)).items())
    if fold(parts[-1]) == "sp_executesql" and arguments:
        text = _names(arguments[0])
        is_given = any(each.name in text for each in module.parameters) or any(
            link.is_query and link.written & text for link in links
        )
        return everything if is_given else text.union(*map(_names, arguments[1:2]))
    callee = step.catalog.modules.get(step.catalog.resolve(parts, module.context).key)
    if callee is None or callee.fault or callee.external:
        return everything
    wanted, own = of(callee, step, depth + 1), [each.name for each in callee.parameters]
    found: set[str] = set()
    for at, argument in enumerate(arguments):
        name = fold(argument.name()[0]) if argument.peek(1) == "=" else "".join(own[at : at + 1])
        found |= _names(argument) if name in wanted else set()
    return frozenset(found)


def _needed(module: Module, step: Step, depth: int) -> Names | None:
    """None if any parameter may be needed."""
    span, statements = module.span, list(_statements(module.body, None))
    strings = (span.code.parts[at] for at in range(span.at, span.end) if span.code.words[at] == STRING)
    if any("exec" in each[0].lower() for each in strings):
        return None
    calls = [each.span for each, _ in statements if not _CALLS.isdisjoint(each.span.words)]
    # The rows that one text finds may shape the next.
    links = [link for each, tested in statements for link in _links(each, tested, compared=len(calls) > 1)]
    new = frozenset[str]().union(*(_passed(call, module, links, step, depth) for call in calls))
    # Dynamic SQL and called procedures see the #tables too.
    new |= {name for link in links for name in link.written if name[0] == "#"}
    readers: dict[str, list[Names]] = {}
    for link in links:
        for name in link.written:
            readers.setdefault(name, []).append(link.read)
    needed: Names = frozenset()
    while new:
        needed |= new
        new = frozenset[str]().union(*(read for name in new for read in readers.get(name, ()))) - needed
    return None if "@@rowcount" in needed else needed


def _is_bit(parameter: Parameter) -> bool:
    """A bit only chooses between arms, and the procedure's own run takes both."""
    return tuple(map(fold, parameter.type)) == ("bit",)


def of(module: Module, step: Step, depth: int = 0) -> Names:
    found = step.frame.state.text_parameters
    if module not in found:
        # A procedure that calls itself finds this.
        found[module] = every = frozenset(each.name for each in module.parameters if not _is_bit(each))
        try:
            needed = _needed(module, step, depth) if depth < _DEEPEST else None
        except Unreadable:
            needed = None
        found[module] = every if needed is None else every & needed
    return found[module]
