"""Names what a cube shows: its dimensions in each role, its measures, calculations and KPIs."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.external_names import ANALYSIS_SERVICES
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.bi.cubes import mdx
from mssql_lineage.readers.bi.cubes.databases import Database, Part
from mssql_lineage.readers.bi.cubes.documents import text_of
from mssql_lineage.readers.xml_documents import line_of

#: The table of calculations that belong to no measure group.
_CALCULATIONS = "Calculations"
_KPI_EXPRESSIONS = ("Value", "Goal", "Status", "Trend", "Weight", "CurrentTimeMember")


class Calculation(NamedTuple):
    name: Name
    line: int
    expressions: list[list[mdx.Token]]


class Statement(NamedTuple):
    line: int
    tokens: list[mdx.Token]


def described(name: Name, kind: str, file: str, element: Element) -> CatalogObject:
    return CatalogObject(name, kind, "", text_of(element, "Description"), (), file, line_of(element))


def name_in(table: Name, element: Element) -> Name:
    return table.with_column(text_of(element, "Name") or text_of(element, "ID"))


def dimension_name(database: Database, dimension: Part) -> Name:
    return Name(ANALYSIS_SERVICES, database.name, "", dimension.name)


def _statements(cube: Element) -> Iterator[Statement]:
    for command in cube.iterfind("MdxScripts/MdxScript/Commands/Command/Text"):
        text, line, before = command.text or "", line_of(command), 0
        # A bracket that one statement leaves open must not hide the next.
        for piece in mdx.split([each._replace(depth=0) for each in mdx.tokens_of(text)], ";"):
            if piece := [each for each in piece if each.text != ";"]:
                line, before = line + text.count("\n", before, piece[0].start), piece[0].start
                yield Statement(line, mdx.tokens_of(mdx.written(piece)))


class Cube:
    def __init__(self, database: Database, part: Part, root: Path) -> None:
        self.database, self.part = database, part
        others = (part.name, *database.other_names)
        self.fields = mdx.CubeFields(ANALYSIS_SERVICES, database.name, (root / part.file).resolve(), others)
        #: Each role's name, and each of its attributes, by folded IDs.
        self.roles: dict[str, str] = {}
        self.attributes: dict[tuple[str, str], Name] = {}
        self.groups: dict[str, tuple[Name, Element]] = {}
        self.calculations: list[Calculation] = []
        #: The script's statements that define nothing, such as SCOPE and assignments.
        self.statements: list[Statement] = []
        self.objects: list[CatalogObject] = []
        for role in part.element.iterfind("Dimensions/Dimension"):
            if dimension := database.part(".dim", text_of(role, "DimensionID")):
                self._add_role(role, dimension)
        for group in part.element.iterfind("MeasureGroups/MeasureGroup"):
            self._add_group(group)
        for statement in _statements(part.element):
            self._add_statement(statement)
        for kpi in part.element.iterfind("Kpis/Kpi"):
            home = self.groups.get(fold(text_of(kpi, "AssociatedMeasureGroupID")))
            name = name_in(home[0] if home else self._table(_CALCULATIONS), kpi)
            if self.fields.find("", name.column):
                name = name.with_column(f"{name.column} (KPI)")
            expressions = [mdx.tokens_of(text_of(kpi, tag)) for tag in _KPI_EXPRESSIONS]
            self._add_calculation(Calculation(name, line_of(kpi), expressions), "", name.column)

    def _table(self, table: str) -> Name:
        """The cube's name is the schema of a measure group that has a namesake in the database."""
        others = [each.element for each in self.database.parts[".cube"].values() if each is not self.part]
        names = [each.text or "" for cube in others for each in cube.iterfind("MeasureGroups/*/Name")]
        names += [each.name for each in self.database.parts[".dim"].values()] + [_CALCULATIONS] * len(others)
        schema = self.part.name if fold(table) in map(fold, names) else ""
        return Name(ANALYSIS_SERVICES, self.database.name, schema, table)

    def _add_role(self, role: Element, dimension: Part) -> None:
        table, key = dimension_name(self.database, dimension), fold(text_of(role, "ID"))
        called = self.roles[key] = text_of(role, "Name") or dimension.name
        self.fields.add(table, called)
        for attribute in dimension.element.iterfind("Attributes/Attribute"):
            name = self.attributes[key, fold(text_of(attribute, "ID"))] = name_in(table, attribute)
            self.fields.add(name, called, name.column)
        for hierarchy in dimension.element.iterfind("Hierarchies/Hierarchy"):
            title = text_of(hierarchy, "Name")
            for level in hierarchy.iterfind("Levels/Level"):
                if source := self.attributes.get((key, fold(text_of(level, "SourceAttributeID")))):
                    self.fields.add(source, called, title, text_of(level, "Name"))
                    self.fields.hierarchies.setdefault((fold(called), fold(title)), []).append(source)

    def _add_group(self, group: Element) -> None:
        table = self._table(text_of(group, "Name") or text_of(group, "ID"))
        self.groups[fold(text_of(group, "ID"))] = table, group
        self.fields.add(table, table.table)
        self.objects.append(described(table, "table", self.part.file, group))
        for measure in group.iterfind("Measures/Measure"):
            name = name_in(table, measure)
            self.fields.add(name, "", name.column)
            self.fields.add(name, table.table, name.column)
            self.objects.append(described(name, "measure", self.part.file, measure))
            if expression := mdx.tokens_of(text_of(measure, "MeasureExpression")):
                self.calculations.append(Calculation(name, line_of(measure), [expression]))

    def _add_statement(self, statement: Statement) -> None:
        if statement.tokens[0].word != "CREATE":
            self.statements.append(statement)
            return
        for each in mdx.definitions(statement.tokens):
            called = mdx.called(each.name.parts)
            groups = (t for t, _ in self.groups.values() if fold(t.table) == fold(each.measure_group))
            table = self.fields.find(called[0]) or next(groups, None) or self._table(_CALCULATIONS)
            name = table.with_column(called[-1])
            self._add_calculation(Calculation(name, statement.line, [each.expression]), *called[:3])
            if each.is_set:
                self.fields.sets.add(name)

    def _add_calculation(self, calculation: Calculation, *called: str) -> None:
        name, file = calculation.name, self.part.file
        if name.table == _CALCULATIONS and not self.fields.find(_CALCULATIONS):
            self.fields.add(name.whole_table, _CALCULATIONS)
            self.objects.append(CatalogObject(name.whole_table, "table", file=file, line=calculation.line))
        self.fields.add(name, name.table, name.column)
        self.fields.add(name, *called)
        self.calculations.append(calculation)
        self.objects.append(CatalogObject(name, "measure", file=file, line=calculation.line))
