"""One tabular model, whichever form it was saved in. A place is a file of the feed, and a line or 0."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mssql_lineage.model.names import Name


class Place(NamedTuple):
    file: str = ""
    line: int = 0


@dataclass
class Column:
    name: str
    #: The partition's column. In a calculated table it is DAX's name, as `[Date]` or `Sales[Day]`.
    source_column: str = ""
    #: The DAX of a calculated column.
    expression: str = ""
    data_type: str = ""
    description: str = ""
    sort_by: str = ""
    place: Place = field(default_factory=Place)


@dataclass
class Measure:
    """Or a calculation item."""

    name: str
    expression: str
    #: DAX that formats it, or gives its detail rows or KPI.
    other_expressions: list[str] = field(default_factory=list)
    description: str = ""
    place: Place = field(default_factory=Place)


@dataclass
class Partition:
    name: str
    kind: Literal["m", "query", "calculated", "entity"]
    #: M, SQL or DAX; for an entity, its table.
    text: str
    #: The data source of a query, or the shared expression of an entity.
    source: str = ""
    #: That of an entity.
    schema: str = ""
    place: Place = field(default_factory=Place)


@dataclass
class Table:
    name: str
    columns: list[Column] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    partitions: list[Partition] = field(default_factory=list)
    calculation_items: list[Measure] = field(default_factory=list)
    #: For each hierarchy, the column of each level.
    hierarchies: dict[str, dict[str, str]] = field(default_factory=dict)
    description: str = ""
    #: Power BI made it for the date hierarchy of this table and column.
    dates_of: tuple[str, str] | None = None
    place: Place = field(default_factory=Place)


class Relationship(NamedTuple):
    """Filters go from `to`, the one side, to `from`, the many side."""

    from_table: str
    from_column: str
    to_table: str
    to_column: str
    both_ways: bool = False
    active: bool = True
    place: Place = Place()


class RoleFilter(NamedTuple):
    role: str
    table: str
    expression: str
    place: Place = Place()


class DataSource(NamedTuple):
    """Of a connection, only its address is kept."""

    server: str
    database: str
    #: The provider or protocol, if it is not SQL Server's.
    other_kind: str = ""


class Query(NamedTuple):
    """A shared M expression: a parameter, a function, or a query that is not loaded."""

    text: str
    place: Place = Place()


@dataclass
class Model:
    #: `Power BI` or `Analysis Services`.
    system: str
    name: str
    tables: list[Table] = field(default_factory=list)
    relationships: list[Relationship] = field(default_factory=list)
    role_filters: list[RoleFilter] = field(default_factory=list)
    queries: dict[str, Query] = field(default_factory=dict)
    data_sources: dict[str, DataSource] = field(default_factory=dict)
    #: User-defined functions of DAX, each as `(parameters) => body`.
    functions: dict[str, Query] = field(default_factory=dict)
    place: Place = field(default_factory=Place)

    def full_name(self, table: str, column: str = "") -> Name:
        return Name(self.system, self.name, "", table.strip(), column.strip())
