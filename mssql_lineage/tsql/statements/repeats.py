"""Passes over a statement once many like it have been followed, since it could show nothing new."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

from mssql_lineage.base.limits import MAX_LIKE_STATEMENTS, MAX_SEED_ROWS
from mssql_lineage.model.names import fold
from mssql_lineage.tsql.constants.changes import with_unknown_rows
from mssql_lineage.tsql.state.frame import Frame, Slot
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.statements.agent import is_agent_call
from mssql_lineage.tsql.statements.arguments import is_system_procedure
from mssql_lineage.tsql.statements.known_inputs import rows_in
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
    #: The variables and #tables that they change.
    written: set[str] = field(default_factory=set)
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
        return not (is_system_procedure(parts) or is_agent_call(parts))
    run.depend_on(module)
    return module not in run.catalog.takes_dynamic_sql and not run.catalog.uses_outer_temporaries(module)


def _forget_constants(name: str, verb: str, frame: Frame) -> None:
    """A write was passed over, so dynamic SQL must not take what it changes for known."""
    slot = frame.get(name)
    if isinstance(slot, Value):
        frame.set(name, slot._replace(texts=UNKNOWN_TEXT))
    elif slot:
        columns = [(column, value._replace(texts=UNKNOWN_TEXT)) for column, value in slot.relation.columns]
        relation, rows = replace(slot.relation, columns=columns), rows_in(slot)
        known = (relation, with_unknown_rows(rows)) if rows and verb == "INSERT" else None
        frame.set(name, slot._replace(relation=relation, known=known))


def unless_repeated(verb: str, span: Span, run: Run, frame: Frame, follow: Callable[[], object]) -> None:
    """Follow a write, a call or the test of an IF, unless enough like it have left all as it was."""
    own = verb in _VERBS and not frame.caller and not frame.exec_statement and frame.results is None
    # Each round of a loop that is followed row by row has other values.
    own = own and not frame.state.unrolling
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
    is_generated = is_generated and not (kind.written and frame.builds_sql)
    if kind.followed < (MAX_LIKE_STATEMENTS if is_generated else MAX_SEED_ROWS + 1):
        before = {name: frame.get(name) for name in map(fold, shape.locals)}
        follow()
        kind.written.update(name for name, slot in before.items() if frame.get(name) is not slot)
        kind.followed += _inputs(names, frame) == inputs
        kind.identity, kind.identity_faults = frame.get(_IDENTITY), frame.deferred_faults.get(_IDENTITY, [])
        return
    for name in sorted(kind.written) if verb == "IF" else (*sorted(kind.written), "@@rowcount"):
        _forget_constants(name, verb, frame)
    if verb in ("INSERT", "MERGE") and kind.identity is not None:
        frame.set(_IDENTITY, kind.identity)
        frame.deferred_faults[_IDENTITY] = kind.identity_faults
