"""Parses a manifest and its catalog into nodes."""

import re
from collections import Counter
from dataclasses import dataclass, field
from hashlib import md5
from typing import NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.code_folder import joined, system_of
from mssql_lineage.readers.dialects import Make
from mssql_lineage.readers.interchange.nodes import Node as Json
from mssql_lineage.readers.interchange.nodes import parse
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.tsql.syntax.passwords import masked_settings

_TSQL = ("", "sqlserver", "synapse", "fabric", "synapseserverless", "fabricserverless")
#: By adapter, its title and sqlglot's name for it. Any other is read as standard SQL.
_ENGINES = {
    "athena": ("Athena", "athena"),
    "bigquery": ("BigQuery", "bigquery"),
    "clickhouse": ("ClickHouse", "clickhouse"),
    "databricks": ("Databricks", "databricks"),
    "duckdb": ("DuckDB", "duckdb"),
    "fabricspark": ("Spark", "spark"),
    "mysql": ("MySQL", "mysql"),
    "oracle": ("Oracle", "oracle"),
    "postgres": ("PostgreSQL", "postgres"),
    "redshift": ("Redshift", "redshift"),
    "snowflake": ("Snowflake", "snowflake"),
    "spark": ("Spark", "spark"),
    "sqlite": ("SQLite", "sqlite"),
    "starrocks": ("StarRocks", "starrocks"),
    "teradata": ("Teradata", "teradata"),
    "trino": ("Trino", "trino"),
}
_SECTIONS = ("sources", "nodes", "exposures", "metrics", "semantic_models", "saved_queries")
_RELATIONS = ("source", "seed", "model", "snapshot")
#: Keys of `meta` whose text says what kind of data it is. Other text may be anything, even a secret.
_CLASSIFYING = re.compile(r"pii|phi\b|gdpr|sensitiv|classif|confidential|privacy", re.I)
_QUOTED = re.compile(r'"[^"]*"|`[^`]*`|\[[^\]]*\]')


class Column(NamedTuple):
    name: str
    data_type: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()


@dataclass(eq=False)
class Node:
    id: str
    #: dbt's resource type.
    kind: str
    package: str
    label: str
    #: Its path in its own project or package.
    path: str
    materialized: str
    #: Empty where it is not compiled.
    code: str
    is_python: bool
    depends_on: list[str]
    description: str
    tags: tuple[str, ...]
    #: Both by folded name: those of its YAML, which may be any few, and all that the database had.
    documented: dict[str, Column]
    catalogued: dict[str, Column]
    json: Json
    #: The table or view that it is, if it is one.
    table: Name | None = None
    is_view: bool = False
    #: These two are filled in once the project's folder is known.
    file: str = ""
    process: str = ""


@dataclass
class Manifest:
    project: str
    system: str
    database: str
    #: None for T-SQL.
    make: Make | None
    nodes: dict[str, Node] = field(default_factory=dict)
    disabled: int = 0

    def tables_behind(self, node: Node) -> list[Name]:
        """Those that it depends on, through any ephemeral models and metrics."""
        found, seen, waiting = [], {node.id}, node.depends_on[::-1]
        while waiting:
            if (each := waiting.pop()) not in seen and (other := self.nodes.get(each)):
                seen.add(each)
                found += [other.table] if other.table else []
                waiting += [] if other.table else other.depends_on[::-1]
        return found

    def in_order(self) -> list[Node]:
        """Each after those that it depends on."""
        found, seen, waiting = [], set(), [(node, False) for node in reversed(self.nodes.values())]
        while waiting:
            node, ready = waiting.pop()
            if ready:
                found.append(node)
            elif node.id not in seen:
                seen.add(node.id)
                waiting.append((node, True))
                waiting += [(self.nodes[each], False) for each in node.depends_on if each in self.nodes]
        return found


def texts(json: Json) -> list[str]:
    """Many settings are one text or a list of them."""
    return [text for each in ([json] if type(json.value) is str else json) if (text := each.name())]


def _tags(json: Json) -> tuple[str, ...]:
    found = set()
    for holder in (json, json["config"]):
        found.update(texts(holder["tags"]))
        for key, value in holder["meta"].items():
            if value.value is True:
                found.add(key.name())
            elif type(value.value) is str and _CLASSIFYING.search(key.name()):
                found.add(f"{key.name()}={value.text().strip()[:100]}")
    return tuple(sorted(found - {""}))


def _description(json: Json) -> str:
    return masked_settings(json["description"].text().replace("\0", "").strip())


def _documented(json: Json) -> dict[str, Column]:
    columns = (
        Column(name, each["data_type"].name(), _description(each), _tags(each))
        for key, each in json["columns"].items()
        if (name := (each["name"].name() or key.name()).strip('"`[]'))
    )
    return {fold(each.name): each for each in columns}


def _catalogued(entry: Json) -> dict[str, Column]:
    found = [(key.name(), each) for key, each in entry["columns"].items()]
    found.sort(key=lambda pair: index if type(index := pair[1]["index"].value) in (int, float) else 0)
    return {fold(name): Column(name, each["type"].text()[:200]) for name, each in found if name}


def _node(key: str, json: Json, entry: Json) -> Node:
    return Node(
        key,
        json["resource_type"].text() or key.partition(".")[0],
        json["package_name"].name(),
        json["name"].name(required=True),
        joined("", json["original_file_path"].name()),
        json["config"]["materialized"].text(),
        (json["compiled_code"].text() or json["compiled_sql"].text()).replace("\0", " "),
        json["language"].text() == "python",
        texts(json["depends_on"]["nodes"]),
        _description(json),
        _tags(json),
        _documented(json),
        _catalogued(entry),
        json,
    )


def _table(node: Node, manifest: Manifest) -> Name:
    json = node.json
    # Where an engine writes two parts, the code cannot tell databases apart.
    has_two_parts = _QUOTED.sub("", json["relation_name"].text()).count(".") == 1
    database = "" if has_two_parts else json["database"].name()
    table = json["identifier" if node.kind == "source" else "alias"].name() or node.label
    parts = (database or manifest.database, json["schema"].name() or "dbo", table)
    return Name(manifest.system, *(part[1:-1] if _QUOTED.fullmatch(part) else part for part in parts))


def _project_by_id(root: Json, built: list[Node]) -> str:
    """Old manifests have only a hash of the project's name."""
    packages, digest = Counter(node.package for node in built), root["metadata"]["project_id"].text()

    def rank(package: str) -> tuple[bool, int]:
        return md5(package.encode(), usedforsecurity=False).hexdigest() == digest, packages[package]

    return max(packages, key=rank, default="dbt")


def document(text: str, label: str, kind: str) -> Json:
    found = parse(text, label)
    version = found[0]["metadata"]["dbt_schema_version"].text() if len(found) == 1 else ""
    if len(found) != 1 or type(found[0]["nodes"].value) is not dict or (version and kind not in version):
        raise BadInput(f"{label} is not the {kind}.json that dbt writes.")
    return found[0]


def read(root: Json, catalog: Json, options: ReadOptions) -> Manifest:
    adapter = root["metadata"]["adapter_type"].name().lower()
    title, dialect = _ENGINES.get(adapter, (adapter, ""))
    make = None if adapter in _TSQL else Make(title, "", dialect)
    system = options.shared.aliases(title) if make and not options.system else system_of(options)
    nodes, kinds = {}, {}
    for section in _SECTIONS:
        for key, json in root[section].items():
            if json["config"]["enabled"].value is not False:
                entry = catalog["sources" if section == "sources" else "nodes"][key.text()]
                nodes[key.name()] = _node(key.name(), json, entry)
                kinds[key.name()] = entry["metadata"]["type"].text()
    built = [node for node in nodes.values() if node.kind in _RELATIONS[1:]]
    project = root["metadata"]["project_name"].name() or _project_by_id(root, built)
    databases = Counter(filter(None, (node.json["database"].name() for node in built)))
    database = max(databases, key=databases.__getitem__, default=options.database or project)
    manifest = Manifest(project, system, database, make, nodes, sum(1 for _ in root["disabled"].items()))
    for node in nodes.values():
        if node.kind in _RELATIONS and node.materialized != "ephemeral":
            node.table = _table(node, manifest)
            node.is_view = (
                "view" in kinds[node.id].lower() if node.kind == "source" else node.materialized == "view"
            )
    return manifest
