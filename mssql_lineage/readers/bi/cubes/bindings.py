"""Gives the flows into a database's attributes and measures, from the columns that they are bound to."""

from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.bi.cubes.connections import Connections
from mssql_lineage.readers.bi.cubes.cube import Cube, dimension_name, name_in
from mssql_lineage.readers.bi.cubes.databases import Database, Part
from mssql_lineage.readers.bi.cubes.documents import text_of
from mssql_lineage.readers.bi.cubes.source_views import Origin, Rows, SourceView, key_of, one_of
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.readers.xml_documents import line_of
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.syntax.words import Unreadable

_SHOWN = ("NameColumn/Source", "ValueColumn/Source", "Translations/Translation/CaptionColumn/Source")
_STEERING = ("CustomRollupColumn/Source", "UnaryOperatorColumn/Source")
_KEYS = "KeyColumns/KeyColumn/Source"


def _bound(element: Element, *paths: str) -> list[Element]:
    return [each for path in paths for each in element.iterfind(path) if text_of(each, "ColumnID")]


def _kind(element: Element, path: str) -> str:
    return "".join(each.get("type", "") for each in element.iterfind(path)).rpartition(":")[2]


class Bindings:
    def __init__(self, database: Database, options: ReadOptions, connections: Connections) -> None:
        self._database, self._options, self._connections = database, options, connections
        self._views = {key: SourceView(each.element) for key, each in database.parts[".dsv"].items()}

    def _view(self, step: OuterStep, identifier: str) -> SourceView:
        return one_of(self._views, identifier, "data source view", step)

    def _rows(self, step: OuterStep, owner: Element) -> Rows:
        view = self._view(step, text_of(owner, "Source/DataSourceViewID"))
        return Rows(step, self._database, view, self._connections)

    def follow_dimension(self, dimension: Part, run: Run) -> None:
        process, line = f"{self._database.name} / {dimension.name}", line_of(dimension.element)
        step = OuterStep(run, self._options, process, dimension.file, line, "DIMENSION")
        # The server makes the members of a time dimension itself.
        if _kind(dimension.element, "Source") != "TimeBinding":
            step.attempt(partial(self._dimension, step, dimension))

    def _dimension(self, step: OuterStep, dimension: Part) -> None:
        if _kind(dimension.element, "Source") == "DimensionBinding":
            raise Unreadable("it is linked to another database's dimension, which is not followed")
        rows, table = self._rows(step, dimension.element), dimension_name(self._database, dimension)
        tables: set[str] = set()
        for attribute in dimension.element.iterfind("Attributes/Attribute"):
            name, keys = name_in(table, attribute), _bound(attribute, _KEYS)
            direct, steering = _bound(attribute, *_SHOWN), _bound(attribute, *_STEERING)
            # A key of several columns only tells members apart.
            (steering if direct and keys[1:] else direct).extend(keys)
            values = [rows.bound(each) for each in direct]
            sources = {source for value in values for source in value.direct}
            for each in steering:
                more = rows.bound(each, "filter").labelled("key")
                values.append(Value(steering={n: how for n, how in more.items() if n not in sources}))
            for value in values:
                step.put(value, name)
            tables.update(text_of(each, "TableID") for each in direct + steering)
        for used in sorted(tables):
            step.put(Value(rows=rows.of_table(used).rows), table)
        for value in rows.joining(tables):
            step.put(Value(rows=value.labelled("JOIN")), table)

    def _partitions(self, cube: Cube, key: str, group: Element) -> Iterator[Part]:
        yield from (Part(cube.part.file, each) for each in group.iterfind("Partitions/Partition"))
        if apart := self._database.part(".partitions", text_of(cube.part.element, "ID")):
            for same in apart.element.iterfind("MeasureGroups/MeasureGroup"):
                if fold(text_of(same, "ID")) == key:
                    yield from (Part(apart.file, each) for each in same.iterfind("Partitions/Partition"))

    def _origin(self, step: OuterStep, partition: Element) -> Origin | None:
        source = text_of(partition, "Source/DataSourceID")
        if query := text_of(partition, "Source/QueryDefinition"):
            return Origin(source, (), query, has_calculations=True)
        if table := text_of(partition, "Source/DbTableName"):
            return Origin(source, tuple(filter(None, (text_of(partition, "Source/DbSchemaName"), table))))
        if view := text_of(partition, "Source/DataSourceViewID"):
            found = self._view(step, view).tables.get(key_of(text_of(partition, "Source/TableID")))
            return found.origin if found else None
        return None

    def follow_measures(self, cube: Cube, run: Run) -> None:
        for key, (table, group) in cube.groups.items():
            process, own = f"{cube.part.name} / {table.table}", Part(cube.part.file, group)
            for partition in list(self._partitions(cube, key, group)) or [own]:
                # Where a partition only names its table, the measure group says more.
                file, element = partition if text_of(partition.element, "Source/QueryDefinition") else own
                step = OuterStep(run, self._options, process, file, line_of(element), "PARTITION")
                step.attempt(partial(self._partition, step, cube, table, group, partition.element))

    def _partition(
        self, step: OuterStep, cube: Cube, table: Name, group: Element, partition: Element
    ) -> None:
        if _kind(group, "Source") == "MeasureGroupBinding":
            raise Unreadable("it is linked to another cube's measure group, which is not followed")
        rows = self._rows(step, cube.part.element)
        fact = text_of(group, "Measures/Measure/Source/Source/TableID")
        if origin := self._origin(step, partition):
            rows.substitutes[key_of(fact)] = origin
        facts = rows.of_table(fact)
        step.put(Value(rows=facts.rows), table)
        for measure in group.iterfind("Measures/Measure"):
            function = text_of(measure, "AggregateFunction") or "Sum"
            values = [rows.bound(each).through(function) for each in _bound(measure, "Source/Source")]
            for value in values or [Value(steering=dict.fromkeys(sorted(facts.tables), "Count of rows"))]:
                step.put(value, name_in(table, measure))
        for usage in group.iterfind("Dimensions/Dimension"):
            self._usage(step, cube, rows, table, usage)

    @staticmethod
    def _usage(step: OuterStep, cube: Cube, rows: Rows, table: Name, usage: Element) -> None:
        """What relates a measure group to a dimension steers its rows."""
        role = fold(text_of(usage, "CubeDimensionID"))
        label = f"relationship to {cube.roles.get(role) or text_of(usage, 'CubeDimensionID')}"
        between = (
            text_of(usage, f"Intermediate{tag}ID") for tag in ("CubeDimension", "GranularityAttribute")
        )
        names = [cube.attributes.get((fold(next(between)), fold(next(between))))]
        bridge = cube.groups.get(fold(text_of(usage, "MeasureGroupID")))
        for each in [*(bridge[1].iterfind("Dimensions/Dimension") if bridge else ()), usage]:
            dimension = fold(text_of(each, "CubeDimensionID"))
            for attribute in each.iterfind("Attributes/Attribute"):
                if text_of(attribute, "Type") == "Granularity":
                    names.append(cube.attributes.get((dimension, fold(text_of(attribute, "AttributeID")))))
                    for key in _bound(attribute, _KEYS):
                        step.put(Value(rows=rows.bound(key, "filter").labelled(label)), table)
        for name in filter(None, names):
            step.note(name, "filter", label)
            step.put(Value(rows={name: label}), table)
