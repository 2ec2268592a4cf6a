"""Splits a batch into statements and control flow. T-SQL needs no semicolons, so its words must tell."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from mssql_lineage.base.limits import MAX_SQL_NESTING
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import HOLE, NUMBER, STARTERS, STRING, Unreadable

MODULES = {
    "PROC": "procedure",
    "PROCEDURE": "procedure",
    "FUNCTION": "function",
    "TRIGGER": "trigger",
    "VIEW": "view",
}
WRITES = ("INSERT", "UPDATE", "DELETE", "MERGE")
_NOT_WRITES = (("UPDATE", "("), ("UPDATE", "POPULATION"), ("MERGE", "JOIN"), ("MERGE", "RANGE"))
LABEL = ":"
#: These may stand in a WITH, before its queries.
NOT_CTES = ("XMLNAMESPACES", "CHANGE_TRACKING_CONTEXT")
#: Marks a CREATE TABLE that runs only if there is no such table.
UNLESS_THERE = "unless there"
_PERMISSIONS = ("GRANT", "DENY", "REVOKE")
_UNRESERVED = ("THROW", "ENABLE", "DISABLE", "COPY", "RENAME", "ADD")


@dataclass(eq=False)
class Simple:
    span: Span
    #: Its main word, such as INSERT, even where WITH comes first.
    verb: str


@dataclass
class Choice:
    """One arm runs. An IF with no ELSE has an empty one, as has a CATCH."""

    arms: list[list["Statement"]]
    #: The IF of each arm that has one.
    tests: list[Span] = field(default_factory=list)


@dataclass
class Loop:
    test: Span
    body: list["Statement"]


Statement = Simple | Choice | Loop


def starts_cte(span: Span) -> bool:
    ahead = Span(span.code, span.at + 2, span.end)
    if ahead.peek() == "(":
        ahead.skip()
    return span.peek() == "WITH" and (span.peek(1) in NOT_CTES or ahead.take("AS", "("))


def _goes_on(span: Span, verb: str, seen: set[str]) -> bool:
    """Whether a word that can start a statement belongs, here, to the statement before it."""
    word, before, after = span.peek(), span.peek(-1), span.peek(1)
    if verb in _PERMISSIONS and not seen & {"TO", "FROM"}:
        return True
    needs_rows = verb == "INSERT" and not seen & {"SELECT", "VALUES", "EXEC", "EXECUTE"}
    if word == "SELECT":
        joined = before in ("UNION", "EXCEPT", "INTERSECT") or (span.peek(-2), before) == ("UNION", "ALL")
        has_query = "CURSOR" in seen or (verb == "CREATE" and {"TABLE", "AS"} <= seen and "TYPE" not in seen)
        after_ctes = verb == "WITH" or (
            before == ")" and has_query and "WITH" in seen and "SELECT" not in seen
        )
        return joined or needs_rows or after_ctes or before in ("FOR", "AS")
    if word in WRITES:
        return (
            verb == "WITH"
            or before in ("THEN", "FOR", "BULK")
            or (verb in ("CREATE", "ALTER") and before in ("AFTER", "BEFORE"))
            or (before == "ON" and after in ("CASCADE", "NO", "SET"))
            or (word, after) in _NOT_WRITES
        )
    if word == "SET":
        of_update = verb == "UPDATE" and not seen & {"SET", "STATISTICS"}
        return of_update or before in ("UPDATE", "DELETE") or after == "("
    if word == "WITH":
        return before in ("FOR", "AS") or not starts_cte(span)
    if word in ("ALTER", "DROP"):
        return verb == "ALTER" and after in ("COLUMN", "CONSTRAINT", "FILTER", "BLOCK")
    if word == "END":
        return verb in ("CREATE", "ALTER") and span.peek(-2) == "AS" and span.peek(-3) == "ALWAYS"
    if word == "IF":
        return after == "EXISTS" and span.peek(2) != "("
    if word == "FETCH":
        return before in ("ROW", "ROWS") and "OFFSET" in seen
    return (needs_rows and word in ("EXEC", "EXECUTE")) or before == "WITH"


def _from_file(span: Span) -> bool:
    """Tells COPY INTO from a column named copy before an INTO."""
    rest = span.copy()
    rest.until(("FROM",))
    return rest.peek(1) == STRING


def _more_text(span: Span, verb: str) -> bool:
    """A hole after a statement that is complete is more statements."""
    complete = span.peek(-1) in ("ON", "OFF", ")", STRING, NUMBER) or span.peek(-2) in ("TABLE", "USE")
    return verb in ("SET", "USE", "PRINT", "TRUNCATE", "DROP", "DECLARE") and complete


def _starts_plainly(span: Span) -> bool:
    """A label, or one of the statements whose first word is not reserved."""
    word, after = span.peek(), span.peek(1)
    if word == "THROW":
        return span.peek(-1) not in ("AS", ",", "SELECT") and (after[:1] in ";@" or after in (NUMBER, "END"))
    if word == "ADD":
        return (after, span.peek(2)) == ("SENSITIVITY", "CLASSIFICATION")
    if word in ("COPY", "RENAME"):
        return (word, after) == ("RENAME", "OBJECT") or (
            after == "INTO" and span.peek(3) in ("FROM", "(") and _from_file(span)
        )
    return after == ":" or (word in ("ENABLE", "DISABLE") and after == "TRIGGER" and span.peek(3) == "ON")


def take_simple(span: Span) -> Simple:
    words, closers, start = span.code.words, span.code.closers, span.at
    verb, seen = span.skip(), set[str]()
    at, last = span.at, span.end - 1
    while at <= last and (word := words[at]) != ";":
        span.at = at
        if word in STARTERS:
            if not _goes_on(span, verb, seen):
                break
            verb = word if verb == "WITH" else verb
        elif word == "(":
            if verb == "INSERT" and span.peek(1) in ("SELECT", "("):
                seen.add("SELECT")
            elif verb == "WITH" and words[at - 1] == ")":
                verb = "SELECT"
        elif ((word in _UNRESERVED or (at < last and words[at + 1] == ":")) and _starts_plainly(span)) or (
            word == HOLE and _more_text(span, verb)
        ):
            break
        seen.add(word)
        at = closers.get(at, at) + 1
    span.at = min(at, span.end)
    return Simple(Span(span.code, start, span.at), "SELECT" if verb == "(" else verb)


def _skip_semicolons(span: Span) -> None:
    while span.take(";"):
        pass


def _block(span: Span, depth: int) -> list[Statement]:
    body = []
    while span and not (span.peek() == "END" and span.peek(1) != "CONVERSATION"):
        body += _one(span, depth + 1)
    span.take("END")
    return body


def _choice(span: Span, depth: int) -> Choice:
    arms, tests = [], []
    while span.peek() == "IF":
        tests.append(take_simple(span).span)
        test = tests[-1].words
        arms.append(arm := _one(span, depth + 1))
        if (
            "OBJECT_ID" in test
            and "NULL" in test
            and "NOT" not in test
            and arm
            and isinstance(arm[0], Simple)
        ):
            span.code.memo[UNLESS_THERE, arm[0].span.at] = True
        _skip_semicolons(span)
        if not span.take("ELSE"):
            return Choice([*arms, []], tests)
    return Choice([*arms, _one(span, depth + 1)], tests)


def _one(span: Span, depth: int) -> list[Statement]:
    if depth > MAX_SQL_NESTING:
        raise Unreadable(f"blocks are nested more than {MAX_SQL_NESTING} deep")
    _skip_semicolons(span)
    word, after = span.peek(), span.peek(1)
    if not word or (word == "END" and after != "CONVERSATION"):
        return []
    if after == ":":
        span.at += 2
        return [Simple(Span(span.code, span.at - 2, span.at), LABEL)]
    if word == "IF":
        return [_choice(span, depth)]
    if word == "WHILE":
        return [Loop(take_simple(span).span, _one(span, depth + 1))]
    if word != "BEGIN" or after in ("TRAN", "TRANSACTION", "DISTRIBUTED", "DIALOG", "CONVERSATION"):
        return [take_simple(span)]
    span.at += 1 + (after in ("TRY", "CATCH"))
    if span.take("ATOMIC", "WITH"):
        span.skip()
    body = _block(span, depth)
    if after in ("TRY", "CATCH"):
        span.take(after)
    if after == "TRY" and span.take(";", "BEGIN", "CATCH"):
        span.at -= 2
    if after == "TRY" and span.peek(1) == "CATCH":
        return body + _one(span, depth)
    return [Choice([body, []])] if after == "CATCH" else body


def split(span: Span) -> list[Statement]:
    span, body = span.copy(), []
    while span:
        body += _block(span, 0)
    return body


def simple_statements(body: list[Statement]) -> Iterator[Simple]:
    for statement in body:
        if isinstance(statement, Simple):
            yield statement
        else:
            for arm in statement.arms if isinstance(statement, Choice) else [statement.body]:
                yield from simple_statements(arm)


def module_pieces(code: Code) -> Iterator[Span]:
    """Cut before each procedure, function, trigger and view, so that a forgotten GO costs nothing."""
    words, cuts = code.words, [0]
    for at, word in enumerate(words):
        if word in MODULES and at and words[at - 1] in ("CREATE", "ALTER"):
            start = at - 3 if words[max(at - 3, 0) : at - 1] == ["CREATE", "OR"] else at - 1
            if start and words[start - 1] not in (*_PERMISSIONS, ","):
                cuts.append(start)
    return (Span(code, start, end) for start, end in pairwise([*cuts, len(words)]) if start < end)
