"""The report's pages, in PBIR. It is the same for every lineage."""

from typing import NamedTuple

from mssql_lineage.writers.pbip import visuals
from mssql_lineage.writers.pbip.visuals import Field, Json

SCHEMAS = "https://developer.microsoft.com/json-schemas/fabric"
_WIDTH, _HEIGHT, _GAP = 1280, 720, 8
_COLUMNS = 4
_PICK = "Pick a system, database, table or column."
_HOW = "Direct: the value itself moves. Indirect: it decides which rows move. Steps: how far away it is."


class _Band(NamedTuple):
    """Visuals side by side, by name, each with the number of the page's columns that it spans."""

    height: int
    visuals: dict[str, tuple[int, Json]]


def _fields(table: str, *names: str) -> list[Field]:
    return [Field(table, name) for name in names]


def _across(height: int, name: str, visual: Json) -> _Band:
    return _Band(height, {name: (_COLUMNS, visual)})


def _top(heading: str, note: str) -> list[_Band]:
    fields = _fields("Objects", "System", "Database", "Table", "Column")
    return [
        _across(68, "heading", visuals.text(heading, note)),
        _Band(76, {field.name.lower(): (1, visuals.slicer(field)) for field in fields}),
    ]


def _reach(table: str, question: str, detail: Json) -> list[_Band]:
    def measure(name: str) -> Field:
        return Field(table, f"{table} {name.lower()}", "Measure", name)

    steps, side = measure("Steps"), table.lower()
    reached = _fields("Reached", "System", "Database", "Table", "Column", "Kind")
    listing = visuals.table(f"What is {side}, nearest first", *reached, steps, measure("Route"), by=steps)
    bars = visuals.bars("Tables and pages in each database or report", reached[1], measure("Tables"))
    return [
        *_top(question, f"{_PICK} {_HOW}"),
        _across(92, "answer", visuals.table("", measure("Answer"))),
        _Band(284, {"databases": (1, bars), "reached": (3, listing)}),
        _across(152, "detail", detail),
    ]


def _pages() -> dict[str, list[_Band]]:
    usages = visuals.table(
        "Code that names it, with or without a flow", *_fields("Usages", "Process", "Use", "File")
    )
    flows = _fields("Flows", "Target", "Source", "Process", "Kind", "Certainty", "Transformation")
    objects = _fields("Objects", "System", "Database", "Table", "Column", "Kind", "Data type", "Description")
    problems = _fields("Problems", "Feed", "File", "Place", "Process", "Cause")
    unread = "Code listed here may read or write things that the other pages do not show."
    return {
        "Downstream": _reach("Downstream", "What does a change affect?", usages),
        "Upstream": _reach(
            "Upstream",
            "Where does it come from?",
            visuals.table("Flows that name it as their target", *flows),
        ),
        "Catalog": [*_top("What is there?", _PICK), _across(544, "objects", visuals.table("", *objects))],
        "Problems": [
            _across(68, "heading", visuals.text("What was not understood?", unread)),
            _across(628, "problems", visuals.table("", *problems)),
        ],
    }


def _file(schema: str, **content: object) -> Json:
    return {"$schema": f"{SCHEMAS}/item/report/definition/{schema}/schema.json", **content}


def _containers(page: str, bands: list[_Band]) -> list[Json]:
    pitch = (_WIDTH - _GAP) // _COLUMNS
    found: list[Json] = []
    y = _GAP
    for band in bands:
        x = _GAP
        for name, (span, visual) in band.visuals.items():
            order = 1000 * len(found)
            size = {"width": span * pitch - _GAP, "height": band.height}
            position = {"x": x, "y": y, "z": order, **size, "tabOrder": order}
            found.append(
                _file("visualContainer/2.0.0", name=f"{page}_{name}", position=position, visual=visual)
            )
            x += span * pitch
        y += band.height + _GAP
    return found


def files() -> dict[str, Json]:
    """The definition's files."""
    pages = _pages()
    order = [title.lower() for title in pages]
    found = {
        "version.json": _file("versionMetadata/1.0.0", version="2.0.0"),
        "report.json": _file(
            "report/3.0.0", themeCollection={}, settings={"useStylableVisualContainerHeader": True}
        ),
        "pages/pages.json": _file("pagesMetadata/1.0.0", pageOrder=order, activePageName=order[0]),
    }
    for name, (title, bands) in zip(order, pages.items(), strict=True):
        found[f"pages/{name}/page.json"] = _file(
            "page/2.0.0",
            name=name,
            displayName=title,
            displayOption="FitToPage",
            width=_WIDTH,
            height=_HEIGHT,
        )
        for each in _containers(name, bands):
            found[f"pages/{name}/visuals/{each['name']}/visual.json"] = each
    return found
