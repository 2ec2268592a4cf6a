"""The lineage that a manifest states without SQL: of seeds, exposures and tests, and from `depends_on`."""

import posixpath
from collections.abc import Collection

from mssql_lineage.model.catalog import CatalogObject, Usage, usages_of_flow
from mssql_lineage.model.external_names import DBT, from_path
from mssql_lineage.model.flows import Evidence, Flow, Kind
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.dbt.manifest import Manifest, Node

DEPENDS_ON = "From dbt's depends_on"


def _add(reading: Reading, node: Node, source: Name, target: Name, kind: Kind, notes: str = "") -> None:
    flow = Flow(source, target, node.process, kind, "", notes, Evidence("code", node.file))
    reading.flows.append(flow)
    read, write = usages_of_flow(flow, node.file, 0)
    reading.usages += [read] if node.is_view else [read, write]


def _seed(reading: Reading, node: Node, table: Name) -> None:
    file = from_path(posixpath.join(node.package, node.path))
    reading.objects.append(CatalogObject(file, "file", file=node.file))
    for column in node.catalogued.values():
        reading.objects.append(CatalogObject(file.with_column(column.name), "column", file=node.file))
        _add(reading, node, file.with_column(column.name), table.with_column(column.name), "direct")
    if not node.catalogued:
        _add(reading, node, file, table, "direct")


def _exposure(reading: Reading, node: Node, tables: list[Name]) -> None:
    name = Name(DBT, node.package, "exposures", node.label)
    description = node.description or node.json["label"].text()
    reading.objects.append(CatalogObject(name, "exposure", "", description, node.tags, node.file))
    for table in tables:
        _add(reading, node, table, name, "direct")


def _test(reading: Reading, node: Node, manifest: Manifest, *, is_read: bool) -> None:
    tables, column = manifest.tables_behind(node), node.json["column_name"].text().strip('"`[]')
    tested = manifest.nodes.get(node.json["attached_node"].text() or "".join(node.depends_on[-1:]))
    names = [] if is_read else tables
    is_on_column = bool(tested and tested.table and column.replace(" ", "_").isidentifier())
    if tested and tested.table and is_on_column and not is_read:
        names = [*tables, tested.table.with_column(node.json.checked(column))]
    text = node.json["test_metadata"]["name"].name()
    reading.usages += [
        Usage(name, node.process, "filter", node.file, 0, text, is_on_column) for name in names
    ]


def lineage(manifest: Manifest, from_sql: Reading, doubtful: Collection[Node]) -> Reading:
    """What the SQL did not show. Of a `doubtful` node, it may not have shown all."""
    reading = Reading()
    pairs = {(flow.source.whole_table.key, flow.target.whole_table.key) for flow in from_sql.flows}
    read = {usage.process for usage in from_sql.usages}
    for node in manifest.nodes.values():
        if node.kind == "exposure":
            _exposure(reading, node, manifest.tables_behind(node))
        elif node.kind == "test":
            _test(reading, node, manifest, is_read=node.process in read and node not in doubtful)
        elif node.table:
            if node.kind == "seed":
                _seed(reading, node, node.table)
            # Code that is understood and takes nothing from a table still waits for it, and fails without it.
            kind: Kind = "direct" if node in doubtful else "indirect"
            for table in manifest.tables_behind(node):
                if (table.key, node.table.key) not in pairs and table.key != node.table.key:
                    _add(reading, node, table, node.table, kind, DEPENDS_ON)
    return reading
