"""Finds the line where a name stands, in dynamic SQL too, and gives its text without secrets."""

import re
from bisect import bisect_right

from mssql_lineage.tsql.syntax.passwords import masked_line, masked_settings
from mssql_lineage.tsql.syntax.tokens import Code, Span, shown
from mssql_lineage.tsql.syntax.words import STRING

_LONGEST = 300
_IS_SQL = re.compile(r"\b(?:SELECT|INSERT|UPDATE|DELETE|MERGE)\s", re.I)
#: How much of the text before and after a name is looked for with it, from the surest on.
_CONTEXTS = ((60, 60), (0, 60), (60, 0), (20, 20), (0, 20), (20, 0), (6, 6), (0, 6), (6, 0), (0, 0))
_WIDEST = max(map(max, _CONTEXTS))


def _masked_lines(code: Code) -> list[str]:
    """Only comments and strings may hold a secret."""
    text, pieces, done = code.text, [], 0
    if not code.may_hold_secret:
        return text.split("\n")
    for at, (before, start) in enumerate(zip((-1, *code.ends), code.starts, strict=False)):
        if start - before > 3 and not text[before + 1 : start].isspace():
            pieces += [text[done : before + 1], masked_settings(text[before + 1 : start])]
            done = start
        if code.words[at] == STRING:
            token = text[start : code.ends[at] + 1]
            if at in code.secrets and not _IS_SQL.search(token):
                token = "'…'" + "\n" * token.count("\n")
            pieces += [text[done:start], masked_settings(token)]
            done = code.ends[at] + 1
    end = code.ends[-1] + 1 if code.ends else 0
    return "".join([*pieces, text[done:end], masked_settings(text[end:])]).split("\n")


def masked_text(code: Code) -> str:
    return "\n".join(map(masked_line, _masked_lines(code)))


def text_of(code: Code, line: int, name: str) -> str:
    """A long line is cut around the name."""
    if _masked_lines not in code.memo:
        code.memo[_masked_lines] = _masked_lines(code)
    if (text_of, line) not in code.memo:
        code.memo[text_of, line] = shown(
            masked_line(code.memo[_masked_lines][line - code.first_line]).strip()
        )
    text: str = code.memo[text_of, line]
    if len(text) <= _LONGEST:
        return text
    start = max(min(text.find(name) - _LONGEST // 3, len(text) - _LONGEST), 0)
    return (
        ("…" if start else "")
        + text[start : start + _LONGEST]
        + ("…" if start + _LONGEST < len(text) else "")
    )


def _in_string(code: Code, start: int, end: int) -> bool:
    """Whether these characters are a whole word in one of its strings."""
    at = bisect_right(code.starts, start) - 1
    inside = at >= 0 and code.words[at] == STRING and end <= code.ends[at]
    return inside and not re.search(r"[\w@#]", code.text[start - 1] + code.text[end])


def _last_line(statement: Span, lead: str, name: str, rest: str) -> int | None:
    """The last line up to the statement's end on which a string has the name between these texts."""
    code, lead = statement.code, lead.replace("'", "''")
    sought, found = lead + (name + rest).replace("'", "''"), code.ends[statement.end - 1] + 1
    while (found := code.text.rfind(sought, 0, found)) >= 0:
        if _in_string(code, found + len(lead), found + len(lead) + len(name)):
            return code.line_of_offset(found + len(lead))
    return None


def _best_line(statement: Span, lead: str, name: str, rest: str) -> int | None:
    lines = (_last_line(statement, lead[max(len(lead) - a, 0) :], name, rest[:b]) for a, b in _CONTEXTS)
    return next(filter(None, lines), None)


def line_in_strings(statement: Span, sql: Code, at: int) -> int | None:
    """The line of the string that a name in dynamic SQL came from: the best match up to the statement."""
    memo, word = statement.code.memo, sql.parts[at][-1] if sql.parts[at] else ""
    start = sql.text.rfind(word, sql.starts[at], sql.ends[at] + 1) if word else -1
    start, end = (start, start + len(word)) if start >= 0 else (sql.starts[at], sql.ends[at] + 1)
    name = sql.text[start:end]
    # The texts of one statement are much alike, and a caller's strings hold few of its callee's names.
    if (alone := (_last_line, statement.end, name)) not in memo:
        memo[alone] = _last_line(statement, "", name, "")
    if memo[alone] is None:
        return None
    lead, rest = sql.text[max(start - _WIDEST, 0) : start], sql.text[end : end + _WIDEST]
    if (key := (_best_line, statement.end, lead, name, rest)) not in memo:
        memo[key] = _best_line(statement, lead, name, rest)
    line: int | None = memo[key]
    return line
