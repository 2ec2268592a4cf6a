"""Puts the model, its data and the report together."""

import json
import uuid
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.server.url import Address
from mssql_lineage.stores.base import Store
from mssql_lineage.writers.pbip import model, report, tables
from mssql_lineage.writers.pbip.folder import DATA, ProjectFolder
from mssql_lineage.writers.pbip.report import SCHEMAS
from mssql_lineage.writers.pbip.visuals import Json

_NAME = "Lineage"
_PROJECT, _MODEL, _REPORT = (f"{_NAME}.{ending}" for ending in ("pbip", "SemanticModel", "Report"))


class Project(NamedTuple):
    #: The file to open.
    path: Path
    #: The parts that the user has edited, and that were left as they are.
    kept: list[str]
    #: How many names have only a part of their reach, under "Downstream" and "Upstream". Empty for a server.
    cut: dict[str, int]


def _platform(kind: str) -> Json:
    return {
        "$schema": f"{SCHEMAS}/gitIntegration/platformProperties/2.0.0/schema.json",
        "metadata": {"type": kind, "displayName": _NAME},
        "config": {
            "version": "2.0",
            "logicalId": str(uuid.uuid5(uuid.NAMESPACE_OID, f"mssql-lineage {kind}")),
        },
    }


def _documents() -> dict[str, Json]:
    return {
        _PROJECT: {
            "$schema": f"{SCHEMAS}/pbip/pbipProperties/1.0.0/schema.json",
            "version": "1.0",
            "artifacts": [{"report": {"path": _REPORT}}],
        },
        f"{_MODEL}/.platform": _platform("SemanticModel"),
        f"{_MODEL}/definition.pbism": {
            "$schema": f"{SCHEMAS}/item/semanticModel/definitionProperties/1.0.0/schema.json",
            "version": "4.0",
            "settings": {},
        },
        f"{_REPORT}/.platform": _platform("Report"),
        f"{_REPORT}/definition.pbir": {
            "$schema": f"{SCHEMAS}/item/report/definitionProperties/2.0.0/schema.json",
            "version": "4.0",
            "datasetReference": {"byPath": {"path": f"../{_MODEL}"}},
        },
    } | {f"{_REPORT}/definition/{path}": content for path, content in report.files().items()}


def write(store: Store, folder: Path, server: Address | None) -> Project:
    """With a server, the model reads its views. With none, it reads files that are written beside it."""
    target = ProjectFolder(folder)
    data = tables.Data({}, {}) if server else tables.data(store)
    definition = model.files(server or folder.resolve() / DATA)
    files = {f"{DATA}/{table}.csv": content for table, content in data.files.items()}
    files |= {f"{_MODEL}/definition/{path}": text.encode() for path, text in definition.items()}
    files |= {path: f"{json.dumps(each, indent=2)}\n".encode() for path, each in _documents().items()}
    return Project(folder / _PROJECT, target.write(files), data.cut)
