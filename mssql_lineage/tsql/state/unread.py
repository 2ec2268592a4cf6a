"""Works out what code that was not understood might use."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import exactly, split
from mssql_lineage.tsql.state.frame import Temporary
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import Text
from mssql_lineage.tsql.state.values import Value, sources_of
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, Parts

_BEFORE_A_TABLE = frozenset("FROM JOIN APPLY INTO INSERT UPDATE DELETE MERGE USING".split())
_CLAUSES = frozenset("SELECT FROM WHERE GROUP ORDER HAVING SET VALUES ;".split())


def _pattern(parts: Parts, step: Step, *, bracketed: bool) -> Name:
    """A hole that starts a name outside brackets may also hold its database and schema."""
    system, database, schema, table = step.catalog.full_name(parts, step.frame.context)[:4]
    if parts[0].startswith(HOLE) and not bracketed:
        database = HOLE if len(parts) < 4 else database
    if len(parts) == 1:
        schema = HOLE
    return Name(*(re.sub(f"{HOLE}+", "*", exactly(part)) for part in (system, database, schema, table)))


def anything(step: Step) -> Name:
    return _pattern((HOLE,), step, bracketed=False)


def patterns_of(texts: Iterable[Text], step: Step) -> set[Name]:
    """For the name that a variable holds."""
    names = (text for text, _ in texts if HOLE in text)
    return {_pattern(tuple(split(text)), step, bracketed=text[:1] == "[") for text in names}


def table_patterns(span: Span, step: Step) -> set[Name]:
    """For each table of a statement whose name has a hole."""
    code, found, clause, done = span.code, set(), "", span.at
    for at in code.holes[bisect_left(code.holes, span.at) : bisect_left(code.holes, span.end)]:
        parts, before = code.parts[at], code.words[at - 1] if at else ""
        clause, done = next(filter(_CLAUSES.__contains__, reversed(code.words[done:at])), clause), at
        is_table = before in _BEFORE_A_TABLE or (before, clause) == (",", "FROM")
        if is_table and parts[-1][:1] not in "#@":
            found.add(_pattern(parts, step, bracketed=code.text[code.starts[at]] in '["'))
    return found


def behind(words: Iterable[str], step: Step) -> set[Name]:
    """The columns that filled any #table or variable among these words."""
    found = set[Name]()
    for key in sorted({fold(word) for word in words if word[:1] in ("#", "@")}):
        slot = step.frame.get(key)
        rows = slot.relation if isinstance(slot, Temporary) else step.catalog.global_temporaries.get(key)
        if rows:
            found |= rows.behind
        elif isinstance(slot, Value):
            found |= sources_of([slot])
    return found


def note_possible_uses(step: Step) -> None:
    """Add to a statement's outcome all that its text and its holes might use."""
    span, outcome = step.span, step.outcome
    outcome.mentions |= span.mentions()
    outcome.columns |= behind([*outcome.mentions, *span.words], step)
    if span.has_hole():
        outcome.tables |= table_patterns(span, step)
        if span.peek().startswith(HOLE):
            outcome.tables.add(anything(step))
            outcome.procedures.add(anything(step))
