"""Reads our own JSON export."""

from mssql_lineage.model.flows import Evidence, Flow, Kind
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.interchange.nodes import Node
from mssql_lineage.readers.options import ReadOptions

KEYS = ("source", "target")


def _name(node: Node, options: ReadOptions) -> Name:
    system, database, schema, table, column = (node[part].name(part == "table") for part in Name._fields)
    name = Name(system or options.system, database or options.database, schema, table, column)
    for part in ("system", "database"):
        if not getattr(name, part):
            raise node[part].fault(f"it is missing or empty; fill it in or give --{part}")
    return name


def read_kind(node: Node) -> Kind:
    kind = node.text().strip().casefold()
    if kind not in ("", "direct", "indirect"):
        raise node.fault(f"expected direct or indirect, found '{kind[:30]}'")
    return "indirect" if kind == "indirect" else "direct"


def read_evidence(node: Node) -> Evidence:
    if not node:
        return Evidence()
    readers = {int: Node.number, str: Node.text, bool: Node.flag}
    return Evidence._make(readers[type(empty)](node[key]) for key, empty in Evidence()._asdict().items())


def read(records: list[Node], options: ReadOptions) -> Reading:
    return Reading(
        [
            Flow(
                _name(record["source"], options),
                _name(record["target"], options),
                record["process"].name() or options.process,
                read_kind(record["kind"]),
                record["transformation"].text(),
                record["notes"].text(),
                read_evidence(record["evidence"]),
            )
            for record in records
        ]
    )
