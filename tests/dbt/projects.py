"""Short ways to write a dbt project, with only the keys of a manifest that are read."""

import json

from mssql_lineage.readers import registry
from mssql_lineage.readers.options import ReadOptions


def node(kind, name, code=None, *depends_on, config=None, **more):
    """A dependency is a model's name, or a node's whole id."""
    return {
        "unique_id": f"{kind}.shop.{name}",
        "resource_type": kind,
        "package_name": "shop",
        "name": name,
        "alias": name,
        "database": "Shop",
        "schema": "dbo",
        "original_file_path": f"{kind}s/{name}.{'csv' if kind == 'seed' else 'sql'}",
        "compiled_code": code,
        "config": config or {},
        "depends_on": {"nodes": [each if "." in each else f"model.shop.{each}" for each in depends_on]},
    } | more


def model(name, code, *depends_on, materialized="table", config=None, **more):
    config = {"materialized": materialized, **(config or {})}
    return node("model", name, code, *depends_on, config=config, **more)


RAW = "source.shop.erp.sale"
SALE = node(
    "source", "sale", unique_id=RAW, schema="raw", source_name="erp", original_file_path="models/s.yml"
)
CATALOG = {RAW: {"id": "int", "price": "money", "changed": "datetime2"}}
STAGED = model("staged", 'select * from "Shop"."raw"."sale"', RAW, materialized="view")


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write(home, *nodes, catalog=CATALOG, adapter="sqlserver", **more):
    sections = {"nodes": {}, "sources": {}, "exposures": {}}
    for each in (SALE, *nodes):
        section = f"{each['resource_type']}s"
        sections[section if section in sections else "nodes"][each["unique_id"]] = each
    version = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    metadata = {"dbt_schema_version": version, "project_name": "shop", "adapter_type": adapter}
    put(home / "dbt_project.yml", "name: shop\n")
    if catalog:
        entries = {"nodes": {}, "sources": {}}
        for key, columns in catalog.items():
            typed = {name: {"type": columns[name], "index": at} for at, name in enumerate(columns)}
            entries["sources" if key.startswith("source") else "nodes"][key] = {"columns": typed}
        put(home / "target/catalog.json", json.dumps(entries))
    return put(home / "target/manifest.json", json.dumps({"metadata": metadata, **sections, **more}))


def read(path):
    return registry.read(path, ReadOptions(database="Shop"))


def short(name):
    return ".".join(filter(None, name[3:]))


def lines(flows, target=""):
    """`a.x > b.y` is direct, and `a.x ~ b` is indirect."""
    return {
        f"{short(each.source)} {'>' if each.kind == 'direct' else '~'} {short(each.target)}"
        for each in flows
        if target in ("", each.target.table)
    }
