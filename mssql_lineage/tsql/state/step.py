"""One statement as it is followed, and what a run over many statements has found."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from mssql_lineage.model.flows import Evidence, Flow, Kind, combine
from mssql_lineage.model.names import Name
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.frame import ExecStatement, Frame
from mssql_lineage.tsql.state.outcome import Outcome, Place
from mssql_lineage.tsql.state.values import Relation, Sources, Value
from mssql_lineage.tsql.syntax.definitions import Module
from mssql_lineage.tsql.syntax.splitter import Statement
from mssql_lineage.tsql.syntax.tokens import HOLE, Parts, Span

#: Statements that one procedure or script may have followed for it in others, and in dynamic SQL.
MOST_FOLLOWED = 10_000
_LONGEST = 1000


def with_both(known: Flow, again: Flow) -> Flow:
    """Generated code may state one flow thousands of times, so only its first expressions are kept."""
    return combine(known, again) if again.transformation and len(known.transformation) < _LONGEST else known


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
    #: The statements of called procedures that had no fault, given what the caller passed.
    resolved_by_caller: set[object] = field(default_factory=set)
    budget: int = MOST_FOLLOWED
    _versions_seen: dict[Hashable, int] = field(default_factory=dict)

    def depend_on(self, key: Hashable) -> None:
        self._versions_seen.setdefault(key, self.catalog.versions.get(key, 0))

    @property
    def stale(self) -> bool:
        """Whether more has been learned of something that it asked about."""
        versions = self.catalog.versions
        return any(versions.get(key, 0) != version for key, version in self._versions_seen.items())


class Step:
    def __init__(self, run: Run, frame: Frame, span: Span, verb: str) -> None:
        self.run, self.frame, self.span, self.catalog = run, frame, span, run.catalog
        place = Place(frame.context.process, frame.context.file, span.line)
        #: The procedure that this is in, if a caller's run is following it.
        self.callee: Module | None = frame.module if frame.caller else None
        if frame.exec_statement:
            place, self.callee = frame.exec_statement.place, frame.exec_statement.callee
        self.outcome: Outcome = Outcome(verb, place)

    def as_exec_statement(self) -> ExecStatement:
        return ExecStatement(self.outcome, self.frame.text_origin or self.outcome.place, self.callee)

    def fault(self, cause: str) -> None:
        self.outcome.faults[cause] = None

    def resolve(self, parts: Parts) -> Name:
        name = self.catalog.resolve(parts, self.frame.context)
        self.run.depend_on(name.key)
        if "$(" in (text := "".join(name)):
            self.fault(f"the SQLCMD variable {text[text.index('$(') :].partition(')')[0]}) has no value")
        return name

    def lacks_database(self, name: Name) -> bool:
        """Dynamic SQL may USE, or run in, a database that is known only at run time."""
        if lacks := HOLE in name.system + name.database:
            self.fault("its database is known only at run time")
        return lacks

    def emit(self, sources: Sources, target: Name, kind: Kind) -> None:
        process, file, line = self.outcome.place
        flows, evidence = self.run.flows, Evidence("code", file, line)
        for source, how in sources.items():
            # A source with no system is a function's parameter. A column copied to itself has not moved.
            if source.system and (source != target or (how and source.column)):
                key, flow = (
                    (source, target, process, kind),
                    Flow(source, target, process, kind, how, "", evidence),
                )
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
