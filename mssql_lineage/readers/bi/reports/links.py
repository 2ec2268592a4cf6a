"""Finds the model or cube of a report. Of a connection string, only the database and the cube are kept."""

import json
from pathlib import Path, PurePosixPath

from mssql_lineage.config.aliases import Aliases
from mssql_lineage.model.external_names import ANALYSIS_SERVICES, POWER_BI
from mssql_lineage.model.fields import Fields, Models
from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.reports.report import Field, Link, Report
from mssql_lineage.readers.code_folder import ending, joined
from mssql_lineage.readers.interchange.nodes import Node
from mssql_lineage.server.connection_string import values_of


def _of_connection(text: Node, other_name: Node) -> Link:
    settings = values_of(text.text(), quotes=True)
    server = settings.get("data source", "").lower()
    database = settings.get("initial catalog") or other_name.text() or settings.get("semanticmodelid", "")
    if not database.strip():
        raise text.fault("the connection names no model")
    in_service = not server or server.startswith(("powerbi:", "pbiazure:"))
    system = POWER_BI if in_service else ANALYSIS_SERVICES
    return Link(text.checked(database.strip()), system, cube=settings.get("cube", ""))


def of_connections(connections: Node) -> Link | None:
    """From the part of that name in a .pbix or .pbit."""
    for each in connections["Connections"]:
        return _of_connection(each["ConnectionString"], each["PbiModelDatabaseName"])
    return None


def of_definition(definition: Node, home: str) -> Link:
    """From the definition.pbir in a folder."""
    reference = definition["datasetReference"]
    if written := reference["byPath"]["path"].name():
        path = PurePosixPath(joined(home, written))
        name = path.stem if ending(path.name) in (".semanticmodel", ".dataset") else path.name
        return Link(name.strip(), POWER_BI, str(path))
    connection = reference["byConnection"]
    return _of_connection(connection["connectionString"], connection["pbiModelDatabaseName"])


def candidates(report: Report, root: Path, models: Models, aliases: Aliases) -> list[Fields]:
    """The models that fit its link best. There should be one."""
    link, own = report.link, (root / report.file).resolve()
    if link.path is not None and (found := models.at(root / link.path)):
        return [found]
    if link.path == report.file:
        return []
    place = aliases.place(link.system, link.database)

    def fit(model: Fields) -> tuple[bool, bool, int]:
        return (
            fold(link.cube) in map(fold, model.other_names),
            model.system == place.system,
            len({*own.parents} & {*model.path.parents}),
        )

    named = models.named(place.database) or models.named(link.database)
    best = max(map(fit, named), default=None)
    return [model for model in named if fit(model) == best]


def _likeliest(fields: set[Field], models: Models) -> tuple[Fields | None, int]:
    counts = [
        (model, sum(bool(model.find(each.table, each.name)) for each in fields)) for model in models.all
    ]
    return max(counts, key=lambda pair: pair[1], default=(None, 0))


def how_to_join(report: Report, fields: set[Field], models: Models) -> str:
    """The remark for a report whose model was not found."""
    link, fields = report.link, {each for each in fields if each.name}
    start = f"The report {report.name} reads the model {link.database}, which this load does not have."
    if link.path is not None:
        return f"{start} Load a folder that holds {link.path} too, or name both in lineage.toml."
    model, known = _likeliest(fields, models)
    if not model or known * 2 <= len(fields):
        return (
            f"{start} Load a folder that holds its .pbix, project or .bim too, or name both in lineage.toml."
        )
    own, other = (json.dumps(f"{each.system}/{each.database}", ensure_ascii=False) for each in (model, link))
    return (
        f"{start} {model.database} has {known:,} of its {len(fields):,} fields. "
        f"If it is the same, add to lineage.toml, and load again: [database_aliases] {own} = [{other}]"
    )
