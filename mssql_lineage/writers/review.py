"""Prints a review's findings."""

import json
import sys

from mssql_lineage.base.limits import MAX_LISTED
from mssql_lineage.model.review import Review, ReviewFinding
from mssql_lineage.writers import answers
from mssql_lineage.writers.native import Json
from mssql_lineage.writers.review_markdown import markdown, where
from mssql_lineage.writers.sarif import sarif

FORMATS = (*answers.FORMATS, "markdown", "sarif")
_HEADER = ("severity", "rule", "message", "name", "process", "file", "line")


def _json(finding: ReviewFinding) -> Json:
    source = finding.source and finding.source._asdict()
    return finding._asdict() | {"name": finding.name._asdict(), "source": source}


def _print_table(findings: list[ReviewFinding]) -> None:
    """Many notes would push the errors off the screen."""
    notes = sum(each.severity == "note" for each in findings)
    left_out = max(notes - MAX_LISTED, 0)
    rows = ((f.severity, f.rule, where(f), f.message) for f in findings[: len(findings) - left_out])
    answers.print_table(("severity", "rule", "place", "message"), rows)
    if left_out:
        print(f"... and {left_out:,} more notes. --format csv lists all.")


def print_review(review: Review, format: str) -> None:
    if format == "markdown":
        sys.stdout.write(markdown(review))
    elif format == "sarif":
        print(json.dumps(sarif(review), indent=1))
    elif format == "table":
        _print_table(review.findings)
    else:
        rows = (each[: len(_HEADER)] for each in review.findings)
        answers.print_answer(format, _HEADER, rows, map(_json, review.findings))
    sys.stdout.flush()
