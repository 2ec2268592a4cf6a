"""Follows statements in their order, through branches and loops. One bad statement costs only itself."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from mssql_lineage.tsql.queries import expressions
from mssql_lineage.tsql.state import unread
from mssql_lineage.tsql.state.catalog import DEFAULT_DATABASE, Catalog
from mssql_lineage.tsql.state.frame import Frame
from mssql_lineage.tsql.state.outcome import Outcome
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.step import Run, Step
from mssql_lineage.tsql.state.texts import new_choice
from mssql_lineage.tsql.state.values import Relation, either
from mssql_lineage.tsql.statements import (
    annotations,
    calls,
    folding,
    structure,
    tables,
    unrolling,
    variables,
    writes,
)
from mssql_lineage.tsql.statements.repeats import unless_repeated
from mssql_lineage.tsql.syntax.splitter import LABEL, WRITES, Choice, Simple, Statement
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, NAME, STARTERS, STRING, Unreadable

#: Times that a loop is followed, at most. Each lets a value pass one more variable that is set after its use.
_MOST_ROUNDS = 8
#: Against the budget of a run, a long statement counts as several.
_TOKENS_PER_STATEMENT = 40
#: The last four, because sqlglot accepts much that is not T-SQL, and gives it a tree of an unexpected shape.
_FAILURES = (Unreadable, RecursionError, AttributeError, LookupError, TypeError, ValueError)
ODD_FORM = "its form is not understood"
_BEFORE_A_COUNT = frozenset(("TOP", "OFFSET", "NEXT", "FIRST"))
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
        frame.deferred_faults.setdefault("", []).extend(scope.step.outcome.faults)
    else:
        _read_only(scope.step, span, _expression)
    frame.note_exit()


def _expression(span: Span, scope: Scope) -> None:
    """Only a query, a trigger's UPDATE() or a user's function can name an object in one."""
    words = span.words
    if "SELECT" in words or "UPDATE" in words or (NAME, "(") in pairwise(words):
        expressions.of_span(span, scope)


def _after_first_word(span: Span, scope: Scope) -> None:
    """IF, WHILE and PRINT."""
    span.skip()
    _expression(span, scope)


def _read_only(outer: Step, span: Span, work: Callable[[Span, Scope], None]) -> None:
    """Follow something only for its usages, apart from the statement that it is in."""
    step = Step(outer.run, outer.frame, span, outer.outcome.verb)
    step.only_reads = True
    if step.notes_usages:
        attempt(step, partial(work, span.copy(), Scope(step, span.code)), None)


def _row_counts(step: Step) -> None:
    """The count of a TOP, OFFSET or FETCH is left out before parsing, and may be a query."""
    span, words = step.span, step.span.code.words
    if _BEFORE_A_COUNT.isdisjoint(span.words):
        return
    for at in range(span.at + 1, span.end):
        if words[at] == "(" and words[at - 1] in _BEFORE_A_COUNT:
            _read_only(step, Span(span.code, at, span.code.closers.get(at, at) + 1), _expression)


def _print(span: Span, scope: Scope) -> None:
    _read_only(scope.step, span, _after_first_word)


def _of_table(span: Span, scope: Scope) -> None:
    whole = span.copy()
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
        tables.truncate(span, scope)
    if whole.peek() in ("CREATE", "ALTER"):
        _read_only(scope.step, whole, structure.note_names)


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
        scope.step.outcome.moves_data = True
    elif span.at == 0 and span.is_name() and (span.peek(1)[:1] in ("", "@", STRING, "0")):
        _execute(span, scope)
    else:
        raise span.expected("a statement")


_HANDLERS: dict[str, Callable[[Span, Scope], Relation | None]] = {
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
    "PRINT": _print,
    **dict.fromkeys(("ADD", "DROP"), annotations.classification),
}


def _note_unread(step: Step) -> None:
    """A statement that loses no flow is a problem only if it may name something that was not seen."""
    span, outcome = step.span, step.outcome
    if span.has_hole() and "FROM" in span.words:
        outcome.unread["part of its text is known only at run time"] = None
    if outcome.unread and step.notes_usages:
        unread.note_possible_uses(step)
        runs_it = step.frame.exec_statement
        apart = Outcome(runs_it.outcome.verb if runs_it else outcome.verb, outcome.place)
        apart = step.run.outcomes.setdefault(outcome.place, apart)
        apart.faults |= outcome.unread
        apart.may_use(outcome)


def attempt(step: Step, work: Callable[[], object], key: object) -> None:
    """Do a statement's work, and note how it went."""
    outcome, frame = step.outcome, step.frame
    try:
        work()
    except _FAILURES as cause:
        if isinstance(cause, RecursionError) and (log := step.catalog.journal.log):
            # Another process may have more of its stack left.
            log.complete = False
        outcome.parse_failed = True
        outcome.moves_data = not step.only_reads
        if not step.span.has_hole():
            other = "it is nested too deeply" if isinstance(cause, RecursionError) else ODD_FORM
            step.cannot_read(str(cause) if isinstance(cause, Unreadable) else other)
        if not step.only_reads:
            variables.invalidate(step)
    if not outcome.moves_data:
        _note_unread(step)
        return
    if step.span.has_hole():
        whole = step.span.words == [HOLE]
        step.fault(f"{'' if whole else 'part of '}its text is known only at run time")
    if outcome.faults:
        unread.note_possible_uses(step)
    else:
        _note_unread(step)
    if frame.exec_statement:
        outcome.parse_failed = False
        frame.exec_statement.outcome.include(outcome)
    elif frame.caller and not frame.counts_in_coverage:
        if not outcome.faults:
            step.run.resolved_by_caller.add((outcome.place, step.span.at))
    elif outcome.has_sources or outcome.faults:
        step.run.outcomes.setdefault(key, outcome).include(outcome)


def _simple(statement: Simple, run: Run, frame: Frame) -> None:
    verb = statement.verb
    if handler := _HANDLERS.get(verb, None if verb in _IDLE else _other):
        if frame.caller and verb not in ("PRINT", "ADD", "DROP"):
            run.budget -= max(1, (statement.span.end - statement.span.at) // _TOKENS_PER_STATEMENT)
        step = Step(run, frame, statement.span, verb if verb in _HANDLERS and verb != "EXECUTE" else "EXEC")

        def work() -> None:
            with folding.exact_values(step):
                result = handler(statement.span.copy(), Scope(step, statement.span.code))
            if result and frame.results is not None:
                frame.results.append(result)
                step.outcome.moves_data = True
            elif result and not step.callee:
                run.result_sets.append(result)

        given = len(frame.results or ())
        attempt(step, work, statement)
        _row_counts(step)
        # Nothing else reads a result set, so its faults are those of the statement that takes it.
        if frame.result_consumer and (step.outcome.parse_failed or len(frame.results or ()) > given):
            for cause in step.outcome.faults:
                frame.result_consumer.faults[f"in {frame.context.process}, {cause}"] = None
            frame.result_consumer.mentions |= step.outcome.mentions
            frame.result_consumer.moves_data |= bool(step.outcome.faults)


def _test(test: Span, run: Run, frame: Frame) -> None:
    _read_only(Step(run, frame, test, "IF"), test, _after_first_word)


def _loop(body: list[Statement], run: Run, frame: Frame) -> None:
    state = frame.state
    outermost, state.looping = not state.looping, True
    frame.loops += 1
    try:
        for again in range(_MOST_ROUNDS if outermost else 1):
            before = state.now() if again else None
            state.choose([partial(follow, body, run, frame), lambda: True])
            frame.land(f"CONTINUE {frame.loops}")
            if before and not state.growth_since(before):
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
            goes_on = statement.verb not in ("RETURN", "THROW")
            unless_repeated(
                statement.verb, statement.span, run, frame, partial(_simple, statement, run, frame)
            )
        elif isinstance(statement, Choice):
            for test in statement.tests:
                unless_repeated("IF", test, run, frame, partial(_test, test, run, frame))
            arms = (partial(follow, arm, run, frame) for arm in statement.arms)
            goes_on = frame.state.choose(arms, frame.choice_of(statement.tests))
        else:
            goes_on = True
            _read_only(Step(run, frame, statement.test, "WHILE"), statement.test, _after_first_word)
            if not unrolling.unrolled(statement, run, frame):
                _loop(statement.body, run, frame)
    return goes_on


def _nested_write(span: Span, step: Step, ctes: dict[str, Relation]) -> Relation | None:
    return writes.write(span, Scope(step, span.code, ctes=ctes))


def new_run(catalog: Catalog, *, follow_calls: bool = True) -> Run:
    return Run(catalog, follow, _nested_write, follow_calls)
