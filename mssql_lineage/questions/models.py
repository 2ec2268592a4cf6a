"""What the questions need to know of models, cubes and reports."""

from mssql_lineage.model.external_names import POWER_BI, REPORT_MEASURES, REPORTING_SYSTEMS
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.questions.inventory import Inventory

_REPORT_PARTS = ("page", "dataset", "exposure")


def is_reporting(name: Name) -> bool:
    return name.system in REPORTING_SYSTEMS


def is_visual(name: Name) -> bool:
    return (name.system, name.schema) == (POWER_BI, "report") and name.table != REPORT_MEASURES


def is_query_time(flow: Flow, inventory: Inventory) -> bool:
    """Whether a model or report works it out by itself, so that it is nothing to run."""
    if not (flow.evidence.seen and is_reporting(flow.target)):
        return False
    return is_reporting(flow.source) or inventory.kind(flow.target.whole_table) in _REPORT_PARTS


def without_reports(inventory: Inventory) -> dict[Name, list[Name]]:
    """Each model or cube that no loaded report reads, with its tables."""
    reported = {
        flow.source[:2]
        for flow in inventory.flows
        if inventory.kind(flow.target.whole_table) in _REPORT_PARTS
    }
    found: dict[Name, list[Name]] = {}
    for name, each in inventory.objects.items():
        if is_reporting(name) and each.kind in ("table", "view") and name[:2] not in reported:
            found.setdefault(Name(*name[:2]), []).append(name)
    return found
