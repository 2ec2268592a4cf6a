"""Reads a JSON or JSON Lines file, in whichever of the three formats its shape shows."""

from pathlib import Path

from mssql_lineage.base.errors import one_of
from mssql_lineage.base.files import read_text
from mssql_lineage.model.flows import Flow, combine
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.interchange import native, nodes, openlineage, purview
from mssql_lineage.readers.options import ReadOptions

_READERS = {"json": native.read, "purview": purview.read, "openlineage": openlineage.read}
#: A record of each format has at least one of these keys.
_KEYS = {"json": native.KEYS, "purview": purview.KEYS, "openlineage": openlineage.KEYS}
FORMATS = tuple(_READERS)


def _format_of(record: nodes.Node) -> str:
    return next((format for format, keys in _KEYS.items() if record.has(*keys)), "")


def read(path: Path, options: ReadOptions) -> Reading:
    records = nodes.parse(read_text(path), str(path))
    if not records:
        return Reading()
    format = one_of(options.format, FORMATS, "format") if options.format else _format_of(records[0])
    if not format:
        raise records[0].fault(
            "this is not a flow of our JSON export, Purview lineage or an OpenLineage event"
        )
    for record in records:
        if not record.has(*_KEYS[format]):
            raise record.fault(f"expected {format} format: an object with one of {', '.join(_KEYS[format])}")
    reading = _READERS[format](records, options)
    # Catalogs state a flow again for every run, and from both of its ends.
    flows: dict[object, Flow] = {}
    for flow in reading.flows:
        key = flow.key
        flows[key] = combine(flows[key], flow) if key in flows else flow
    return Reading(list(flows.values()), list(dict.fromkeys(reading.problems)))
