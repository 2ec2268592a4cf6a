"""Applies every rule to a change."""

from collections.abc import Mapping, Sequence

from mssql_lineage.feeds.review import data_types, flows, references, reports, tags, unread
from mssql_lineage.feeds.review.version import Change
from mssql_lineage.model.review import SEVERITIES, ReviewFinding


def findings(change: Change, patterns: Mapping[str, Sequence[str]]) -> list[ReviewFinding]:
    """`patterns` are those of each tag."""
    gone = references.dropped(change)
    found = references.References(change, gone).findings()
    errors = [each for each in found if each.severity == "error"]
    found += [
        *unread.newly_unread(change, errors),
        *unread.possible_uses(change, gone, errors),
        *reports.findings(change, gone, errors),
        *data_types.findings(change),
        *tags.findings(change, gone, patterns),
        *flows.findings(change, errors),
    ]
    return sorted(
        dict.fromkeys(found), key=lambda f: (SEVERITIES.index(f.severity), f.file, f.line, f.rule, f.message)
    )
