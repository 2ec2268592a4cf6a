"""Follows text that comes a piece at a time, as on one connection: captured runs, or a package's tasks."""

from mssql_lineage.model.reading import Reading
from mssql_lineage.tsql import coverage
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.frame import Frame
from mssql_lineage.tsql.state.outcome import Outcome, Place
from mssql_lineage.tsql.state.values import Relation
from mssql_lineage.tsql.statements import interpreter
from mssql_lineage.tsql.syntax import batches
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.splitter import split
from mssql_lineage.tsql.syntax.tokens import Code, mentions_in
from mssql_lineage.tsql.syntax.words import Unreadable


class Session:
    def __init__(self, catalog: Catalog, follow_calls: bool) -> None:
        self._catalog, self._follow_calls = catalog, follow_calls
        self.frame = Frame(Context("", ""))

    def enter(self) -> None:
        """A procedure or dynamic SQL starts. It has its own variables, and its #tables end with it."""
        self.frame = Frame(self.frame.context, self.frame.state, self.frame, counts_in_coverage=True)

    def leave(self) -> None:
        self.frame.leave(goes_on=True)
        self.frame = self.frame.caller or self.frame

    def run(
        self, text: str, context: Context, line: int = 1, results: list[Relation] | None = None
    ) -> Reading:
        """`results` takes the text's result sets."""
        run = interpreter.new_run(self._catalog, follow_calls=self._follow_calls)
        self.frame.context, self.frame.results = context, results
        for batch, first in batches.batches(batches.expanded(text, {}), line):
            try:
                span = Code(batch, first).span()
                if span.peek() == "(" and span.peek(1)[:1] == "@":
                    span.skip()
                interpreter.follow(split(span), run, self.frame)
            except Unreadable as cause:
                place = Place(context.process, context.file, first)
                run.outcomes[first] = Outcome.unparsed(place, cause, mentions_in(batch))
        return coverage.reading(run.flows.values(), run.usages.values(), run.outcomes.items())
