"""Writes a review as Markdown for a pull request, with a Mermaid picture of what the change touches."""

import re
from collections import Counter
from collections.abc import Iterator

from mssql_lineage.base.console import count, printable
from mssql_lineage.model.review import SEVERITIES, Review, ReviewFinding, short

#: A comment on GitHub holds 65,536 characters, and each of three tables gets its share.
_LONGEST_TABLE = 17_000
_LONGEST_TEXT = 400
_MOST_ARROWS = 20
_FLOW_ARROWS = {"flow-added": "-->|added|", "flow-removed": "-.->|removed|", "flow-reworded": "-->|reworded|"}
_STYLES = {"error": "fill:#fde7e9,stroke:#b3261e", "warning": "fill:#fff4ce,stroke:#9a6700"}


def summary(review: Review) -> str:
    found = Counter(each.severity for each in review.findings)
    errors, warnings, notes = (count(found[severity], severity) for severity in SEVERITIES)
    return f"{errors}, {warnings} and {notes}"


def where(finding: ReviewFinding) -> str:
    return f"{finding.file}:{finding.line}" if finding.line else finding.file


def _one_line(text: str, longest: int) -> str:
    text = printable(" ".join(text.split()))
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _text(text: str) -> str:
    """No markup, and no mention of a user: a parameter's name starts with @ too."""
    escaped = re.sub(r"[\\`*_\[\]<>|&#~$!]", r"\\\g<0>", _one_line(text, _LONGEST_TEXT))
    return escaped.replace("@", "@&#8203;")


def _label(text: str) -> str:
    return re.sub(r"[^\w .,()/-]", lambda found: f"#{ord(found[0])};", _one_line(text, 100))


def _arrow(finding: ReviewFinding) -> tuple[str, str, str] | None:
    """From what changed to what it breaks, or along a flow."""
    if finding.source:
        ends = [finding.source, finding.name]
        start, end = (short(name.whole_table if finding.severity == "note" else name) for name in ends)
        return start, _FLOW_ARROWS.get(finding.rule, f"-->|{finding.rule}|"), end
    if finding.severity == "note" or not any(finding.name):
        return None
    is_script = finding.file.endswith(finding.process)
    line = "==>" if finding.severity == "error" else "-->"
    return (
        short(finding.name),
        f"{line}|{finding.rule}|",
        finding.file.rpartition("/")[2] if is_script else finding.process,
    )


def _picture(findings: list[ReviewFinding]) -> Iterator[str]:
    """The flows that changed are drawn only if nothing graver was found."""
    drawn = [(arrow, each.severity) for each in findings if (arrow := _arrow(each))]
    arrows = list(dict.fromkeys([each for each in drawn if each[1] != "note"] or drawn))
    if not arrows:
        return
    # Each name gets its first arrow before any gets a second, so that one does not fill the picture.
    seen, turns = Counter[str](), {}
    for each in arrows:
        seen[each[0][0]] += 1
        turns[each] = seen[each[0][0]]
    arrows.sort(key=turns.__getitem__)
    nodes: dict[str, str] = {}
    lines, styles = [], dict[str, str]()
    for (start, line, end), severity in arrows[:_MOST_ARROWS]:
        first, second = (nodes.setdefault(each, f"n{len(nodes)}") for each in (start, end))
        lines.append(f"  {first} {line} {second}")
        if severity in _STYLES:
            styles.setdefault(second, f"  style {second} {_STYLES[severity]},color:#1f2328")
    yield from ("```mermaid", "graph LR", *(f'  {node}["{_label(text)}"]' for text, node in nodes.items()))
    yield from (*lines, *styles.values(), "```", "")
    if len(arrows) > _MOST_ARROWS:
        yield from (f"The picture shows {_MOST_ARROWS} of {len(arrows):,} links.", "")


def _table(findings: list[ReviewFinding]) -> Iterator[str]:
    yield from ("| place | process | rule | message |", "|---|---|---|---|")
    size = 0
    for at, each in enumerate(findings):
        row = f"| {_text(where(each))} | {_text(each.process)} | {each.rule} | {_text(each.message)} |"
        if (size := size + len(row)) > _LONGEST_TABLE:
            yield from ("", f"... and {len(findings) - at:,} more. `--format csv` lists all.")
            break
        yield row
    yield ""


def markdown(review: Review) -> str:
    lines = [f"## Lineage review: {summary(review)}", "", *_picture(review.findings)]
    for severity in SEVERITIES:
        if not (found := [each for each in review.findings if each.severity == severity]):
            continue
        if severity == "note":
            lines += [f"<details><summary>{count(len(found), 'note')}</summary>", ""]
            lines += [*_table(found), "</details>", ""]
        else:
            lines += [f"### {severity.title()}s", "", *_table(found)]
    return "\n".join([*lines, *(f"- {_text(remark)}" for remark in review.remarks)]).rstrip() + "\n"
