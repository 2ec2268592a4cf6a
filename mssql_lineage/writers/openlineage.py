"""Writes one OpenLineage JobEvent for each process."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import BinaryIO

from mssql_lineage.model.external_names import to_openlineage
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.readers.interchange.openlineage import OWN_KEY
from mssql_lineage.writers.native import Json, write_array

_PRODUCER = "urn:mssql-lineage:export"
_SPEC = "https://openlineage.io/spec"
_EVENT = f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/JobEvent"
_COLUMNS = f"{_SPEC}/facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet"
_LINEAGE = f"{_SPEC}/facets/1-0-0/LineageFacet.json#/$defs/LineageJobFacet"


def _dataset(table: Name) -> Json:
    return dict(zip(("namespace", "name"), to_openlineage(table), strict=True))


def _facet(schema: str, **content: object) -> Json:
    return {"_producer": _PRODUCER, "_schemaURL": schema, **content}


def _target(flows: list[Flow], dataset: Callable[[Name], Json]) -> tuple[Json, Json]:
    """The flows into one table: all as an entry of `lineage`, and those that fit as `columnLineage`."""
    entry: Json = {"type": "DATASET", "inputs": [], "fields": {}}
    older = _facet(_COLUMNS, fields={}, dataset=[])
    for flow in flows:
        step = {"type": flow.kind.upper(), "description": flow.transformation}
        source, column = dataset(flow.source.whole_table) | {"transformations": [step]}, flow.target.column
        if flow.source.column:
            source["field"] = flow.source.column
            field = older["fields"].setdefault(column, {"inputFields": []}) if column else None
            (field["inputFields"] if field else older["dataset"]).append(source)
        source = source | {"type": "DATASET"}
        evidence = {key: value for key, value in flow.evidence._asdict().items() if value}
        if flow.notes or evidence:
            source[OWN_KEY] = {"notes": flow.notes, "evidence": evidence}
        (entry["fields"].setdefault(column, {"inputs": []}) if column else entry)["inputs"].append(source)
    if not entry["inputs"]:
        # An empty list would state that the table has no source.
        del entry["inputs"]
    table = dataset(flows[0].target.whole_table)
    return table | entry, table | {"facets": {"columnLineage": older}}


def write_openlineage(flows: Sequence[Flow], out: BinaryIO) -> None:
    processes: dict[str, dict[Name, list[Flow]]] = defaultdict(lambda: defaultdict(list))
    for flow in flows:
        processes[flow.process][flow.target.whole_table].append(flow)
    now, dataset = datetime.now(UTC).isoformat(timespec="seconds"), cache(_dataset)

    def event(process: str, targets: dict[Name, list[Flow]]) -> Json:
        entries, outputs = zip(*(_target(into, dataset) for into in targets.values()), strict=True)
        sources = dict.fromkeys(flow.source.whole_table for into in targets.values() for flow in into)
        facets = {"lineage": _facet(_LINEAGE, entries=entries)}
        return {
            "eventTime": now,
            "producer": _PRODUCER,
            "schemaURL": _EVENT,
            "job": {"namespace": "mssql-lineage", "name": process, "facets": facets},
            "inputs": [dataset(table) for table in sources],
            "outputs": outputs,
        }

    write_array((event(*each) for each in processes.items()), out)
