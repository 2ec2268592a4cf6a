"""The flows and usages within a tabular model."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from mssql_lineage.model.fields import Fields
from mssql_lineage.model.flows import Flow, combine
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.bi.dax.references import analyse
from mssql_lineage.readers.bi.dax.statement import Statement
from mssql_lineage.readers.bi.dax.syntax import BadDax, Reference, loose_references, parse_function
from mssql_lineage.readers.bi.dax.tokens import tokens
from mssql_lineage.readers.bi.dax.values import Cell, Schema, rows_of
from mssql_lineage.readers.bi.tabular.model import Column, Model, Partition, Place, Relationship, Table


def schema_of(model: Model) -> Schema:
    fields, columns, dates = Fields(model.system, model.name, Path()), {}, {}
    for table in model.tables:
        whole = model.full_name(table.name)
        fields.add(whole, table.name)
        columns[whole] = [model.full_name(table.name, each.name) for each in table.columns]
        for name in columns[whole]:
            fields.add(name, table.name, name.column)
        for measure in table.measures:
            for home in (table.name, ""):
                fields.add(model.full_name(table.name, measure.name), home, measure.name)
        if table.dates_of:
            dates[model.full_name(*table.dates_of).key] = table.name
    return Schema(fields, columns, {}, dates)


def _cell_for(column: Column, cells: Mapping[str, list[Cell]]) -> Cell | None:
    """`cells` are by their folded names."""
    written = loose_references(tokens(column.source_column))
    source = next(
        (each for each in written if each.field), Reference("", column.source_column or column.name)
    )
    same = cells.get(fold(source.field or "")) or cells.get(fold(column.name), [])
    return next((cell for cell in same if fold(cell.table) == fold(source.table)), same[0] if same else None)


class _ModelReader:
    def __init__(self, model: Model) -> None:
        self._model, self.reading, self._schema = model, Reading(), schema_of(model)
        #: The columns by which each table is related to others.
        self._keys: dict[Name, list[Name]] = defaultdict(list)
        for each in model.relationships:
            for key in self._ends(each) if each.active and not self._is_automatic(each) else ():
                self._keys[key.whole_table].append(key)

    def _name(self, table: str, column: str) -> Name:
        return self._schema.fields.find(table, column) or self._model.full_name(table, column)

    def _ends(self, each: Relationship) -> tuple[Name, Name]:
        return self._name(each.from_table, each.from_column), self._name(each.to_table, each.to_column)

    def _is_automatic(self, each: Relationship) -> bool:
        return self._schema.date_tables.get(self._ends(each)[0].key) == each.to_table

    def _statement(self, process: str, place: Place) -> Statement:
        return Statement(
            self.reading, f"{self._model.name} / {process}", place if place.file else self._model.place
        )

    def _by_keys(self, sources: Mapping[Name, bool]) -> dict[Name, bool]:
        """Keys stand for a table's rows: a flow from the table would be one from each of its columns."""
        found = {key: True for name in sources if not name.column for key in self._keys.get(name, [name])}
        return found | {name: steers for name, steers in sources.items() if name.column}

    def _value(self, at: Statement, dax: str, target: Name, what: str, *, steers: bool = False) -> None:
        analysis = analyse(dax, self._schema, target.table, has_row=what in ("COLUMN", "ROLE"))
        sources = {name: steers or only for name, only in analysis.sources().items()}
        # Whatever chooses a table's rows reaches its calculated columns already.
        if what == "COLUMN":
            sources.pop(target.whole_table, None)
        at.uses(analysis, {name for name, only in sources.items() if not only}, what)
        at.flows(self._by_keys(sources), target, analysis.text)

    def _calculated(self, table: Table, partition: Partition) -> None:
        at, whole = self._statement(table.name, partition.place), self._model.full_name(table.name)
        analysis = analyse(partition.text, self._schema, table.name)
        rows, cells = rows_of(analysis.value), defaultdict[str, list[Cell]](list)
        for each in self._schema.cells(rows):
            cells[fold(each.name)].append(each)
        placed, direct, lost = set[Name](), set[Name](), []
        for column in (each for each in table.columns if not each.expression):
            if not (cell := _cell_for(column, cells)):
                lost.append(column.name)
                continue
            sources = analysis._replace(value=cell.value, named=[]).sources()
            at.flows(self._by_keys(sources), whole.with_column(column.name.strip()), cell.text)
            placed |= cell.value.direct | cell.value.indirect
            direct |= cell.value.direct
        covered = placed | {name.whole_table for name in (*placed, *analysis.named) if name.column}
        left = [name for name in analysis.named if name not in covered]
        chosen_by = [name for name in sorted(rows.chosen_by) if name.column or name not in covered]
        at.flows(self._by_keys(dict.fromkeys([*chosen_by, *left], True)), whole, analysis.text)
        at.uses(
            analysis._replace(named=list(dict.fromkeys([*analysis.named, *sorted(direct)]))), direct, "TABLE"
        )
        if lost and analysis.named and not (analysis.fault or analysis.missing):
            at.problem(f"its DAX gives no column that could be matched with {', '.join(lost)}")

    def table(self, table: Table) -> None:
        for partition in table.partitions:
            if partition.kind == "calculated":
                self._calculated(table, partition)
        for column in table.columns:
            at = self._statement(f"{table.name}[{column.name}]", column.place)
            target = self._name(table.name, column.name)
            if column.expression:
                self._value(at, column.expression, target, "COLUMN")
            if column.sort_by:
                at.note(order := self._name(table.name, column.sort_by), "filter", "sort by column")
                at.flows({order: True}, target, "sort by column")
        # A group applies only where its column of item names is used.
        names = [each.name for each in table.columns if fold(each.source_column) == "name"]
        group = self._name(table.name, [*names, *(each.name for each in table.columns), ""][0])
        for measure, target in (
            *((each, self._model.full_name(table.name, each.name)) for each in table.measures),
            *((each, group) for each in table.calculation_items),
        ):
            at = self._statement(f"{table.name}[{measure.name}]", measure.place)
            self._value(at, measure.expression, target, "MEASURE")
            for other in measure.other_expressions:
                self._value(at, other, target, "MEASURE", steers=True)
        for hierarchy, levels in table.hierarchies.items() if not table.dates_of else ():
            at = self._statement(f"{table.name}[{hierarchy}]", table.place)
            for level in levels.values():
                at.note(self._name(table.name, level), "define", f"hierarchy {hierarchy}")

    def relationship(self, each: Relationship) -> None:
        at, (many, one) = self._statement("Relationships", each.place), self._ends(each)
        text = f"relationship {many.table}[{many.column}] to {one.table}[{one.column}]"
        if self._is_automatic(each):
            return
        for key in (many, one):
            at.note(key, "define", text if each.active else f"inactive {text}")
        # An inactive one steers only the measures that name its keys in USERELATIONSHIP.
        for side in (many, one)[: 1 + each.both_ways] if each.active else ():
            at.flows({many: True, one: True}, side.whole_table, text)

    def roles(self) -> None:
        for each in self._model.role_filters:
            at, table = self._statement(f"Role {each.role}", each.place), self._model.full_name(each.table)
            self._value(at, each.expression, table, "ROLE", steers=True)

    def functions(self) -> None:
        """Their bodies are followed at each call."""
        functions = {}
        for name, (text, place) in self._model.functions.items():
            try:
                functions[name.upper()] = parse_function(tokens(text))
            except BadDax as error:
                self._statement(name, place).problem(f"its DAX was not understood, as {error}")
        self._schema.functions = functions


def reading(model: Model) -> Reading:
    reader = _ModelReader(model)
    reader.functions()
    for table in model.tables:
        reader.table(table)
    for relationship in model.relationships:
        reader.relationship(relationship)
    reader.roles()
    flows: dict[object, Flow] = {}
    for flow in reader.reading.flows:
        flows[flow.key] = combine(flows[flow.key], flow) if flow.key in flows else flow
    reader.reading.flows, reader.reading.usages = (
        list(flows.values()),
        list(dict.fromkeys(reader.reading.usages)),
    )
    return reader.reading
