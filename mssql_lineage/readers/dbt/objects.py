"""Lists a manifest's tables, views and columns, with their types, descriptions and tags."""

from collections.abc import Iterator

from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.names import fold
from mssql_lineage.readers.dbt.manifest import Column, Node
from mssql_lineage.tsql.state.catalog import Catalog


def _column_names(node: Node, catalog: Catalog) -> dict[str, str]:
    """The YAML and dbt's catalog may be out of date, so they count only where the code leaves it open."""
    assert node.table
    relation = catalog.relation(node.table)
    names = {fold(name): name for name in relation.names}
    if relation.unknown_from is not None:
        stated = {key: each.name for key, each in (node.documented | node.catalogued).items()}
        names |= {
            key: name
            for key, name in (dict(catalog.inferred_columns.get(node.table.key, {})) | stated).items()
            if key not in names
        }
    return names


def of_node(node: Node, catalog: Catalog, *, is_defined_elsewhere: bool) -> Iterator[CatalogObject]:
    """Of a source that loaded code defines, only what dbt adds: descriptions and tags."""
    assert node.table
    table, file = node.table, "" if is_defined_elsewhere else node.file
    is_view = table.key in catalog.modules if is_defined_elsewhere else node.is_view
    process = node.process if node.is_view and node.kind == "model" else ""
    found = [
        CatalogObject(
            table, "view" if is_view else "table", "", node.description, node.tags, file, process=process
        )
    ]
    for key, name in _column_names(node, catalog).items():
        documented = node.documented.get(key, Column(name))
        data_type = node.catalogued.get(key, documented).data_type or documented.data_type
        data_type = "" if is_defined_elsewhere else data_type
        found.append(CatalogObject(table.with_column(name), "column", data_type, *documented[2:], file))
    return (each for each in found if not is_defined_elsewhere or each.description or each.tags)
