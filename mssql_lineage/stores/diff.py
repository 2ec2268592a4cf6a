"""What a load changes in its feed. History keeps a row that ends; one that only moved is revised in place."""

from collections.abc import Iterable
from typing import NamedTuple

from mssql_lineage.model.flows import Flow, combine
from mssql_lineage.stores.encoding import write_evidence
from mssql_lineage.stores.spelling import Spellings

#: The ids of its source, target and process, and 1 if it is indirect.
Identity = tuple[int, int, int, int]


class StoredFlow(NamedTuple):
    id: int
    identity: Identity
    transformation: str
    notes: str
    evidence: str


class FlowDiff(NamedTuple):
    #: The number of flows that the feed now has.
    total: int
    added: dict[Identity, Flow]
    ended: list[int]
    #: The id and new evidence of each.
    revised: list[tuple[int, str]]


def _distinct(flows: Iterable[Flow], spellings: Spellings) -> dict[Identity, Flow]:
    found: dict[Identity, Flow] = {}
    of_name, of_process = spellings.of_name, spellings.of_process
    for flow in flows:
        identity = (
            of_name(flow.source),
            of_name(flow.target),
            of_process(flow.process),
            int(flow.kind == "indirect"),
        )
        first = found.setdefault(identity, flow)
        if first is not flow:
            found[identity] = combine(first, flow)
    return found


def diff_flows(stored: Iterable[StoredFlow], flows: Iterable[Flow], spellings: Spellings) -> FlowDiff:
    """A flow with a new transformation or note ends and is added again."""
    wanted = _distinct(flows, spellings)
    diff = FlowDiff(len(wanted), wanted, [], [])
    for old in stored:
        flow = wanted.get(old.identity)
        if flow is None or (flow.transformation, flow.notes) != (old.transformation, old.notes):
            diff.ended.append(old.id)
            continue
        del wanted[old.identity]
        if (evidence := write_evidence(flow.evidence)) != old.evidence:
            diff.revised.append((old.id, evidence))
    return diff
