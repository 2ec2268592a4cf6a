"""Rules for a column whose type has changed, along the direct flows into and out of it."""

import re
from collections.abc import Iterator

from mssql_lineage.feeds.review.capacity import capacity, loss
from mssql_lineage.feeds.review.version import Change, Version
from mssql_lineage.model.flows import STEP, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.model.review import ReviewFinding, short

_TYPE = r"\[?(\w+\]?\s*(?:\([\w\s,]+\))?)"
_CAST = re.compile(
    rf"(?:TRY_)?CAST\s*\(.*\sAS\s+{_TYPE}\s*\)|(?:TRY_)?CONVERT\s*\(\s*{_TYPE}\s*,.*\)", re.I | re.S
)
_CUT = re.compile(r"(?:LEFT|RIGHT|SUBSTRING)\s*\(.*,\s*(\d{1,4})\s*\)", re.I | re.S)
#: What these give does not grow with their argument's type.
_MEASURE = re.compile(r"(COUNT|COUNT_BIG|LEN|DATALENGTH|DATEDIFF|HASHBYTES|CHECKSUM|SIGN)\s*\(", re.I)


def _type(version: Version, name: Name) -> str:
    found = version.objects.get(name.key)
    return found.data_type if found else ""


def _arriving(data_type: str, expressions: str) -> str | None:
    """The type after these expressions, as far as they show it. None if the source's has no bearing."""
    for step in expressions.split(STEP):
        held = capacity(data_type)
        if cast := _CAST.fullmatch(step):
            made = "".join((cast[1] or cast[2]).replace("]", "").split()).lower()
            fits = (
                held
                and (other := capacity(made))
                and other.family == held.family
                and not loss(data_type, made)
            )
            data_type = data_type if fits else made
        elif (cut := _CUT.fullmatch(step)) and held and held.family == "text":
            data_type = f"{'n' if held.detail else ''}varchar({int(min(held.size, int(cut[1])))})"
        elif _MEASURE.match(step):
            return None
    return data_type


def _loss(flow: Flow, source: str, target: str, old_target: str) -> str:
    """Where what arrives is not known, it may be all that the target held before."""
    for expressions in flow.transformation.split("\n"):
        if (arriving := _arriving(source, expressions)) is None:
            continue
        given, taken = capacity(arriving), capacity(target)
        comparable = (
            given and taken and (not expressions or arriving != source or given.family == taken.family)
        )
        if found := loss(arriving if comparable else old_target, target):
            return found
    return ""


def _truncation(change: Change, flow: Flow) -> str:
    source, target = (_type(change.after, name) for name in flow[:2])
    old_source, old_target = (_type(change.before, name) for name in flow[:2])
    old_source, old_target = old_source or source, old_target or target
    # A flow that could lose values before is reported only if the change makes that worse.
    worse = loss(source, old_source) or loss(old_target, target)
    if (source, target) == (old_source, old_target) or not (found := _loss(flow, source, target, old_target)):
        return ""
    if not worse and _loss(flow, old_source, old_target, old_target):
        return ""

    def shown(name: Name, new: str, old: str) -> str:
        return short(name) + (f" ({new}, was {old})" if new != old else f" ({new})" if new else "")

    return (
        f"{shown(flow.source, source, old_source)} may {found} in {shown(flow.target, target, old_target)}."
    )


def _may_be_null(version: Version, flow: Flow) -> bool | None:
    source, target = (version.objects.get(name.key) for name in flow[:2])
    if not (source and target) or source.nullable is None or target.nullable is None:
        return None
    return source.nullable and not target.nullable and not flow.transformation


def findings(change: Change) -> Iterator[ReviewFinding]:
    before, after = change.before, change.after
    for flow in after.flows.values():
        if flow.kind != "direct" or not flow.target.column:
            continue
        place = flow.process, flow.evidence.file, flow.evidence.line
        owner = after.objects.get(flow.target.whole_table.key)
        # A view's column takes whatever type it is given.
        if owner and owner.kind != "view" and (message := _truncation(change, flow)):
            yield ReviewFinding.of("truncation", message, flow.target, place, flow.source)
        if _may_be_null(after, flow) and _may_be_null(before, flow) is False:
            message = (
                f"{short(flow.source)} allows NULL, and is copied to {short(flow.target)}, which does not."
            )
            yield ReviewFinding.of("null-into-not-null", message, flow.target, place, flow.source)
    for key, new in after.objects.items():
        old, owner = _type(before, key), after.objects.get(key.whole_table)
        if owner and owner.kind == "table" and old and new.data_type and old.lower() != new.data_type.lower():
            risk = f" What it holds may {lost}." if (lost := loss(old, new.data_type)) else ""
            message = f"{short(new.name)} is {new.data_type}, and was {old}.{risk}"
            yield ReviewFinding.of("type-changed", message, new.name, ("", new.file, new.line))
