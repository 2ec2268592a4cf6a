"""A step of a tool other than SQL Server, such as a query of a report, that names tables or runs SQL."""

import re
from collections.abc import Callable, Mapping

from mssql_lineage.model.catalog import Usage, Use
from mssql_lineage.model.external_names import is_local
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.code_folder import system_of
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.tsql.queries import sources
from mssql_lineage.tsql.state.catalog import DEFAULT_DATABASE
from mssql_lineage.tsql.state.frame import Frame, Slot
from mssql_lineage.tsql.state.scope import Scope, column_of
from mssql_lineage.tsql.state.step import Run, Step
from mssql_lineage.tsql.state.values import OPAQUE, Relation, Value, either_relation
from mssql_lineage.tsql.statements import interpreter
from mssql_lineage.tsql.syntax.batches import batches
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.splitter import split
from mssql_lineage.tsql.syntax.tokens import Code

_LONGEST_TEXT = 200


def client_rows(results: list[Relation], step: Step, fault: Callable[[str], None]) -> Relation:
    """The rows that a client gets: the first result set, or any later one of the same columns.

    A procedure may have several, as when it first gives an empty one to declare its columns.
    """
    if not (results or step.outcome.faults):
        fault("its SQL gives no rows that could be found")
    first, *others = results or [OPAQUE]
    for other in others:
        if other.positions.keys() == first.positions.keys():
            first = either_relation(first, other)
    return first


class OuterStep:
    """Its flows, usages and problems go into `run`, which `Workspace.followed` hands out."""

    def __init__(self, run: Run, options: ReadOptions, process: str, file: str, line: int, verb: str) -> None:
        self._options = options
        self.models = options.shared.models
        self.step = Step(run, Frame(Context("", "", "dbo", process, file)), Code("", line).span(), verb)

    def attempt(self, work: Callable[[], object], key: object = None) -> None:
        """Do the step's work. If that raises `Unreadable`, it is a problem, and the earlier flows stay.

        Attempts with one key are one step that is followed again, and count once.
        """
        outcome = self.step.outcome
        outcome.moves_data = outcome.is_whole_process = True
        interpreter.attempt(self.step, work, self if key is None else key)

    def fault(self, cause: str) -> None:
        self.step.fault(cause)

    def database(self, server: str, database: str) -> Context:
        """Where a connection leads. This machine is the feed's own system."""
        options = self._options
        system = system_of(options) if not server or is_local(server) else options.shared.system_at(server)
        place = options.shared.aliases.place(system, database or options.database or DEFAULT_DATABASE)
        return self.step.frame.context._replace(system=place.system, database=place.database)

    def note(self, name: Name, use: Use, text: str = "", *, certain: bool = True) -> None:
        place, shown = self.step.outcome.place, re.sub(r"\s+", " ", text).strip()[:_LONGEST_TEXT]
        if name.system:
            self.step.run.usages[name, use, place] = Usage(
                name, place.process, use, *place[1:], shown, certain
            )

    def table(self, context: Context, parts: tuple[str, ...], use: Use = "read") -> Relation:
        """A table or view by its name's last parts, past any synonym."""
        inner = Step(self.step.run, Frame(context), self.step.span, "")
        inner.notes_usages = False
        relation = sources.named(parts, Scope(inner, inner.span.code), 0).relation
        self.step.outcome.faults |= inner.outcome.faults
        if relation.base:
            self.note(relation.base, use, ".".join(parts))
        return relation

    def column(self, rows: Relation, name: str, use: Use = "read") -> Value:
        """A column by its name. That uses the permanent column which it copies under the same name."""
        value = column_of(self.step, rows, name)
        if value.base and fold(value.base.column) == fold(name):
            self.note(value.base, use, name)
        elif rows.base and not rows.derived:
            self.note(rows.base.with_column(name), use, name)
        return value

    def sql(
        self,
        context: Context,
        text: str,
        given: Mapping[str, Slot] | None = None,
        *,
        has_results: bool = True,
    ) -> list[Relation]:
        """Follow SQL with these variables, and give its result sets, those of procedures too."""
        frame, results = Frame(context), list[Relation]()
        frame.exec_statement, frame.results = self.step.as_exec_statement(), results if has_results else None
        for batch, _ in batches(text):
            for name, value in (given or {}).items():
                frame.make(fold(name), value)
            interpreter.follow(split(Code(batch).span()), self.step.run, frame)
        return results

    def query(self, context: Context, text: str, given: Mapping[str, Value] | None = None) -> Relation:
        return client_rows(self.sql(context, text, given), self.step, self.fault)

    def put(self, value: Value, target: Name) -> None:
        """Give the flows of a value that lands in a column, or in a whole table."""
        self.step.outcome.has_sources |= value.has_sources
        self.step.put(value, target)
