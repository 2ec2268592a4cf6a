"""One Power BI report, whichever form it was saved in. It holds no value that a filter or a slicer picks."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Field(NamedTuple):
    """A column, measure, hierarchy or level, as the report calls it."""

    table: str
    #: The column or measure. For a date hierarchy, the column that it is made from.
    name: str = ""
    hierarchy: str = ""
    level: str = ""
    is_measure: bool = False
    #: For a measure that the report writes in place of a field.
    dax: str = ""

    @property
    def label(self) -> str:
        return " ".join(filter(None, (self.name, self.level))) or self.hierarchy

    def __str__(self) -> str:
        levels = "".join(f".[{part}]" for part in (self.hierarchy, self.level) if part)
        return self.table + (f"[{self.name}]" if self.name else "") + levels


class Mention(NamedTuple):
    field: Field
    #: What is done with it, as in `Sum` or `Page filter`. Empty if it is shown as it is.
    how: str
    file: str
    #: Its values are shown. Otherwise it filters, sorts or formats.
    shown: bool = False


@dataclass
class Visual:
    id: str
    type: str
    title: str
    file: str
    mentions: list[Mention]


@dataclass
class Page:
    id: str
    name: str
    file: str
    mentions: list[Mention]
    visuals: list[Visual] = field(default_factory=list)


class ReportMeasure(NamedTuple):
    table: str
    name: str
    expression: str
    description: str
    file: str


class Link(NamedTuple):
    """Where the model is: in a file or folder of the feed, or in a database of some system."""

    database: str
    system: str
    path: str | None = None
    cube: str = ""


@dataclass
class Report:
    name: str
    #: The file that names its model.
    file: str
    link: Link
    pages: list[Page] = field(default_factory=list)
    #: Filters on all pages.
    mentions: list[Mention] = field(default_factory=list)
    measures: list[ReportMeasure] = field(default_factory=list)
