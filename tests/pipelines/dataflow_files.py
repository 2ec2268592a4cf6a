"""Writes a factory's git folder around a data flow script. A source or sink is the table of its name."""

import json
import re

from mssql_lineage.readers import registry
from mssql_lineage.readers.options import ReadOptions

#: Loose and Free have no definition.
SCHEMA = """
CREATE TABLE dbo.S (id int, a varchar(9), b money);
CREATE TABLE dbo.T (id int, c varchar(9));
CREATE TABLE dbo.Out (x varchar(9), y varchar(9), z varchar(9));
GO
CREATE PROCEDURE dbo.GetS @id int AS SELECT a AS n FROM dbo.S WHERE id = @id
"""


def reference(name, kind):
    return {"referenceName": name, "type": f"{kind}Reference"}


def put(folder, kind, name, **properties):
    (folder / kind).mkdir(exist_ok=True)
    path = folder / kind / f"{name}.json"
    path.write_text(json.dumps({"name": name, "properties": properties}, indent=1), encoding="utf-8")
    return path


def dataset(folder, name, table=None, **more):
    place = {"schema": "dbo", "table": table or name}
    service = reference("Sql", "LinkedService")
    put(
        folder, "dataset", name, type="AzureSqlTable", linkedServiceName=service, typeProperties=place, **more
    )
    return reference(name, "Dataset")


def data_flow(folder, script, name="Flow", kind="MappingDataFlow", **given):
    (folder / "schema.sql").write_text(SCHEMA)
    connection = {"connectionString": "Data Source=localhost;Initial Catalog=db"}
    put(folder, "linkedService", "Sql", type="AzureSqlDatabase", typeProperties=connection)
    ends = {
        f"{role}s": [
            {"name": each, "dataset": dataset(folder, each)}
            for each in re.findall(rf"(?s)\b{role}\(.*?~> (\w+)", script)
        ]
        for role in ("source", "sink")
    }
    properties = {**ends, "scriptLines": script.split("\n"), **given}
    return put(folder, "dataflow", name, type=kind, typeProperties=properties)


def read_folder(folder):
    return registry.read(folder, ReadOptions(system="here", database="db"))


def read(folder, script, **given):
    data_flow(folder, script, **given)
    return read_folder(folder)


def flows_of(reading):
    """`>` is direct, `~` is indirect, and `?` is uncertain. The procedure's own flows are left out."""

    def short(name):
        return ".".join(filter(None, name[3:]))

    signs = {"direct": ">", "indirect": "~"}
    return {
        f"{short(flow.source)}{'?' * flow.evidence.uncertain}{signs[flow.kind]}{short(flow.target)}"
        for flow in reading.flows
        if flow.evidence.file != "schema.sql"
    }


def causes(reading):
    return "\n".join(problem.cause for problem in reading.problems)
