"""Tells a factory's JSON from any other, by the start of the file, and then by its shape."""

import re
from pathlib import Path

from mssql_lineage.readers.pipelines import resources
from mssql_lineage.readers.pipelines.documents import Json, get, part, parts, word

FABRIC_FILE = "pipeline-content.json"
#: The folders of a factory in git, in lower case.
FOLDERS = {
    "pipeline": resources.PIPELINE,
    "dataset": resources.DATASET,
    "linkedservice": resources.LINKED_SERVICE,
    "dataflow": resources.DATA_FLOW,
    "trigger": resources.TRIGGER,
    "factory": resources.FACTORY,
}
#: The folders that a pipeline needs, when its file is named alone.
BESIDE_A_PIPELINE = ("dataset", "linkedService", "dataflow", "factory")
#: The files that an export makes, which are known by their names even when nothing is left of them.
EXPORTED = re.compile(
    r"(?:ARMTemplateForFactory|TemplateForWorkspace|arm_template|ArmTemplate_\d+)\.json", re.I
)
_START = 32_768
_RESOURCE = re.compile(
    rb'"activities"\s*:\s*\[|"(?:linkedServiceName|typeProperties|pipelineReference|globalParameters)"\s*:'
)
_OF_A_FACTORY = re.compile(
    rb'Microsoft\.(?:DataFactory/factories|Synapse/workspaces)|"type"\s*:\s*"pipelines"', re.I
)
_DATA_FLOWS = ("mappingdataflow", "flowlet", "wranglingdataflow", "udflibrary")


def start_of(path: Path) -> bytes:
    """Without the zero bytes of UTF-16. Empty if it cannot be read."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(_START).replace(b"\0", b"")
    except OSError:
        return b""


def is_template(start: bytes) -> bool:
    return b"deploymentTemplate.json" in start[:1000] or (
        b'"contentVersion"' in start and b'"resources"' in start
    )


def is_for_a_factory(path: Path) -> bool:
    """Of a template. Its parameters come first, and may be thousands."""
    with path.open("rb") as file:
        last = b""
        while block := file.read(1 << 20).replace(b"\0", b""):
            if _OF_A_FACTORY.search(last + block):
                return True
            last = block[-64:]
    return False


def _has_properties(start: bytes) -> bool:
    return b'"properties"' in start or b'"typeProperties"' in start


def is_resource(start: bytes) -> bool:
    return _has_properties(start) and bool(_RESOURCE.search(start))


def holds_pipelines(path: Path) -> bool:
    """Whether a file that was named is for this reader."""
    if path.name.lower() == FABRIC_FILE or EXPORTED.fullmatch(path.name):
        return True
    start = start_of(path)
    if is_template(start):
        return is_for_a_factory(path)
    return _has_properties(start) and bool(re.search(rb'"activities"\s*:\s*\[', start))


def properties_of(document: Json) -> Json:
    """The Azure CLI takes and gives them without their wrapper."""
    is_bare = any(
        get(document, key) is not None for key in ("activities", "typeProperties", "linkedServiceName")
    )
    return document if is_bare else part(document, "properties")


def kind_of(properties: Json) -> str:
    """Empty if it is no resource. Its shape tells too, as its type may be mistyped or left out."""
    kind, activities = word(properties, "type").lower(), get(properties, "activities")
    if isinstance(activities, list):
        keys = ("typeProperties", "dependsOn", "linkedServiceName", "inputs")
        is_ours = not activities or any(get(each, key) is not None for each in activities for key in keys)
        return resources.PIPELINE if is_ours else ""
    settings = part(properties, "typeProperties")
    if kind in _DATA_FLOWS or any(get(settings, key) for key in ("scriptLines", "sinks", "transformations")):
        return resources.DATA_FLOW
    started = (*parts(properties, "pipelines"), part(properties, "pipeline"))
    if kind.endswith("trigger") or any(get(each, "pipelineReference") for each in started):
        return resources.TRIGGER
    if kind and (get(properties, "linkedServiceName") or get(properties, "sqlPool")):
        return resources.DATASET
    if kind and settings:
        return resources.LINKED_SERVICE
    return resources.FACTORY if part(properties, "globalParameters") else ""
