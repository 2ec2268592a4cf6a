"""One small model, in each form in which it can be saved."""

import json
import sqlite3
import struct
from contextlib import closing
from io import BytesIO
from zipfile import ZipFile

import pytest

DATES = "LocalDateTable_806bfee6-7282-4e7c-bc5c-1f501d4227f2"
QUERY = """let
    Source = Sql.Database(Server, "Shop"),
    Rows = Source{[Schema="dbo",Item="Sale"]}[Data]
in
    Table.RenameColumns(Rows, {{"Net", "NetAmount"}})"""
SERVER = '"Bakery" meta [IsParameterQuery=true]'
TOTAL = "SUM ( 'Sale''s'[Amount] )\n    * 2"
LATEST = "MAX ( 'Sale''s'[Day].[Year] )"
FILTER = "[Amount] > 0"
CALENDAR = "CALENDAR(MIN('Sale''s'[Day]), MAX('Sale''s'[Day]))"


def tmsl(source=None):
    sales = {
        "name": "Sale's",
        "description": "One row a sale",
        "columns": [
            {"type": "rowNumber", "name": "RowNumber-1"},
            {"name": "Amount", "dataType": "decimal", "sourceColumn": "NetAmount", "description": "No tax"},
            {"name": "Day", "dataType": "dateTime", "sourceColumn": "Sold On"},
            {"type": "calculated", "name": "Half", "dataType": "double", "expression": "[Amount] / 2"},
        ],
        "measures": [
            {"name": "Total", "expression": TOTAL.split("\n")},
            {"name": "Latest", "expression": LATEST},
        ],
        "partitions": [{"name": "p", "source": source or {"type": "m", "expression": QUERY.split("\n")}}],
    }
    dates = {
        "name": DATES,
        "columns": [
            {"name": "Date", "sourceColumn": "[Date]"},
            {"name": "Year", "type": "calculated", "expression": "YEAR([Date])"},
        ],
        "partitions": [{"name": "p", "source": {"type": "calculated", "expression": CALENDAR}}],
        "hierarchies": [{"name": "Date Hierarchy", "levels": [{"name": "Year", "column": "Year"}]}],
    }
    return {
        "defaultPowerBIDataSourceVersion": "powerBI_V3",
        "tables": [sales, dates],
        "relationships": [{"fromTable": "Sale's", "fromColumn": "Day", "toTable": DATES, "toColumn": "Date"}],
        "roles": [{"name": "Staff", "tablePermissions": [{"name": "Sale's", "filterExpression": FILTER}]}],
        "expressions": [{"name": "Server", "expression": SERVER}],
    }


def bim(model=None):
    return json.dumps({"name": "SemanticModel", "model": model or tmsl()}, indent=2)


def _indented(text, tabs):
    return "\n".join("\t" * tabs + line for line in text.split("\n"))


TMDL = {
    "model.tmdl": "model Model\n\tdefaultPowerBIDataSourceVersion: powerBI_V3\n\nref table 'Sale''s'\n",
    "expressions.tmdl": f"expression Server = {SERVER}\n\tlineageTag: 1\n",
    "relationships.tmdl": f"relationship a\n\tfromColumn: 'Sale''s'.Day\n\ttoColumn: {DATES}.Date\n",
    "roles/Staff.tmdl": f"role Staff\n\tmodelPermission: read\n\n\ttablePermission 'Sale''s' = {FILTER}\n",
    "tables/Sales.tmdl": f"""/// One row a sale
table 'Sale''s'

	measure Total =
{_indented(TOTAL, 3)}
		formatString: 0

	measure Latest = {LATEST}

		kpi

	/// No tax
	column Amount
		dataType: decimal
		isHidden
		sourceColumn: NetAmount

		annotation SummarizationSetBy = Automatic

	column Day
		dataType: dateTime
		sourceColumn: "Sold On"

	column Half = [Amount] / 2
		dataType: double

	partition p = m
		source = ```
{_indented(QUERY, 4)}
				```
""",
    "tables/Dates.tmdl": f"""table {DATES}
	column Date
		sourceColumn: [Date]
	column Year = YEAR([Date])
	hierarchy 'Date Hierarchy'
		level Year
			column: Year
	partition p = calculated
		source = {CALENDAR}
""",
}


def write_tmdl(folder, changed=lambda text: text):
    for file, text in TMDL.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(changed(text).encode())
    return folder


def metadata(partition=(4, QUERY)):
    tables = {
        "Model(ID)": [(1,)],
        "[Table](ID, ModelID, Name, Description, SystemFlags)": [
            (2, 1, "Sale's", "One row a sale", 0),
            (3, 1, DATES, None, 2),
            (4, 1, "H$Sale's (2)$Day (7)", None, 1),
        ],
        "[Column](ID, TableID, Type, ExplicitName, InferredName, ExplicitDataType, InferredDataType,"
        " SourceColumn, Expression, Description)": [
            (5, 2, 3, "RowNumber-1", None, 6, 19, None, None, None),
            (6, 2, 1, "Amount", None, 10, 19, "NetAmount", None, "No tax"),
            (7, 2, 1, "Day", None, 9, 19, "Sold On", None, None),
            (8, 2, 2, "Half", None, 1, 8, None, "[Amount] / 2", None),
            (9, 3, 4, None, "Date", 1, 9, "[Date]", None, None),
            (10, 3, 2, "Year", None, 1, 6, None, "YEAR([Date])", None),
        ],
        "Measure(ID, TableID, Name, Expression)": [(11, 2, "Total", TOTAL), (12, 2, "Latest", LATEST)],
        "Partition(ID, TableID, Name, Type, QueryDefinition)": [
            (13, 2, "p", *partition),
            (14, 3, "p", 2, CALENDAR),
        ],
        "Relationship(ID, ModelID, IsActive, FromTableID, FromColumnID, ToTableID, ToColumnID)": [
            (15, 1, 1, 2, 7, 3, 9)
        ],
        "Role(ID, ModelID, Name)": [(16, 1, "Staff")],
        "TablePermission(ID, RoleID, TableID, FilterExpression)": [(17, 16, 2, FILTER)],
        "Expression(ID, ModelID, Name, Expression)": [(18, 1, "Server", SERVER)],
        "Hierarchy(ID, TableID, Name)": [(19, 3, "Date Hierarchy")],
        "Level(ID, HierarchyID, Name, ColumnID)": [(20, 19, "Year", 10)],
    }
    with closing(sqlite3.connect(":memory:")) as database:
        for table, rows in tables.items():
            database.execute(f"CREATE TABLE {table}")
            marks = ", ".join("?" * len(rows[0]))
            database.executemany(f"INSERT INTO {table.partition('(')[0]} VALUES ({marks})", rows)
        database.commit()
        return database.serialize()


def backup(content, header=""):
    start = f"\ufeffSTREAM_STORAGE_SIGNATURE_)!@#$%^&*(<BackupLog>{header}</BackupLog>"
    return start.encode("utf-16le").ljust(4096, b"\0") + content


def _stream(blocks):
    encoder = pytest.importorskip("xpress9").Xpress9()
    packed = [encoder.compress(block, len(block) + 4096) for block in blocks]
    return b"".join(struct.pack("<II", len(a), len(b)) + b for a, b in zip(blocks, packed, strict=True))


def packed(data, size=5000):
    signature = "This backup was created using XPress9 compression.\0".encode("utf-16le")
    return signature + _stream([data[at : at + size] for at in range(0, len(data), size)])


def packed_by_threads(data):
    """One thread with three blocks, and two with two."""
    size = len(data) // 7 + 1
    blocks = [data[at : at + size] for at in range(0, len(data), size)]
    signature = "This backup was created using multithreaded XPrs9.\0".encode("utf-16le")
    streams = b"".join(map(_stream, (blocks[:3], blocks[3:5], blocks[5:])))
    return signature + struct.pack("<5Q", 2, 3, 1, 2, size) + streams


def zipped(members):
    with ZipFile(data := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def mashup(section):
    package = zipped({"Formulas/Section1.m": section})
    return struct.pack("<II", 0, len(package)) + package + b"permissions"
