"""Notes on the flows that a change adds, removes or rewords."""

import re
from collections.abc import Iterator

from mssql_lineage.feeds.review.version import Change
from mssql_lineage.model.flows import STEP, Flow
from mssql_lineage.model.review import ReviewFinding, short

_TOKENS = re.compile(r"'[^']*'|--[^\n]*|/\*.*?\*/|[^\s\[\]\"]", re.S)


def _wording(flow: Flow) -> list[str]:
    """Each step of each expression, without layout, case, quoting or comments."""
    lines = {
        "".join(t if t[0] == "'" else t.lower() for t in _TOKENS.findall(line) if t[:2] not in ("--", "/*"))
        for line in flow.transformation.split("\n")
    }
    return [step for line in sorted(lines) for step in line.split(STEP.strip())]


def _is_reworded(old: Flow, new: Flow) -> bool:
    """A long expression is cut short, and where depends on its layout."""

    def same(first: str, second: str) -> bool:
        shorter, longer = sorted((first, second), key=len)
        is_cut = first.endswith("…") or second.endswith("…")
        return first == second or (is_cut and longer.lower().startswith(shorter.rstrip("…").lower()))

    before, after = _wording(old), _wording(new)
    return len(before) != len(after) or not all(map(same, before, after))


def _link(flow: Flow) -> object:
    """A flow that has only moved to another process is no change."""
    return flow.source.key, flow.target.key, flow.kind


def _note(rule: str, flow: Flow, words: str, line: int) -> ReviewFinding:
    verb = "feeds" if flow.kind == "direct" else "steers"
    message = words.format(
        source=short(flow.source), verb=verb, target=short(flow.target), how=flow.transformation
    )
    return ReviewFinding.of(rule, message, flow.target, (flow.process, flow.evidence.file, line), flow.source)


def findings(change: Change, errors: list[ReviewFinding]) -> Iterator[ReviewFinding]:
    before, after = change.before.flows, change.after.flows
    added = [flow for key, flow in after.items() if key not in before]
    removed = [flow for key, flow in before.items() if key not in after]
    came, went = {_link(flow) for flow in added}, {_link(flow): flow for flow in removed}
    for flow in removed:
        if _link(flow) not in came:
            yield _note("flow-removed", flow, "{source} no longer {verb} {target}.", 0)
    broken = {each.name.whole_table.key for each in errors}
    for key, flow in after.items():
        line = flow.evidence.line
        # The flows of code that no longer fits a table say less than its error does.
        if flow.source.key in broken or (flow.kind == "direct" and flow.target.key in broken):
            continue
        if not (old := before.get(key) or went.get(_link(flow))):
            yield _note("flow-added", flow, "{source} now {verb} {target}.", line)
        elif old.transformation != flow.transformation and _is_reworded(old, flow):
            how = "by {how}" if flow.transformation else "unchanged"
            yield _note("flow-reworded", flow, f"{{source}} now {{verb}} {{target}} {how}.", line)
