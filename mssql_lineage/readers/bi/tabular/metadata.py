"""Turns the SQLite database of a .pbix's metadata into the elements of a .bim."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from typing import Any

from mssql_lineage.base.errors import BadInput
from mssql_lineage.readers.bi.tabular.elements import Element
from mssql_lineage.readers.bi.tabular.model import Place

#: Each table of objects, parents first: the table of its parent, and its list there.
_LISTS = {
    "Table": ("Model", "tables"),
    "Column": ("Table", "columns"),
    "Measure": ("Table", "measures"),
    "Partition": ("Table", "partitions"),
    "Hierarchy": ("Table", "hierarchies"),
    "Level": ("Hierarchy", "levels"),
    "CalculationItem": ("CalculationGroup", "calculationItems"),
    "Relationship": ("Model", "relationships"),
    "Role": ("Model", "roles"),
    "TablePermission": ("Role", "tablePermissions"),
    "Expression": ("Model", "expressions"),
    "Function": ("Model", "functions"),
    "DataSource": ("Model", "dataSources"),
}
#: Objects that their owner points at, with a column of this name and `ID`.
_PARTS = ("CalculationGroup", "RefreshPolicy", "KPI", "FormatStringDefinition", "DetailRowsDefinition")
#: The key that takes the name of the object with an ID, by its column.
_NAMED = {
    "SortByColumnID": "sortByColumn",
    "ColumnID": "column",
    "FromTableID": "fromTable",
    "FromColumnID": "fromColumn",
    "ToTableID": "toTable",
    "ToColumnID": "toColumn",
}
_DATA_TYPES = {
    2: "string",
    6: "int64",
    8: "double",
    9: "dateTime",
    10: "decimal",
    11: "boolean",
    17: "binary",
}
_PARTITIONS = {1: "query", 2: "calculated", 3: "none", 4: "m", 5: "entity", 6: "policyRange"}
_PARTITIONS |= {7: "calculationGroup", 8: "inferred"}
_ROW_NUMBER = 3
_BOTH_DIRECTIONS = 2

Row = defaultdict[str, Any]


def _rows(data: bytes) -> dict[str, list[Row]]:
    """Which tables and columns there are depends on the version."""
    with closing(sqlite3.connect(":memory:")) as database:
        # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
        database.deserialize(data[:18] + b"\1\1" + data[20:])
        database.row_factory = sqlite3.Row
        database.text_factory = lambda text: text.decode(errors="replace")
        present = {row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        return {
            table: [defaultdict(lambda: None, row) for row in database.execute(f"SELECT * FROM [{table}]")]
            for table in ("Model", *_PARTS, *_LISTS)
            if table in present
        }


def _values(kind: str, row: Row, by_id: dict[int, Row], place: Place) -> dict[str, Any]:
    """What TMSL gives in another way than the row does."""

    def name(key: str) -> Any:
        other = by_id.get(row[key])
        return other and (other["Name"] or other["ExplicitName"] or other["InferredName"])

    values = {key: name(column) for column, key in _NAMED.items()}
    if kind == "Column":
        data_type = _DATA_TYPES.get(row["ExplicitDataType"]) or _DATA_TYPES.get(row["InferredDataType"])
        values |= {"name": name("ID"), "dataType": data_type}
        values["type"] = "rowNumber" if row["Type"] == _ROW_NUMBER else ""
    elif kind == "Partition":
        source = dict.fromkeys(("query", "expression", "entityName"), row["QueryDefinition"])
        source |= {"type": _PARTITIONS.get(row["Type"], str(row["Type"])), "schemaName": row["SchemaName"]}
        source |= {"dataSource": name("DataSourceID"), "expressionSource": name("ExpressionSourceID")}
        values["source"] = Element(source, place)
    elif kind == "Relationship":
        both = row["CrossFilteringBehavior"] == _BOTH_DIRECTIONS
        values |= {"isActive": bool(row["IsActive"]), "crossFilteringBehavior": "bothDirections" * both}
    elif kind == "TablePermission":
        values["name"] = name("TableID")
    elif kind == "DataSource":
        # What Power BI keeps of a connection is encrypted.
        values |= {"connectionString": None, "connectionDetails": None}
    return values


def model_of(data: bytes, file: str) -> Element | None:
    """None if the database is not a model's."""
    try:
        tables = _rows(data)
    except sqlite3.Error as error:
        raise BadInput(f"its model is damaged ({error}).") from None
    if not (tables.get("Model") and "Partition" in tables):
        return None
    # The engine has tables of its own for hierarchies and relationships.
    tables["Table"] = [row for row in tables.get("Table", []) if row["SystemFlags"] != 1]
    place, elements = Place(file), dict[int, Element]()
    by_id = {row["ID"]: row for rows in tables.values() for row in rows}
    for kind, rows in tables.items():
        for row in rows:
            elements[row["ID"]] = Element(dict(row) | _values(kind, row, by_id, place), place)
    for kind, rows in tables.items():
        for row in rows:
            element = elements[row["ID"]]
            for part in _PARTS:
                element[part] = elements.get(row[f"{part}ID"])
            if kind in _LISTS and (parent := elements.get(row[f"{_LISTS[kind][0]}ID"])):
                parent.append(_LISTS[kind][1], element)
    return elements[tables["Model"][0]["ID"]]
