"""What the readers of Purview and OpenLineage share."""

from mssql_lineage.model.names import Name
from mssql_lineage.readers.interchange.nodes import Node
from mssql_lineage.readers.options import ReadOptions

#: The database of a file or topic, which may have nothing like one.
NO_DATABASE = "default"


def complete(table: Name, node: Node, options: ReadOptions, sql_server: bool) -> Name:
    """Fill in what a catalog's name leaves out, and check its parts."""
    database = table.database or options.database or ("" if sql_server else NO_DATABASE)
    table = table._replace(system=table.system or options.system, database=database)
    for part, hint in (("table", ""), ("system", "; give --system"), ("database", "; give --database")):
        if not getattr(table, part):
            raise node.fault(f"'{node.text()[:200]}' names no {part}{hint}")
    return Name._make(map(node.checked, table))


def column(node: Node) -> str:
    """A column's name, or nothing for `*`, which is the whole table."""
    name = node.name(required=True)
    return "" if name == "*" else name
