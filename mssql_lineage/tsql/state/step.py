"""One statement as it is followed, and what a run over many statements has found."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from mssql_lineage.model.catalog import Usage, Use
from mssql_lineage.model.flows import Evidence, Flow, Kind, combine
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Defect
from mssql_lineage.tsql.state import uncertainty
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.frame import ExecStatement, Frame
from mssql_lineage.tsql.state.job_calls import JobCall
from mssql_lineage.tsql.state.outcome import Outcome, Place
from mssql_lineage.tsql.state.values import Mention, Relation, Sources, Value
from mssql_lineage.tsql.syntax.definitions import Module
from mssql_lineage.tsql.syntax.splitter import Statement
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, Parts

#: Statements that one procedure or script may have followed for it in others, and in dynamic SQL.
MOST_FOLLOWED = 10_000
_LONGEST = 1000


def with_both(known: Flow, again: Flow) -> Flow:
    """Generated code may state one flow thousands of times, so only its first expressions are kept."""
    if again == known:
        return known
    adds_text = again.transformation and len(known.transformation) < _LONGEST
    return combine(known, again) if adds_text or known.evidence.uncertain else known


@dataclass
class Run:
    """What following one module or script gave."""

    catalog: Catalog
    #: The interpreter's own entries, for code below it: a call has a body, and a query may read a write.
    follow: Callable[[list[Statement], "Run", Frame], bool]
    write: Callable[[Span, "Step", dict[str, Relation]], Relation | None]
    follow_calls: bool = True
    flows: dict[tuple[Name, Name, str, Kind], Flow] = field(default_factory=dict)
    #: For a flow found inside a called procedure, that procedure. It may have the flow without any caller.
    callee_flows: dict[tuple[Name, Name, str, Kind], Module] = field(default_factory=dict)
    outcomes: dict[object, Outcome] = field(default_factory=dict)
    #: The place and position of called procedures' statements that had no fault, given what was passed.
    resolved_by_caller: set[object] = field(default_factory=set)
    usages: dict[Hashable, Usage] = field(default_factory=dict)
    defects: dict[Defect, None] = field(default_factory=dict)
    #: The rows that it sends to its client, and the procedures that it lets send theirs.
    result_sets: list[Relation] = field(default_factory=list)
    callees: list[Module] = field(default_factory=list)
    #: The tables and views that its statements make as they run, each with its kind.
    made: dict[Name, tuple[str, Place]] = field(default_factory=dict)
    #: Its calls that make or change SQL Agent jobs. None where jobs are not read, as in a package's task.
    job_calls: list[JobCall] | None = None
    is_job_step: bool = False
    budget: int = MOST_FOLLOWED

    def depend_on(self, key: Hashable) -> None:
        self.catalog.depend_on(key)


class Step:
    def __init__(self, run: Run, frame: Frame, span: Span, verb: str) -> None:
        self.run, self.frame, self.span, self.catalog = run, frame, span, run.catalog
        place = Place(frame.context.process, frame.context.file, span.line)
        #: The procedure that this is in, if a caller's run is following it.
        self.callee: Module | None = frame.module if frame.caller else None
        #: The statement at its place: itself, or the one that runs it as dynamic SQL.
        self.written = span
        if frame.exec_statement:
            _, place, self.written, self.callee = frame.exec_statement
        #: How the names that it meets now are used.
        self.use: Use = "read"
        #: It is followed only for its usages, so it moves no data even if it cannot be parsed.
        self.only_reads = False
        self.outcome: Outcome = Outcome(verb, place)

    def as_exec_statement(self) -> ExecStatement:
        if origin := self.frame.text_origin:
            return ExecStatement(self.outcome, origin.place, origin.span, self.callee)
        return ExecStatement(self.outcome, self.outcome.place, self.written, self.callee)

    @cached_property
    def notes_usages(self) -> bool:
        """A called procedure has its usages from its own run, but for SQL made of its caller's text."""
        in_dynamic_sql = self.frame.exec_statement is not None
        return not self.callee or (in_dynamic_sql and any(frame.text_origin for frame in self.frame.chain))

    @contextmanager
    def using(self, use: Use) -> Iterator[None]:
        before, self.use = self.use, use
        try:
            yield
        finally:
            self.use = before

    @contextmanager
    def only_for_usages(self, use: Use) -> Iterator[None]:
        """For a part that gives no flow, so that its faults are not the statement's."""
        faults = dict(self.outcome.faults)
        try:
            with self.using(use):
                yield
        finally:
            self.outcome.faults = faults

    def cannot_read(self, cause: str) -> None:
        self.outcome.faults[cause] = self.outcome.unread[cause] = None

    def fault(self, cause: str) -> None:
        self.outcome.faults[cause] = None

    def defect(self, rule: str, name: Name, message: str, detail: str = "") -> None:
        """SQL Server would refuse this statement. Of one with a hole, that cannot be told."""
        if self.notes_usages and not self.span.has_hole():
            self.run.defects[Defect(rule, name, message, *self.outcome.place, detail)] = None

    def resolve(self, parts: Parts) -> Name:
        name = self.catalog.resolve(parts, self.frame.context)
        self.run.depend_on(name.key)
        if "$(" in (text := "".join(name)):
            self.cannot_read(
                f"the SQLCMD variable {text[text.index('$(') :].partition(')')[0]}) has no value"
            )
        return name

    def lacks_database(self, name: Name) -> bool:
        """Dynamic SQL may USE, or run in, a database that is known only at run time."""
        if lacks := HOLE in name.system + name.database:
            self.cannot_read("its database is known only at run time")
        return lacks

    def _evidence(self, source: Name, target: Name) -> Evidence:
        process, file, line = self.outcome.place
        if not isinstance(source, Mention) or source.place is None:
            return Evidence("code", file, line)
        if source.place.process != process and source.is_called:
            via = source.place
            return Evidence("code", file, line, via_process=via.process, via_file=via.file, via_line=via.line)
        # A view is one statement, so its line would say little.
        in_view = self.outcome.verb == "VIEW" and target.column and source.place.file == file
        return Evidence("code", file, source.place.line if in_view else line)

    def emit(self, sources: Sources, target: Name, kind: Kind) -> None:
        process, flows = self.outcome.place.process, self.run.flows
        for given, how in sources.items():
            source = uncertainty.plain(given)
            # A source with no system is a function's parameter. A column copied to itself has not moved.
            if source.system and (source != target or (how and source.column)):
                evidence = self._evidence(given, target)
                if uncertainty.is_marked(given):
                    evidence = evidence._replace(uncertain=True)
                flow = Flow(source, target, process, kind, how, "", evidence)
                key = (flow.source, target, process, kind)
                known = flows.get(key)
                flows[key] = with_both(known, flow) if known else flow
                if self.callee and known is None:
                    self.run.callee_flows[key] = self.callee
                elif not self.callee:
                    self.run.callee_flows.pop(key, None)

    def put(self, value: Value, target: Name) -> None:
        """Give the flows of a value that lands in a permanent column."""
        self.emit(value.direct, target, "direct")
        if value.steering:
            self.emit(
                {n: how for n, how in value.steering.items() if n not in value.direct}, target, "indirect"
            )
        if value.rows:
            self.emit(value.rows, target.whole_table, "indirect")
