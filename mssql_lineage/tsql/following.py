"""Follows statements in their order, through branches and loops. One bad statement costs only itself."""

from collections.abc import Callable
from functools import cache, partial

from mssql_lineage.tsql import calls, expressions, tables, temporaries, variables, writes
from mssql_lineage.tsql.catalog import DEFAULT_DATABASE
from mssql_lineage.tsql.frame import Frame
from mssql_lineage.tsql.scope import Scope
from mssql_lineage.tsql.statements import LABEL, WRITES, Choice, Simple, Statement
from mssql_lineage.tsql.step import Run, Step
from mssql_lineage.tsql.tokens import HOLE, STARTERS, STRING, Span, Unreadable
from mssql_lineage.tsql.values import NOTHING, Relation, Text, Value, either, new_choice

#: Times that a loop is followed, at most. Each lets a value pass one more variable that is set after its use.
_MOST_ROUNDS = 8
#: Against the budget of a run, a long statement counts as several.
_TOKENS_PER_STATEMENT = 40
#: The last four, because sqlglot accepts much that is not T-SQL, and gives it a tree of an unexpected shape.
_FAILURES = (Unreadable, RecursionError, AttributeError, LookupError, TypeError, ValueError)
ODD_FORM = "its form is not understood"
_IDLE = STARTERS | frozenset("THROW ENABLE DISABLE SEND GET MOVE ADD".split())


def _use(span: Span, scope: Scope) -> None:
    span.skip()
    frame, parts = scope.step.frame, span.name()
    system = scope.step.catalog.system_of(parts[0]) if len(parts) > 1 else frame.context.system
    frame.context = frame.context._replace(system=system, database=parts[-1] or DEFAULT_DATABASE)


def _return(span: Span, scope: Scope) -> None:
    span.skip()
    frame = scope.step.frame
    if span and (frame.caller or (frame.module and frame.module.kind == "function")):
        frame.returned = either([frame.returned, expressions.of_span(span, scope)], new_choice())
        frame.doubts.setdefault("", []).extend(scope.step.outcome.faults)
    frame.note_exit()


def _of_table(span: Span, scope: Scope) -> None:
    if span.take("CREATE", "TABLE"):
        tables.create(span, scope)
    elif span.take("ALTER", "TABLE"):
        tables.alter(span, scope)
    elif span.take("CREATE", "EXTERNAL", "TABLE") or span.take("CREATE", "REMOTE", "TABLE"):
        tables.create(span, scope)
    elif span.take("ALTER", "SCHEMA"):
        tables.transfer(span, scope)
    elif span.take("RENAME", "OBJECT"):
        tables.rename(span, scope)
    elif span.take("BULK", "INSERT") or span.take("COPY", "INTO"):
        tables.bulk_insert(span, scope)
    elif span.take("TRUNCATE", "TABLE"):
        temporaries.clear(scope.step, span.name()[-1])


def _jump(span: Span, scope: Scope) -> None:
    frame = scope.step.frame
    if span.peek(1) == LABEL:
        frame.land(span.peek())
    else:
        frame.jump(span.peek() if span.take("GOTO") else f"{span.peek()} {frame.loops}")


def _not_followed(span: Span, scope: Scope) -> None:
    raise Unreadable("this kind of statement is not followed")


def _execute(span: Span, scope: Scope) -> None:
    calls.execute(span, scope, scope.step.frame.results)


def _other(span: Span, scope: Scope) -> None:
    """The first statement of a batch may be a procedure's name alone."""
    if span.has_hole() and HOLE in "".join(span.code.parts[span.at]):
        scope.step.outcome.moves = True
    elif span.at == 0 and span.is_name() and (span.peek(1)[:1] in ("", "@", STRING, "0")):
        _execute(span, scope)
    else:
        raise span.expected("a statement")


@cache
def _followers() -> dict[str, Callable[[Span, Scope], Relation | None]]:
    """Made at first use, as statements nest, and so these modules import one another."""
    return {
        **dict.fromkeys(WRITES, writes.write),
        **dict.fromkeys(("CREATE", "ALTER", "BULK", "COPY", "TRUNCATE", "RENAME"), _of_table),
        **dict.fromkeys(("GOTO", "BREAK", "CONTINUE", LABEL), _jump),
        **dict.fromkeys(("WRITETEXT", "UPDATETEXT", "RECEIVE"), _not_followed),
        **dict.fromkeys(("EXEC", "EXECUTE"), _execute),
        "SELECT": variables.select,
        "DECLARE": variables.declare,
        "SET": variables.set_,
        "FETCH": variables.fetch,
        "RETURN": _return,
        "USE": _use,
    }


def attempt(step: Step, work: Callable[[], object], key: object) -> None:
    """Do a statement's work, and note how it went."""
    outcome, frame = step.outcome, step.frame
    try:
        work()
    except _FAILURES as cause:
        outcome.broken = outcome.moves = True
        if not step.span.has_hole():
            other = "it is nested too deeply" if isinstance(cause, RecursionError) else ODD_FORM
            step.fault(str(cause) if isinstance(cause, Unreadable) else other)
        variables.forget(step)
    if not outcome.moves:
        return
    if step.span.has_hole():
        whole = step.span.words == [HOLE]
        step.fault(f"{'' if whole else 'part of '}its text is known only at run time")
    if outcome.faults:
        outcome.mentions |= step.span.mentions()
    if frame.host:
        outcome.broken = False
        frame.host.outcome.include(outcome)
    elif frame.caller and not frame.reports:
        step.run.clean.update([key] * (not outcome.faults))
    elif outcome.found or outcome.faults:
        step.run.outcomes.setdefault(key, outcome).include(outcome)


def _simple(statement: Simple, run: Run, frame: Frame) -> bool:
    verb = statement.verb
    if follower := _followers().get(verb, None if verb in _IDLE else _other):
        if frame.caller:
            run.budget -= max(1, (statement.span.end - statement.span.at) // _TOKENS_PER_STATEMENT)
        step = Step(
            run, frame, statement.span, verb if verb in _followers() and verb != "EXECUTE" else "EXEC"
        )

        def work() -> None:
            result = follower(statement.span.copy(), Scope(step, statement.span.code))
            if result and frame.results is not None:
                frame.results.append(result)
                step.outcome.moves = True

        given = len(frame.results or ())
        attempt(step, work, statement)
        # Nothing else reads a result set, so its faults are those of the statement that takes it.
        if frame.taker and (step.outcome.broken or len(frame.results or ()) > given):
            for cause in step.outcome.faults:
                frame.taker.fault(f"in {frame.context.process}, {cause}")
            frame.taker.outcome.mentions |= step.outcome.mentions
            frame.taker.outcome.moves |= bool(step.outcome.faults)
    return verb not in ("RETURN", "THROW")


def _loop(body: list[Statement], run: Run, frame: Frame) -> None:
    """Only the outermost loop is repeated, which repeats those inside it too."""
    state, size = frame.state, -1
    outermost, state.looping = not state.looping, True
    frame.loops += 1
    try:
        for _ in range(_MOST_ROUNDS if outermost else 1):
            state.choose([partial(follow, body, run, frame), lambda: True])
            frame.land(f"CONTINUE {frame.loops}")
            if not outermost or size == (size := state.size):
                break
        frame.land(f"BREAK {frame.loops}")
    finally:
        state.looping = not outermost
        frame.loops -= 1


def follow(body: list[Statement], run: Run, frame: Frame) -> bool:
    """Gives whether control goes on after the last statement."""
    goes_on = True
    for statement in body:
        if isinstance(statement, Simple):
            goes_on = _simple(statement, run, frame)
        elif isinstance(statement, Choice):
            arms = (partial(follow, arm, run, frame) for arm in statement.arms)
            goes_on = frame.state.choose(arms, frame.choice_of(statement.tests))
        else:
            goes_on = True
            _loop(statement.body, run, frame)
    return goes_on


def take_parameters(run: Run, frame: Frame, *, called: bool) -> None:
    """Give a module's parameters their defaults. Unless it is called, they may also be anything else."""
    assert frame.module is not None
    step = Step(run, frame, frame.module.span, "")
    for parameter in frame.module.parameters:
        default = parameter.default
        texts = (Text(default.copy().string()),) if default.peek() == STRING else ()
        known = called and (texts or default.peek() == "NULL")
        value = Value(texts=texts if known else texts + NOTHING.texts)
        frame.make(parameter.name, variables.of_table_type(step, parameter) or value)
