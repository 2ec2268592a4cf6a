"""Follows the statements that ran, in their order, and gives their flows."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from mssql_lineage.console import count
from mssql_lineage.model import Covered, Evidence, Flow, Name, Problem, Reading, fold
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.runtime.calls import Call, Ran, Request
from mssql_lineage.runtime.modules import Known, Modules
from mssql_lineage.tsql.definitions import Context, Module
from mssql_lineage.tsql.literals import with_blank_literals, without_literals
from mssql_lineage.tsql.statements import simple_statements

if TYPE_CHECKING:
    from mssql_lineage.tsql.workspace import Session

_LONGEST_TEXT = 2000
# Control flow is reported without its body, and a definition runs nothing.
_IDLE = re.compile(
    r"\s*(IF|WHILE|BEGIN|END|COMMIT|ROLLBACK|RETURN|PRINT|USE"
    r"|(CREATE|ALTER|CREATE\s+OR\s+ALTER)\s+(PROC|PROCEDURE|FUNCTION|TRIGGER|VIEW))\b",
    re.I,
)


def _stamp(time: datetime) -> str:
    return time.isoformat(timespec="seconds")


def _declarations(module: Module) -> list[str]:
    """Its table variables and #tables. No capture shows the first, and Query Store shows neither."""
    spans = (statement.span for statement in simple_statements(module.body))
    return [
        with_blank_literals(span.code.text[span.code.starts[span.at] : span.code.ends[span.end - 1] + 1])
        for span in spans
        if (span.peek() == "DECLARE" and "TABLE" in span.words[:4])
        or (span.words[:2] == ["CREATE", "TABLE"] and span.peek(2).startswith("#"))
    ]


class _Owner(NamedTuple):
    """The module that statements belong to."""

    context: Context
    #: What `inserted` and `deleted` stand for, in a trigger whose definition is known.
    table: Name | None = None


class _Replay:
    def __init__(self, options: ReadOptions, label: str, system: str, known: Known) -> None:
        self.options, self.label, self.system = options, label, system
        self.catalog = options.shared.workspace.catalog
        self.modules = Modules(self.catalog, known)
        self.blank, self.bare = cache(with_blank_literals), cache(without_literals)
        self.declarations = cache(_declarations)
        #: What each statement gave that uses no variable or #table, and so gives the same each time.
        self.settled: dict[tuple[str, Context], Reading] = {}
        #: The last run that gave each flow.
        self.last: dict[Flow, tuple[Ran, str]] = {}
        self.problems: dict[Problem, None] = {}
        self.coverage: dict[tuple[str, Context, str], Covered] = {}

    def call(self, call: Call, session: "Session", owner: _Owner) -> None:
        if call.level:
            session.enter()
        if call.ids:
            owner = self._enter_module(call, session, owner)
        for step in call.steps:
            if isinstance(step, Call):
                self.call(step, session, owner)
            elif call.ids:
                self._statement(step, session, owner)
            else:
                # Dynamic SQL takes the user's schema, not its procedure's, and can change the database.
                database = step.database or owner.context.database
                self._statement(
                    step, session, _Owner(owner.context._replace(database=database, schema="dbo"))
                )
        if call.level:
            session.leave()

    def _enter_module(self, call: Call, session: "Session", caller: _Owner) -> _Owner:
        home = Name(self.system, call.database or caller.context.database)
        name = self.modules.name(call, home, caller.context.schema)
        if name is None:
            self.problems[
                Problem(self.label, "", "a module that ran has no name; it may have been dropped")
            ] = None
            return _Owner(Context(*home[:2], "dbo", self.options.process, self.label))
        process = ".".join(filter(None, name[2:4]))
        owner = _Owner(Context(self.system, name.database, name.schema or "dbo", process, self.label))
        if module := self.catalog.modules.get(name.key):
            for text in self.declarations(module):
                session.run(text, owner.context)
            return owner._replace(
                table=self.catalog.resolve(module.on, module.context) if module.on else None
            )
        return owner

    def _statement(self, ran: Ran, session: "Session", owner: _Owner) -> None:
        text, context = self.blank(ran.text), owner.context
        if _IDLE.match(text):
            return
        if not text.strip() or not context.database:
            cause = "an event names no database; give --database, or capture the action database_name"
            empty = "an event has no statement text; capture with collect_statement = 1"
            self.problems[Problem(self.label, "", cause if text.strip() else empty)] = None
            return
        reading = self.settled.get((text, context))
        if reading is None:
            reading = session.run(text, context, line=ran.line)
            self.problems.update(dict.fromkeys(reading.problems))
            self.coverage.update({(text, context, each.status): each for each in reading.coverage})
            if reading.flows and "#" not in text and "@" not in text:
                self.settled[text, context] = reading
        verb = reading.coverage[-1].statement if reading.coverage else ""
        for flow in reading.flows:
            if (
                fold(flow.source.table) in ("inserted", "deleted")
                and flow.source.whole_table.key not in self.catalog.tables
            ):
                if owner.table is None:
                    cause = "the table of this trigger is not known; add its definition as a code feed"
                    self.problems[Problem(self.label, "", cause, context.process)] = None
                    continue
                flow = flow._replace(source=owner.table.with_column(flow.source.column))
            if flow not in self.last or self.last[flow][0].time <= ran.time:
                self.last[flow] = ran, verb

    def flows(self) -> Iterable[Flow]:
        for flow, (ran, verb) in self.last.items():
            text = self.bare(ran.text)
            text = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
            evidence = Evidence("run", "", 0, _stamp(ran.time), verb, ran.query_hash, text, ran.session)
            yield flow._replace(transformation=self.bare(flow.transformation), evidence=evidence)


def replay(
    requests: list[Request], options: ReadOptions, label: str, system: str, known: Known, now: datetime | None
) -> Reading:
    """Flows expire counting back from `now`. With None, none does."""
    state = _Replay(options, label, options.shared.aliases(system), known)
    client = _Owner(Context(state.system, options.database, "dbo", options.process, label))
    last = {request.session: request for request in requests}
    sessions: dict[str, Session] = {}
    for request in requests:
        if request.session not in sessions:
            sessions[request.session] = options.shared.workspace.session(follow_calls=False)
        state.call(request.batch, sessions[request.session], client)
        if request is last[request.session]:
            del sessions[request.session]

    age = timedelta(days=min(options.expire_days, timedelta.max.days))
    oldest = _stamp(now - age) if now and now - datetime.min.replace(tzinfo=UTC) > age else "0"

    def fresh(flow: Flow) -> bool:
        return flow.evidence.last_run >= oldest

    remarks = [
        f"{label} does not show the schema of {name}. Add its definition as a code feed to be sure of it."
        for name in sorted(state.modules.unsure)
    ]
    flows, coverage = list(filter(fresh, state.flows())), list(state.coverage.values())
    if old := len(state.last) - len(flows):
        remarks.append(f"Left out as expired: {count(old, 'flow')}, last run before {oldest[:10]}.")
    remarks.append(
        f"A flow stays until it has not run for {count(options.expire_days, 'day')} (expire_days)."
    )
    return Reading(flows, list(state.problems), keeps=fresh, coverage=coverage, remarks=remarks)
