"""Passes over a statement once many like it have been followed, since it could show nothing new."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from mssql_lineage.base.limits import MAX_LIKE_STATEMENTS, MAX_SEED_ROWS
from mssql_lineage.model.names import fold
from mssql_lineage.tsql.state.frame import Frame, Slot
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.statements.arguments import is_system_procedure
from mssql_lineage.tsql.syntax.shapes import shape_of
from mssql_lineage.tsql.syntax.splitter import WRITES
from mssql_lineage.tsql.syntax.tokens import Span

_CALLS = ("EXEC", "EXECUTE")
_VERBS = frozenset((*WRITES, *_CALLS, "IF"))
_IDENTITY = "@@identity"


@dataclass
class _Kind:
    """Like statements, whose variables and #tables hold the same lineage."""

    followed: int = 0
    #: What an INSERT leaves for SCOPE_IDENTITY().
    identity: Slot | None = None
    identity_faults: list[str] = field(default_factory=list)


def _lineage(slot: Slot | None) -> Hashable:
    if isinstance(slot, Value):
        return (tuple(slot.direct), tuple(slot.steering), tuple(slot.rows)) if slot.has_sources else None
    return slot and (
        tuple(slot.relation.names),
        tuple(slot.relation.rows),
        tuple(slot.relation.tables),
        *map(_lineage, slot.relation.values),
    )


def _inputs(names: list[str], frame: Frame) -> tuple[Hashable, ...]:
    return tuple((_lineage(frame.get(name)), *frame.deferred_faults.get(name, ())) for name in names)


def _ignores_text(call: Span, run: Run, frame: Frame) -> bool:
    """Whether a call does the same, whatever constants it passes."""
    words = call.words
    if not call.is_name(1) or words[1][0] in "@#" or {"OUT", "OUTPUT"} & {*words} or call.peek(2) == "=":
        return False
    parts = call.code.parts[call.at + 1]
    module = run.catalog.modules.get(run.catalog.resolve(parts, frame.context).key)
    if module is None:
        return not is_system_procedure(parts)
    run.depend_on(module)
    return module not in run.catalog.takes_dynamic_sql and not run.catalog.uses_outer_temporaries(module)


def unless_repeated(verb: str, span: Span, run: Run, frame: Frame, follow: Callable[[], object]) -> None:
    """Follow a write, a call or the test of an IF, unless enough like it have left all as it was."""
    own = verb in _VERBS and not frame.caller and not frame.exec_statement and frame.results is None
    if not (shape := shape_of(span) if own else None) or (
        verb in _CALLS and not _ignores_text(span, run, frame)
    ):
        follow()
        return
    names = [*map(fold, shape.locals), *([_IDENTITY] if "SCOPE_IDENTITY" in span.words else ())]
    inputs = _inputs(names, frame)
    key = (frame.context, shape.key, inputs)
    kind = frame.repeats.get(key) or frame.repeats.setdefault(key, _Kind())
    # Constants may be the rows of a control table. A script's other repeats are generated reference data.
    is_generated = not frame.module and any(
        isinstance(slot := frame.get(name), Value) and slot.has_sources for name in names
    )
    if kind.followed < (MAX_LIKE_STATEMENTS if is_generated else MAX_SEED_ROWS + 1):
        follow()
        kind.followed += _inputs(names, frame) == inputs
        kind.identity, kind.identity_faults = frame.get(_IDENTITY), frame.deferred_faults.get(_IDENTITY, [])
    elif verb in ("INSERT", "MERGE") and kind.identity is not None:
        frame.set(_IDENTITY, kind.identity)
        frame.deferred_faults[_IDENTITY] = kind.identity_faults
