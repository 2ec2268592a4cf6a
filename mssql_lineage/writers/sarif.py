"""Writes a review as SARIF 2.1.0, which code hosts show beside the lines of a pull request."""

from pathlib import PurePath
from urllib.parse import quote

from mssql_lineage.model.review import RULES, Review, ReviewFinding
from mssql_lineage.writers.native import Json


def _text(message: str) -> Json:
    """SARIF reads `[text](target)` as a link, and braces as a placeholder."""
    return {"text": message.replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _result(finding: ReviewFinding) -> Json:
    path = PurePath(finding.file)
    artifact = (
        {"uri": path.as_uri()}
        if path.is_absolute()
        else {"uri": quote(finding.file, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    )
    location: Json = {
        "physicalLocation": {"artifactLocation": artifact, "region": {"startLine": finding.line or 1}}
    }
    if finding.process:
        location["logicalLocations"] = [{"fullyQualifiedName": finding.process}]
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _text(finding.message),
        "locations": [location] if finding.file else [],
    }


def sarif(review: Review) -> Json:
    rules = [
        {"id": rule, "shortDescription": {"text": text}, "defaultConfiguration": {"level": severity}}
        for rule, (severity, text) in RULES.items()
    ]
    remarks = [{"level": "note", "message": _text(remark)} for remark in review.remarks]
    run = {
        "tool": {"driver": {"name": "mssql-lineage", "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": remarks}],
        "results": list(map(_result, review.findings)),
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
