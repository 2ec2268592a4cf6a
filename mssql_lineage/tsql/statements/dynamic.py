"""Follows dynamic SQL: each text that the string may hold, with holes where it is known only at run time."""

from collections.abc import Callable
from functools import lru_cache, partial

from mssql_lineage.base.limits import MAX_SQL_TEXTS
from mssql_lineage.tsql.constants.system_views import view_of
from mssql_lineage.tsql.queries import expressions
from mssql_lineage.tsql.state import run_time_names, unread
from mssql_lineage.tsql.state.catalog import DEFAULT_DATABASE
from mssql_lineage.tsql.state.frame import Frame, Slot
from mssql_lineage.tsql.state.outcome import Outcome
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.step import Run, Step
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT
from mssql_lineage.tsql.state.values import NOTHING, OPAQUE, Relation, Value
from mssql_lineage.tsql.statements import known_values
from mssql_lineage.tsql.statements.arguments import (
    Argument,
    bind,
    enter_trigger,
    may_nest,
    note_unknown_text,
    return_outputs,
    take_parameters,
)
from mssql_lineage.tsql.statements.rounds import given_to_text, once_in_loop
from mssql_lineage.tsql.statements.views import follow_view
from mssql_lineage.tsql.syntax.definitions import Context, Module, module_start, parameters_of, read_module
from mssql_lineage.tsql.syntax.splitter import Simple, Statement, split
from mssql_lineage.tsql.syntax.tokens import Code, Span, mentions_in
from mssql_lineage.tsql.syntax.words import HOLE, Parts, Unreadable

#: Marks a statement whose text was read as definitions, when they were gathered.
GATHERED = "gathered"


@lru_cache(maxsize=8 * MAX_SQL_TEXTS)
def _read(text: str) -> tuple[Code, list[Statement]]:
    code = Code(text)
    if any(len(parts) > 1 and not parts[-1] for parts in set(code.parts)):
        # A control row has no name here, and an IF that is not known may keep it from this text.
        raise Unreadable("a name ends in a dot")
    return code, [] if module_start(code.span()) else split(code.span())


def _note_module(module: Module, span: Span, step: Step, frame: Frame) -> None:
    """A module that is made at run time gives no flows, but the code that makes it names all that it does."""
    aside = Run(step.catalog, step.run.follow, step.run.write, follow_calls=False, usages=step.run.usages)
    outcome = Outcome(step.outcome.verb, step.outcome.place)
    inner = Frame(
        frame.context,
        module=module,
        exec_statement=step.as_exec_statement()._replace(outcome=outcome, callee=None),
    )
    head = Step(aside, inner, module.span, "")
    try:
        read_module(module, span)
        take_parameters(aside, inner, called=False)
        enter_trigger(module, head)
        aside.follow([Simple(module.query, "SELECT")] if module.query else module.body, aside, inner)
    except Unreadable:
        outcome.parse_failed = True
    if outcome.parse_failed or module.span.has_hole():
        step.outcome.unread[f"the {module.kind} that it makes is not fully known"] = None
        step.outcome.mentions |= module.span.mentions()
        step.outcome.tables |= unread.table_patterns(module.span, head)


def _define(code: Code, step: Step, frame: Frame) -> None:
    span = code.span()
    kind, parts = module_start(span) or ("", ())
    if kind == "view":
        step.outcome.moves_data = True
        if span.has_hole() or HOLE in "".join(parts):
            step.fault("part of its text is known only at run time")
        if HOLE not in "".join(parts):
            module = Module(kind, step.catalog.resolve(parts, frame.context), frame.context, code.span())
            read_module(module, span)
            inner = Step(step.run, frame, code.span(), "VIEW")
            follow_view(module, inner)
            step.run.made.setdefault(module.name, ("view", inner.outcome.place))
            if inner.outcome.faults:
                unread.note_possible_uses(inner)
            step.outcome.include(inner.outcome)
    elif kind and step.notes_usages:
        _note_module(
            Module(kind, step.catalog.full_name(parts, frame.context), frame.context, code.span()),
            span,
            step,
            frame,
        )


def _one(text: str, step: Step, frame: Frame, prepare: Callable[[Frame], dict[str, str]]) -> bool:
    try:
        code, body = _read(text := run_time_names.settled(text, step))
        outputs = prepare(frame)
        _define(code, step, frame)
        return_outputs(step, frame, step.run.follow(body, step.run, frame), outputs)
    except Unreadable as cause:
        step.outcome.moves_data = True
        step.outcome.mentions |= mentions_in(text)
        if HOLE in text:
            step.outcome.tables.add(unread.anything(step))
        step.fault("part of its text is known only at run time" if HOLE in text else f"in its text, {cause}")
    return True


def follow_text(text: str, step: Step) -> None:
    """Follow text for which this step answers."""
    _one(text, step, Frame(step.frame.context, exec_statement=step.as_exec_statement()), lambda _: {})


def _pasted(text: Value) -> Value:
    """A system view gives a text its names, and no values."""
    direct = {name: how for name, how in text.direct.items() if not view_of((name.schema, name.table))}
    return text._replace(direct=direct)


def _run(
    text: Slot,
    scope: Scope,
    context: Context,
    found: list[Relation] | None,
    prepare: Callable[[Frame], dict[str, str]] = lambda _: {},
) -> None:
    step, state = scope.step, scope.step.frame.state
    if (GATHERED, step.span.at) in scope.code.memo or not (step.run.follow_calls or found is not None):
        return
    if (state.skips_dynamic_sql and any(word[0] == "@" for word in step.span.words)) or not may_nest(step):
        return
    texts = dict.fromkeys(each for each, _ in (text.texts if isinstance(text, Value) else ()) or UNKNOWN_TEXT)

    if any(HOLE in each for each in texts):
        note_unknown_text(step)

    given = given_to_text(text, step) if state.looping and found is None else None

    def arm(each: str) -> Callable[[], bool]:
        frame = Frame(
            context._replace(schema="dbo"),
            state,
            step.frame,
            exec_statement=step.as_exec_statement(),
            results=found,
        )
        frame.sql_text_value = _pasted(text) if isinstance(text, Value) else NOTHING
        follow = partial(_one, each, step, frame, prepare)
        return follow if given is None else partial(once_in_loop, each, given, step, follow)

    state.choose(map(arm, texts))
    if found is not None and not found and step.outcome.faults:
        found.append(OPAQUE)


def in_brackets(span: Span, scope: Scope, found: list[Relation] | None) -> None:
    """EXEC (text), which may run AT another server."""
    items, context = list(span.group().items()), scope.step.frame.context
    if not items:
        raise span.expected("text to run")
    span.until(("AT",))
    if span.take("AT"):
        system = scope.step.catalog.system_of(span.name()[-1])
        context = context._replace(system=system, database=DEFAULT_DATABASE)
    text, *placeholder_values = (
        expressions.of_span(each.copy().until(("OUT", "OUTPUT")), scope) for each in items
    )
    text = known_values.exact(items[0], scope.step, text)

    def prepare(frame: Frame) -> dict[str, str]:
        frame.placeholder_values = placeholder_values
        return {}

    _run(text, scope, context, found, prepare)


def with_parameters(
    name: Parts, arguments: list[Argument], scope: Scope, found: list[Relation] | None
) -> None:
    """sp_executesql, which runs in the database that its own name gives."""
    if not arguments:
        return
    context = scope.step.frame.context
    home = scope.step.catalog.full_name(name, context)
    listed = arguments[1].slot if len(arguments) > 1 else None

    def prepare(frame: Frame) -> dict[str, str]:
        known = [text for text, _ in listed.texts if HOLE not in text] if isinstance(listed, Value) else []
        return bind(frame, parameters_of(Code(known[0]).span()) if known else [], arguments[2:])

    _run(
        arguments[0].slot, scope, context._replace(system=home.system, database=home.database), found, prepare
    )
