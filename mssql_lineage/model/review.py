"""What a review of a change finds."""

from typing import Literal, NamedTuple

from mssql_lineage.model.external_names import REPORTING_SYSTEMS
from mssql_lineage.model.names import Name

Severity = Literal["error", "warning", "note"]
#: The gravest first.
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
RULES: dict[str, tuple[Severity, str]] = {
    "missing-object": ("error", "Code names a table, view, procedure or the like that is gone."),
    "missing-column": ("error", "Code names a column that is not there."),
    "ambiguous-column": ("error", "More than one table of a query has a column that it names."),
    "column-count": ("error", "The number of values does not fit the number of columns."),
    "required-column": ("error", "An insert omits a NOT NULL column that has no default."),
    "missing-parameter": ("error", "A call names a parameter that is not there."),
    "required-parameter": ("error", "A call omits a parameter that has no default."),
    "output-parameter": ("error", "A call takes output from a parameter that gives none."),
    "argument-count": ("error", "The number of arguments does not fit the number of parameters."),
    "broken-report": ("error", "A model or report depends on what is gone."),
    "truncation": ("warning", "After a change of type, a column may not hold all that flows into it."),
    "null-into-not-null": ("warning", "After a change, a column that allows NULL fills one that does not."),
    "tagged-data": ("warning", "Tagged data reaches a table that it did not reach before."),
    "unread-code": ("warning", "Code that is new or changed was not understood."),
    "possible-use": ("warning", "Unread code, or code that was seen to run, may use what is gone."),
    "rebound-column": ("warning", "A column is gone, and its name now means that of another table."),
    "undefined-object": ("warning", "New code names an object that its schema does not define."),
    "type-changed": ("note", "A column has another type."),
    "flow-added": ("note", "A flow is new."),
    "flow-removed": ("note", "A flow is gone."),
    "flow-reworded": ("note", "A flow has another expression."),
}


class ReviewFinding(NamedTuple):
    severity: Severity
    rule: str
    message: str
    name: Name
    process: str
    #: From the repository's root.
    file: str
    #: 0 where it is not known, as for code that is gone.
    line: int
    #: For a finding about a flow, its source. `name` is then the target.
    source: Name | None = None

    @classmethod
    def of(
        cls, rule: str, message: str, name: Name, place: tuple[str, str, int], source: Name | None = None
    ) -> "ReviewFinding":
        """`place` is the process, file and line."""
        return cls(RULES[rule][0], rule, message, name, *place, source)


class Review(NamedTuple):
    #: The gravest first, and then by file and line.
    findings: list[ReviewFinding]
    #: What was passed over or assumed.
    remarks: list[str]

    def reaches(self, severity: Severity) -> bool:
        """Whether any finding is as grave as this."""
        return any(SEVERITIES.index(each.severity) <= SEVERITIES.index(severity) for each in self.findings)


def short(name: Name) -> str:
    """From the schema on, as code names it. A part of a model or report keeps that one's name."""
    if name.system in REPORTING_SYSTEMS and name.database:
        return str(name._replace(system=""))
    return str(name._replace(system="", database="")) or str(name)
