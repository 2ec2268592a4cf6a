"""Notes the flows, usages and problems of one definition in a model."""

from collections.abc import Mapping

from mssql_lineage.model.catalog import Usage, Use
from mssql_lineage.model.flows import Evidence, Flow, Kind
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Covered, Defect, Problem, Reading
from mssql_lineage.readers.bi.dax.references import Analysis
from mssql_lineage.readers.bi.tabular.model import Place

_LONGEST_USAGE = 200


class Statement:
    def __init__(self, reading: Reading, process: str, place: Place) -> None:
        self._reading, self._process, self._place = reading, process, place

    def note(self, name: Name, use: Use, text: str) -> None:
        self._reading.usages.append(Usage(name, self._process, use, *self._place, text[:_LONGEST_USAGE]))

    def flows(self, sources: Mapping[Name, bool], target: Name, text: str) -> None:
        """Each source comes with whether it only steers."""
        evidence = Evidence("code", *self._place)
        for source, steers in sources.items():
            kind: Kind = "indirect" if steers else "direct"
            if source != target:
                self._reading.flows.append(Flow(source, target, self._process, kind, text, "", evidence))

    def problem(self, cause: str, mentions: tuple[str, ...] = ()) -> None:
        file, line = self._place
        self._reading.problems.append(
            Problem(file, f"line {line}" if line else "DAX", cause, self._process, mentions)
        )

    def uses(self, analysis: Analysis, direct: set[Name], what: str) -> None:
        """All that an expression names, and what is wrong with it."""
        for name in analysis.named:
            self.note(name, "read" if name in direct else "filter", analysis.text)
        for name, written in analysis.missing.items():
            rule, message = (
                "missing-column" if name.column else "missing-object",
                f"The model has no {written}.",
            )
            self._reading.defects.append(Defect(rule, name, message, self._process, *self._place))
            self.note(name, "read", analysis.text)
        if analysis.missing:
            words = tuple(sorted({fold(name.column or name.table) for name in analysis.missing}))
            self.problem(
                f"its DAX names {', '.join(analysis.missing.values())}, which the model lacks", words
            )
        if analysis.fault:
            self.problem(analysis.fault, tuple(sorted({fold(name.table) for name in analysis.named})))
        if analysis.fault or analysis.missing:
            self._reading.coverage.append(Covered("partly understood", what, self._process, *self._place))
        elif analysis.named:
            self._reading.coverage.append(Covered("understood", what, self._process, *self._place))
