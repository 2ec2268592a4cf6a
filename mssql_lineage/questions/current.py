"""The current flows, each once however many feeds state it."""

from collections.abc import Iterable

from mssql_lineage.model.flows import Flow, combine
from mssql_lineage.stores.base import Record


def distinct_flows(records: Iterable[Record]) -> list[Flow]:
    """In a fixed order, so that the same lineage gives the same export."""
    flows: list[Flow] = []
    for flow in sorted(record.flow for record in records):
        if flows and flows[-1][:4] == flow[:4]:
            flows[-1] = combine(flows[-1], flow)
        else:
            flows.append(flow)
    return flows
