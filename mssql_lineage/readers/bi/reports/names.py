"""Names pages and visuals so that a person finds them. No name depends on their order or position."""

import re
from collections import Counter
from collections.abc import Sequence

from mssql_lineage.model.external_names import REPORT_MEASURES
from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.reports.report import Page, Visual

MEASURES = REPORT_MEASURES
_LONGEST = 100
_MOST_FIELDS = 3
#: Those whose names in Power BI Desktop are not their own in words.
_TYPES = {
    "tableEx": "Table",
    "pivotTable": "Matrix",
    "cardVisual": "Card",
    "multiRowCard": "Multi-row card",
    "kpi": "KPI",
    "textbox": "Text box",
    "actionButton": "Button",
    "advancedSlicerVisual": "Button slicer",
    "barChart": "Stacked bar chart",
    "columnChart": "Stacked column chart",
    "hundredPercentStackedBarChart": "100% stacked bar chart",
    "hundredPercentStackedColumnChart": "100% stacked column chart",
    "esriVisual": "ArcGIS map",
    "qnaVisual": "Q&A",
    "scriptVisual": "R visual",
}
#: What makes the type of a custom visual unique.
_SERIAL = re.compile(r"PBI_CV_.*|[0-9A-F_]{32,}|\d{6,}", re.I)


def _short(text: str) -> str:
    text = " ".join(text.replace("\0", " ").split())
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1].rstrip() + "…"


def type_in_words(type: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", _SERIAL.sub("", type)).strip().capitalize()
    return _TYPES.get(type) or words or ("Custom visual" if type else "Visual")


def _contents(visual: Visual) -> str:
    labels = list(
        dict.fromkeys(each.field.label for each in visual.mentions if each.shown and each.field.label)
    )
    more = f" and {len(labels) - _MOST_FIELDS} more" if len(labels) > _MOST_FIELDS else ""
    return type_in_words(visual.type) + (f" of {', '.join(labels[:_MOST_FIELDS])}{more}" if labels else "")


def _unique(choices: Sequence[Sequence[str]]) -> list[str]:
    """For each, the first of its choices that no other has."""
    counts = Counter(name for names in choices for name in set(map(fold, names)))
    return [
        next((name for name in names if counts[fold(name)] == 1), f"{names[-1]} {position}")
        for position, names in enumerate(choices, 1)
    ]


def _with_id(name: str, id: str) -> list[str]:
    id = _short(re.sub("^(VisualContainer|ReportSection)(?=.)", "", id))
    return [f"{name} #{id[:4]}", f"{name} #{id}"]


def of_visuals(visuals: Sequence[Visual]) -> list[str]:
    def choices(visual: Visual) -> list[str]:
        title, contents = _short(visual.title), _short(_contents(visual))
        plain = [title, f"{title} ({contents})"] if title else [contents]
        return [*plain, *_with_id(plain[0], visual.id)]

    return _unique(list(map(choices, visuals)))


def of_pages(pages: Sequence[Page]) -> list[str]:
    names = [_short(page.name or page.id) or "Page" for page in pages]
    choices = [[name, *_with_id(name, page.id)] for name, page in zip(names, pages, strict=True)]
    return _unique([*choices, [MEASURES]])[:-1]
