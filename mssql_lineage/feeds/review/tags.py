"""The rule for tagged data that reaches a table which it did not reach before."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from mssql_lineage.feeds import loader
from mssql_lineage.feeds.review.version import Change, Version
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.review import ReviewFinding, short
from mssql_lineage.questions.tagged import Tagged, spread
from mssql_lineage.stores import open_store


def _spread(version: Version, tags: Mapping[str, Sequence[str]]) -> list[Tagged]:
    with open_store(":memory:", create=True) as store:
        loader.load(store, replace(version.reading, usages=[], keeps=None), "a review", "review")
        return spread(store, tags)


def findings(
    change: Change, gone: Container[Name], tags: Mapping[str, Sequence[str]]
) -> Iterator[ReviewFinding]:
    before, after = change.before, change.after
    links = {key[:2] for flow in before.flows.values() if (key := flow.key)[3] == "direct"}
    direct = {flow.key[:2]: flow for flow in after.flows.values() if flow.kind == "direct"}
    if direct.keys() <= links or not (tags or any(each.tags for each in after.reading.objects)):
        return
    old, new = _spread(before, tags), _spread(after, tags)
    held = {(fold(each.tag), each.name.whole_table.key) for each in old}
    # A table that takes the place of one that is gone, as by a new name, spreads nothing.
    left = {(fold(e.tag), e.source.key, fold(e.name.column)) for e in old if e.name.whole_table.key in gone}
    for each in new:
        owner = after.objects.get(table := each.name.whole_table.key)
        replaces = (
            table not in before.objects and (fold(each.tag), each.source.key, fold(each.name.column)) in left
        )
        if replaces or (owner and owner.kind == "procedure"):
            continue
        steps = [(first.key, second.key) for first, second in pairwise(each.path)]
        # A new tag on old flows moves no data.
        fresh = [direct[step] for step in steps if step in direct and step not in links]
        if fresh and (fold(each.tag), table) not in held:
            flow, how = fresh[-1], "a copy of" if each.copied else "derived from"
            verb = "now reaches" if each.certain else "may now reach"
            message = f"Data tagged '{each.tag}' {verb} {short(each.name)}, {how} {short(each.source)}."
            place = flow.process, flow.evidence.file, flow.evidence.line
            yield ReviewFinding.of("tagged-data", message, each.name, place, each.source)
