"""Follows the statements of a call, in their order, and notes the last run that gave each flow."""

import re
from functools import cache

from mssql_lineage.model.catalog import CatalogObject, Usage, Use
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Covered, Problem, Reading
from mssql_lineage.readers.runtime.calls import Call, Ran
from mssql_lineage.readers.runtime.modules import Known, Modules
from mssql_lineage.tsql.session import Session
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.values import Relation
from mssql_lineage.tsql.syntax.definitions import Context, Module
from mssql_lineage.tsql.syntax.literals import with_blank_literals
from mssql_lineage.tsql.syntax.splitter import simple_statements
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import Unreadable

# Control flow is reported without its body, a definition runs nothing, and INSERT BULK has the client's rows.
_IDLE = re.compile(
    r"\s*(IF|WHILE|BEGIN|END|COMMIT|ROLLBACK|RETURN|PRINT|USE|INSERT\s+BULK"
    r"|(CREATE|ALTER|CREATE\s+OR\s+ALTER)\s+(PROC|PROCEDURE|FUNCTION|TRIGGER|VIEW))\b",
    re.I,
)
_PSEUDO = ("inserted", "deleted")
_RETURNED = "rows returned"


def _declarations(module: Module) -> list[str]:
    """Its table variables and #tables. No capture shows the first, and Query Store shows neither."""
    spans = (statement.span for statement in simple_statements(module.body))
    return [
        with_blank_literals(span.source())
        for span in spans
        if (span.peek() == "DECLARE" and "TABLE" in span.words[:4])
        or (span.words[:2] == ["CREATE", "TABLE"] and span.peek(2).startswith("#"))
    ]


def _before_exec(text: str) -> str | None:
    """The text before its EXEC, if it has one. That is a parameter list, an INSERT, or nothing."""
    if "EXEC" not in text.upper():
        return None
    try:
        code = Code(text)
    except Unreadable:
        return None
    span = code.span()
    span.until(("EXEC", "EXECUTE"))
    return text[: code.starts[span.at]] if span else None


class CallInterpreter:
    def __init__(self, catalog: Catalog, known: Known, client: Context) -> None:
        """`client` is where a statement outside any module stands."""
        self._catalog, self._client = catalog, client
        self._blank, self._declarations = cache(with_blank_literals), cache(_declarations)
        self._before_exec = cache(_before_exec)
        #: What each statement gave that uses no variable or #table, and so gives the same each time.
        self._settled: dict[tuple[str, Context], Reading] = {}
        self.modules = Modules(catalog, known)
        #: The last run that gave each flow, and its main word.
        self.last: dict[Flow, tuple[Ran, str]] = {}
        #: The same for each usage, and the modules that ran, by their full names.
        self.last_usages: dict[tuple[Name, str, Use], tuple[Usage, Ran]] = {}
        self.ran: dict[str, CatalogObject] = {}
        self.problems: dict[Problem, None] = {}
        self.coverage: dict[tuple[str, Context, str], Covered] = {}

    def _problem(self, cause: str, process: str = "") -> None:
        self.problems[Problem(self._client.file, "", cause, process)] = None

    def follow(
        self, call: Call, session: Session, context: Context, results: list[Relation] | None = None
    ) -> None:
        """`results` takes the rows that the call returns."""
        if call.level:
            session.enter()
        if call.ids:
            context = self._enter_module(call, session, context)
        calls: list[Call] = []
        # A statement is reported after the calls that it made.
        for step in call.steps:
            if isinstance(step, Call):
                calls.append(step)
                continue
            # Dynamic SQL takes the user's schema, not its procedure's, and can change the database.
            own = (
                context
                if call.ids
                else context._replace(database=step.database or context.database, schema="dbo")
            )
            insert = self._before_exec(self._blank(step.text)) if calls else None
            returned: list[Relation] | None = [] if insert and "INSERT" in insert.upper() else None
            for inner in calls:
                self.follow(inner, session, context, results if returned is None else returned)
            calls = []
            if returned is None:
                self._statement(step, self._blank(step.text), session, own, results)
            for rows in returned or ():
                session.frame.pseudo_tables[_RETURNED] = rows
                self._statement(step, f"{insert} SELECT * FROM [{_RETURNED}]", session, own, None)
        for inner in calls:
            self.follow(inner, session, context, results)
        if call.level:
            session.leave()

    def _enter_module(self, call: Call, session: Session, caller: Context) -> Context:
        home = self._client._replace(database=call.database or caller.database)
        name = self.modules.name(call, Name(home.system, home.database), caller.schema)
        if name is None:
            self._problem("a module that ran has no name; it may have been dropped")
            return home
        # Its full name, until the load can tell whether it has a namesake.
        process, module = str(name), self._catalog.modules.get(name.key)
        self.ran[process] = CatalogObject(name, module.kind if module else "procedure", process=process)
        context = home._replace(database=name.database, schema=name.schema or "dbo", process=process)
        if module:
            for text in self._declarations(module):
                session.run(text, context)
            if module.on:
                table = self._catalog.relation(self._catalog.resolve(module.on, module.context))
                session.frame.pseudo_tables.update(dict.fromkeys(_PSEUDO, table))
        return context

    def _read(
        self, text: str, line: int, session: Session, context: Context, results: list[Relation] | None
    ) -> Reading:
        if results is None and (known := self._settled.get((text, context))):
            return known
        # Asked for an EXEC's rows, the session would follow its code, whether that ran or not.
        reading = session.run(text, context, line, results if self._before_exec(text) is None else None)
        self.problems.update(dict.fromkeys(reading.problems))
        self.coverage.update({(text, context, each.status): each for each in reading.coverage})
        if (reading.flows or reading.usages) and not any(mark in text for mark in ("#", "@", _RETURNED)):
            self._settled[text, context] = reading
        return reading

    def _statement(
        self, ran: Ran, text: str, session: Session, context: Context, results: list[Relation] | None
    ) -> None:
        if _IDLE.match(text):
            return
        if not text.strip():
            self._problem("an event has no statement text; capture with collect_statement = 1")
            return
        if not context.database:
            self._problem("an event names no database; give --database, or capture the action database_name")
            return
        reading = self._read(text, ran.line, session, context, results)
        verb = reading.coverage[-1].statement if reading.coverage else ""
        for usage in reading.usages:
            key, is_pseudo = (usage.name, usage.process, usage.use), fold(usage.name.table) in _PSEUDO
            if not is_pseudo and (key not in self.last_usages or self.last_usages[key][1].time <= ran.time):
                self.last_usages[key] = usage, ran
        for flow in reading.flows:
            if flow.process != context.process:
                # An INSERT EXEC whose call was not captured is read from code. Only the INSERT surely ran.
                continue
            if fold(flow.source.table) in _PSEUDO and flow.source.whole_table.key not in self._catalog.tables:
                self._problem(
                    "the table of this trigger is not known; add its code as a feed", context.process
                )
            elif flow not in self.last or self.last[flow][0].time <= ran.time:
                self.last[flow] = ran, verb
