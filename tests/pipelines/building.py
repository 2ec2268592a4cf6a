"""Makes the JSON of a factory, as its editor saves it."""

import json

from mssql_lineage.readers import registry
from mssql_lineage.readers.options import ReadOptions

SCHEMA = """
CREATE TABLE dbo.a (x int, y int);
CREATE TABLE dbo.b (x int, y int, z int);
CREATE TABLE dbo.c (x int, y int);
CREATE TABLE dbo.marks (last int);
"""


def expression(text):
    return {"value": text, "type": "Expression"}


def reference(name, /, **parameters):
    return {"referenceName": name, "type": "DatasetReference", "parameters": parameters}


def table(name, schema="dbo"):
    return reference("Table", schema=schema, table=expression(name) if "@" in name else name)


def file(name):
    return reference("Csv", name=expression(name) if "@" in name else name)


def activity(kind, name, after=(), more=None, **settings):
    links = [{"activity": each, "dependencyConditions": ["Succeeded"]} for each in after]
    return {"name": name, "type": kind, "dependsOn": links, "typeProperties": settings, **(more or {})}


def copy(origin, target, name="Copy", after=(), source=None, sink=None, **settings):
    ends = {"inputs": [origin], "outputs": [target]}
    return activity("Copy", name, after, ends, source=source or {}, sink=sink or {}, **settings)


def mapped(**pairs):
    """Each column of the sink, with that of the source."""
    ends = ((end if isinstance(end, dict) else {"name": end}, sink) for sink, end in pairs.items())
    return {"type": "TabularTranslator", "mappings": [{"source": a, "sink": {"name": b}} for a, b in ends]}


def on_sql(kind, name, after=(), **settings):
    return activity(kind, name, after, {"linkedServiceName": {"referenceName": "Sql"}}, **settings)


def script(text, name="Script", after=(), **more):
    return on_sql("Script", name, after, scripts=[{"type": "Query", "text": expression(text), **more}])


def lookup(query, name="Look", after=()):
    return activity("Lookup", name, after, source={"sqlReaderQuery": query}, dataset=table("a"))


def for_each(items, *body, name="Each", after=()):
    return activity("ForEach", name, after, items=expression(items), activities=list(body))


def execute(child, name="Run", after=(), **parameters):
    return activity("ExecutePipeline", name, after, pipeline={"referenceName": child}, parameters=parameters)


def declared(**defaults):
    kinds = {list: "array", bool: "bool", dict: "object"}
    return {
        name: {"type": kinds.get(type(value), "string"), **({} if value is None else {"defaultValue": value})}
        for name, value in defaults.items()
    }


def pipeline(*activities, variables=None, **parameters):
    return {
        "activities": list(activities),
        "parameters": declared(**parameters),
        "variables": variables or {},
    }


def service(kind, **settings):
    return {"type": kind, "typeProperties": settings}


def dataset(kind, on, schema=(), parameters=(), **settings):
    return {
        "type": kind,
        "linkedServiceName": {"referenceName": on, "type": "LinkedServiceReference"},
        "parameters": declared(**dict.fromkeys(parameters)),
        "schema": [{"name": each, "type": "String"} for each in schema],
        "typeProperties": settings,
    }


def csv(name, schema=(), parameters=()):
    place = {"type": "AzureBlobFSLocation", "fileSystem": "raw", "folderPath": "in", "fileName": name}
    return dataset("DelimitedText", "Lake", schema, parameters, location=place)


def _table():
    own = dataset("AzureSqlTable", "Sql", (), ("schema", "table"))
    own["typeProperties"] = {key: expression(f"@dataset().{key}") for key in ("schema", "table")}
    return own


COMMON = {
    "linkedService/Sql": service("AzureSqlDatabase", connectionString="Server=tcp:here,1433;Database=db"),
    "linkedService/Lake": service("AzureBlobFS", url="https://lake.dfs.core.windows.net/"),
    "dataset/Table": _table(),
    "dataset/Csv": csv(expression("@dataset().name"), parameters=["name"]),
}


def save(root, resources, code=""):
    """Resources are their properties, by folder and name."""
    root.mkdir(parents=True, exist_ok=True)
    (root / "schema.sql").write_text(f"{SCHEMA}\nGO\n{code}")
    for path, properties in (COMMON | resources).items():
        (root / path).parent.mkdir(exist_ok=True)
        document = {"name": path.partition("/")[2], "properties": properties}
        (root / f"{path}.json").write_text(json.dumps(document, indent=2))
    return root


def read_path(path, **options):
    return registry.read(path, ReadOptions(**{"system": "here", "database": "db"} | options))


def read(root, *activities, code="", more=None, variables=None, **parameters):
    own = {"pipeline/Load": pipeline(*activities, variables=variables, **parameters)}
    return read_path(save(root, own | (more or {}), code))


def _short(name):
    return ".".join(filter(None, name[3:]))


def flows(reading):
    """Those of the pipelines: `a.x > b.x` is direct, and `a.x ~ b` is not."""
    return {
        f"{_short(each.source)} {'>' if each.kind == 'direct' else '~'} {_short(each.target)}"
        for each in reading.flows
        if each.evidence.file.endswith(".json")
    }


def causes(reading):
    return [each.cause for each in reading.problems]


def calls(reading):
    return {(each.process, str(each.name)) for each in reading.usages if each.use == "call"}
