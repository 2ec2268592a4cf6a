"""Small reports in each form, and a model for them."""

import json
from zipfile import ZipFile

from mssql_lineage.config.aliases import Aliases
from mssql_lineage.readers import code
from mssql_lineage.readers.options import ReadOptions, Shared


def columns(*names):
    return [{"name": name, "dataType": "string", "sourceColumn": name} for name in names]


MODEL = {
    "compatibilityLevel": 1500,
    "model": {
        "tables": [
            {
                "name": "Sales",
                "columns": columns("Amount", "Cost", "Day", "Region", "Town"),
                "measures": [{"name": "Total", "expression": "SUM(Sales[Amount])"}],
                "hierarchies": [
                    {
                        "name": "Place",
                        "levels": [{"name": "Area", "column": "Region"}, {"name": "Town", "column": "Town"}],
                    }
                ],
            }
        ]
    },
}


def field(name, kind="Column", **source):
    return {kind: {"Expression": {"SourceRef": source or {"Entity": "Sales"}}, "Property": name}}


def level(hierarchy, name, of=None):
    start = field(of, "PropertyVariationSource") if of else {"SourceRef": {"Entity": "Sales"}}
    whole = {"Hierarchy": {"Expression": start, "Hierarchy": hierarchy}}
    return {"HierarchyLevel": {"Expression": whole, "Level": name}} if name else whole


def condition(name, value="'Ada Lovelace'"):
    test = {"In": {"Expressions": [field(name, Source="s")], "Values": [[{"Literal": {"Value": value}}]]}}
    return {"filter": {"From": [{"Name": "s", "Entity": "Sales"}], "Where": [{"Condition": test}]}}


def visual(*fields, id="v1", type="card", title="", sort=(), filters=(), objects=None):
    heading = {"title": [{"properties": {"text": {"expr": {"Literal": {"Value": f"'{title}'"}}}}}]}
    return locals() | {"heading": heading if title else {}}


def _legacy_visual(each):
    query = {
        "From": [{"Name": "s", "Entity": "Sales"}],
        "Select": [
            {**one, "Name": "Old.Name", "NativeReferenceName": f"f{at}"}
            for at, one in enumerate(each["fields"])
        ],
        "OrderBy": [{"Expression": one} for one in each["sort"]],
    }
    single = {
        "visualType": each["type"],
        "prototypeQuery": query,
        "objects": each["objects"],
        "vcObjects": each["heading"],
    }
    config = {"name": each["id"], "singleVisual": single}
    return {"config": json.dumps(config), "filters": json.dumps(each["filters"])}


def layout(*visuals, page_filters=(), filters=(), measures=(), bookmarks=()):
    config = {
        "modelExtensions": [{"entities": [{"name": "Sales", "measures": measures}]}],
        "bookmarks": bookmarks,
    }
    page = {"name": "p1", "displayName": "Main", "filters": json.dumps(page_filters)}
    page["visualContainers"] = list(map(_legacy_visual, visuals))
    return {"report.json": {"config": json.dumps(config), "filters": json.dumps(filters), "sections": [page]}}


def _pbir_visual(each):
    projections = [
        {"field": one, "queryRef": "Old.Name", "nativeQueryRef": f"f{at}"}
        for at, one in enumerate(each["fields"])
    ]
    query = {
        "queryState": {"Values": {"projections": projections}},
        "sortDefinition": {"sort": [{"field": one} for one in each["sort"]]},
    }
    inner = {
        "visualType": each["type"],
        "query": query,
        "objects": each["objects"],
        "visualContainerObjects": each["heading"],
    }
    return {"name": each["id"], "visual": inner, "filterConfig": {"filters": each["filters"]}}


def pbir(*visuals, page_filters=(), filters=(), measures=(), bookmarks=()):
    page = {"name": "p1", "displayName": "Main", "filterConfig": {"filters": page_filters}}
    return {
        "definition/report.json": {"filterConfig": {"filters": filters}},
        "definition/reportExtensions.json": {"entities": [{"name": "Sales", "measures": measures}]},
        "definition/pages/p1/page.json": page,
        **{f"definition/pages/p1/visuals/{each['id']}/visual.json": _pbir_visual(each) for each in visuals},
        **{f"definition/bookmarks/b{at}.bookmark.json": each for at, each in enumerate(bookmarks)},
    }


def write(home, files):
    for path, content in files.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(json.dumps(content), encoding="utf-8")


def project(root, files, name="Board", connection="", model="Shop"):
    link = (
        {"byConnection": {"connectionString": connection}}
        if connection
        else {"byPath": {"path": "../Shop.SemanticModel"}}
    )
    write(root / f"{name}.Report", {"definition.pbir": {"datasetReference": link}, **files})
    if model:
        write(root / f"{model}.SemanticModel", {"definition.pbism": {}, "model.bim": MODEL})


def pbix(path, files, connection=""):
    """With its model inside, as a .pbit has it, unless it has a connection."""
    with ZipFile(path, "w") as archive:
        if connection:
            archive.writestr("Connections", json.dumps({"Connections": [{"ConnectionString": connection}]}))
        else:
            archive.writestr("DataModelSchema", json.dumps(MODEL).encode("utf-16-le"))
        for name, content in files.items():
            if name == "report.json":
                archive.writestr("Report/Layout", json.dumps(content).encode("utf-16-le"))
            else:
                archive.writestr(f"Report/{name}", json.dumps(content))


def read(path, aliases=None):
    return code.prepare(path, ReadOptions(shared=Shared(Aliases({}, aliases))))()


def flows(reading):
    """Those into reports, as `source > target` if direct and `source ~ target` if not."""
    return {
        f"{each.source.column or each.source.table} {'>' if each.kind == 'direct' else '~'} "
        f"{each.target.column or each.target.table}"
        for each in reading.flows
        if each.target.schema == "report"
    }


def visuals(reading):
    return {each.name.column for each in reading.objects if each.kind == "visual"}
