"""Follows text that comes a piece at a time, as on one connection: captured runs, or a package's tasks."""

from mssql_lineage.model import Reading
from mssql_lineage.tsql import batches, coverage, following
from mssql_lineage.tsql.catalog import Catalog
from mssql_lineage.tsql.definitions import Context
from mssql_lineage.tsql.frame import Frame
from mssql_lineage.tsql.statements import split
from mssql_lineage.tsql.step import Outcome, Place, Run
from mssql_lineage.tsql.tokens import Code, Unreadable, mentions_in
from mssql_lineage.tsql.values import Relation


class Session:
    def __init__(self, catalog: Catalog, follow_calls: bool) -> None:
        self._catalog, self._follow_calls = catalog, follow_calls
        self.frame = Frame(Context("", ""))

    def enter(self) -> None:
        """A procedure or dynamic SQL starts. It has its own variables, and its #tables end with it."""
        self.frame = Frame(self.frame.context, self.frame.state, self.frame, reports=True)

    def leave(self) -> None:
        self.frame.leave(goes_on=True)
        self.frame = self.frame.caller or self.frame

    def run(
        self, text: str, context: Context, line: int = 1, results: list[Relation] | None = None
    ) -> Reading:
        """`results` takes the text's result sets."""
        run = Run(self._catalog, self._follow_calls)
        self.frame.context, self.frame.results = context, results
        for batch, first in batches.batches(batches.expanded(text, {}), line):
            try:
                span = Code(batch, first).span()
                if span.peek() == "(" and span.peek(1)[:1] == "@":
                    span.skip()
                following.follow(split(span), run, self.frame)
            except Unreadable as cause:
                place = Place(context.process, context.file, first)
                run.outcomes[first] = Outcome(
                    "BATCH", place, True, False, {str(cause): None}, mentions_in(batch), True
                )
        return coverage.reading(run.flows.values(), run.outcomes.items())
