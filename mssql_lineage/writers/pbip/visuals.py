"""Power BI's built-in visuals, as the `visual` of a PBIR container."""

from typing import Any, NamedTuple

Json = dict[str, Any]


class Field(NamedTuple):
    table: str
    name: str
    kind: str = "Column"
    #: What the visual calls it, if not by its name.
    label: str = ""

    @property
    def expression(self) -> Json:
        return {self.kind: {"Expression": {"SourceRef": {"Entity": self.table}}, "Property": self.name}}

    @property
    def projection(self) -> Json:
        named = {"queryRef": f"{self.table}.{self.name}", "nativeQueryRef": self.name}
        return {"field": self.expression, **named} | ({"displayName": self.label} if self.label else {})


def _literal(value: str | bool | int) -> Json:
    if isinstance(value, str):
        text = "'" + value.replace("'", "''") + "'"
    else:
        text = str(value).lower() if isinstance(value, bool) else f"{value}D"
    return {"expr": {"Literal": {"Value": text}}}


def _set(**properties: str | bool | int) -> list[Json]:
    return [{"properties": {name: _literal(value) for name, value in properties.items()}}]


def _visual(kind: str, title: str, roles: dict[str, list[Field]], **objects: list[Json]) -> Json:
    state = {role: {"projections": [each.projection for each in fields]} for role, fields in roles.items()}
    return {
        "visualType": kind,
        "query": {"queryState": state},
        "objects": objects,
        "visualContainerObjects": {
            "title": _set(show=True, text=title, fontSize=12) if title else _set(show=False)
        },
        "drillFilterOtherVisuals": True,
    }


def _sorted(visual: Json, by: Field, direction: str) -> Json:
    visual["query"]["sortDefinition"] = {"sort": [{"field": by.expression, "direction": direction}]}
    return visual


def text(heading: str, note: str) -> Json:
    paragraphs = [
        {"textRuns": [{"value": heading, "textStyle": {"fontWeight": "bold", "fontSize": "16pt"}}]},
        {"textRuns": [{"value": note, "textStyle": {"fontSize": "10pt"}}]},
    ]
    return {"visualType": "textbox", "objects": {"general": [{"properties": {"paragraphs": paragraphs}}]}}


def slicer(field: Field) -> Json:
    """A list to search, which keeps its choice from page to page."""
    objects = {
        "data": _set(mode="Dropdown"),
        "general": _set(selfFilterEnabled=True),
        "header": _set(textSize=11),
    }
    group = {"groupName": field.name, "fieldChanges": True, "filterChanges": True}
    return _visual("slicer", "", {"Values": [field]}, **objects) | {"syncGroup": group}


def table(title: str, *fields: Field, by: Field | None = None) -> Json:
    objects = {
        "total": _set(totals=False),
        "columnHeaders": _set(fontSize=10, bold=True),
        "values": _set(fontSize=10, wordWrap=True),
    }
    return _sorted(
        _visual("tableEx", title, {"Values": list(fields)}, **objects), by or fields[0], "Ascending"
    )


def bars(title: str, category: Field, value: Field) -> Json:
    visual = _visual(
        "clusteredBarChart",
        title,
        {"Category": [category], "Y": [value]},
        labels=_set(show=True),
        categoryAxis=_set(showAxisTitle=False),
        valueAxis=_set(show=False, showAxisTitle=False),
    )
    return _sorted(visual, value, "Descending")
