"""Reads Purview: a bare columnMapping, entities, relationships and lineage replies."""

import re
from collections import defaultdict
from collections.abc import Iterator

from mssql_lineage.model.external_names import from_purview, is_sql_server
from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.interchange import names
from mssql_lineage.readers.interchange.nodes import Node
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.tsql.syntax.literals import without_literals

_HOLDERS = ("entities", "entity", "referredEntities", "guidEntityMap", "relationship")
KEYS = ("DatasetMapping", "columnMapping", *_HOLDERS, "typeName", "attributes", "Sink")
#: A lineage reply tells a process from a table by the name of its type alone.
_PROCESS = re.compile(r"process|procedure|operation|activity|pipeline|query|statement|(job|task|run)$", re.I)


def _attributes(entity: Node) -> Node:
    return entity["attributes"] if entity.has("attributes") else entity


def _mapping(holder: Node) -> list[Node]:
    return list(_attributes(holder)["columnMapping"].unpacked())


def _deleted(node: Node) -> bool:
    return any(node[key].value == "DELETED" for key in ("status", "entityStatus", "relationshipStatus"))


def _ends(entity: Node, side: str) -> list[Node]:
    return [*_attributes(entity)[side], *entity["relationshipAttributes"][side]]


def _is_process(entity: Node) -> bool:
    return bool(
        _PROCESS.search(entity["typeName"].text())
        or _attributes(entity)["columnMapping"]
        or _ends(entity, "inputs")
        or _ends(entity, "outputs")
    )


def _entities(record: Node) -> Iterator[tuple[str, Node]]:
    """Each entity of a record, with its GUID."""
    alone = [] if record.has(*_HOLDERS, "end1") else [record]
    for entity in [*alone, *record["entities"], *filter(None, [record["entity"]])]:
        yield str(entity["guid"].value), entity
    for holder in ("referredEntities", "guidEntityMap"):
        yield from ((guid.text(), entity) for guid, entity in record[holder].items())


def _evidence(attributes: Node) -> Evidence:
    kind, query = attributes["statementType"].text(), without_literals(attributes["queryText"].text())
    digest = attributes["queryHash"]
    text = str(digest.value) if type(digest.value) is int else digest.text()
    return Evidence("run" if kind or text or query else "", statement_type=kind, query_hash=text, text=query)


class _Reader:
    def __init__(self, entities: dict[str, Node], options: ReadOptions) -> None:
        self.entities, self.options, self.reading = entities, options, Reading()
        #: Table-level flows, which count only where no mapping says more.
        self.implied: list[Flow] = []

    def table(self, qualified: Node, is_column: bool = False) -> Name:
        text, column = qualified.required(), ""
        if is_column and "#" in text:
            text, _, column = text.rpartition("#")
        name = from_purview(text).with_column(column)
        return names.complete(name, qualified, self.options, is_sql_server(text))

    def tables(self, references: list[Node]) -> list[Name]:
        """The tables that are referred to by GUID or by qualified name."""
        found = []
        for reference in references:
            if type(reference.value) is str:
                if reference.value not in self.entities and "://" in reference.value:
                    found.append(self.table(reference))
                    continue
                entity = self.entities.get(reference.value, Node(None, "", ""))
            elif _deleted(reference):
                continue
            else:
                entity = self.entities.get(str(reference["guid"].value), reference)
            qualified = _attributes(entity)["qualifiedName"] or entity["uniqueAttributes"]["qualifiedName"]
            if not qualified:
                cause = "the file does not hold this entity, so its table is unknown; export it too"
                self.reading.problems.append(reference.problem(cause))
            elif not _deleted(entity):
                found.append(self.table(qualified, entity["typeName"].text().endswith("column")))
        return list(dict.fromkeys(found))

    def side(self, end: Node, known: list[Name]) -> list[Name]:
        """One end of a DatasetMapping. `*`, or no DatasetMapping, means every table on that side."""
        return known if not end or end.text().strip() == "*" else [self.table(end)]

    def add(
        self, mapping: list[Node], inputs: list[Name], outputs: list[Name], process: str, evidence: Evidence
    ) -> None:
        process = process or self.options.process
        for item in mapping:
            datasets = item["DatasetMapping"]
            if datasets and not (datasets["Source"] and datasets["Sink"]):
                raise datasets.fault("expected both Source and Sink")
            sources, sinks = self.side(datasets["Source"], inputs), self.side(datasets["Sink"], outputs)
            pairs = item["ColumnMapping"] if item.has("DatasetMapping", "ColumnMapping") else [item]
            columns = [(names.column(pair["Source"]), names.column(pair["Sink"])) for pair in pairs]
            if not (sources and sinks):
                cause = "the mapping does not name its tables; load the entity or lineage reply that holds it"
                self.reading.problems.append(item.problem(cause))
            self.reading.flows += [
                Flow(source.with_column(first), sink.with_column(second), process, evidence=evidence)
                for source in sources
                for sink in sinks
                for first, second in columns or [("", "")]
            ]
        self.implied += [Flow(one, other, process, evidence=evidence) for one in inputs for other in outputs]

    def process(self, entity: Node, inputs: list[Node], outputs: list[Node]) -> None:
        attributes = _attributes(entity)
        parent = attributes["lineageParentQN"]
        if is_sql_server(parent.text()):
            # A statement belongs to its procedure.
            name = parent.checked(".".join(filter(None, from_purview(parent.text())[2:4])))
        else:
            name = attributes["name"].name() or entity["displayText"].name()
        sources = self.tables(inputs + _ends(entity, "inputs"))
        sinks = self.tables(outputs + _ends(entity, "outputs"))
        self.add(_mapping(entity), sources, sinks, name, _evidence(attributes))

    def link(self, holder: Node, source: Node, sink: Node) -> None:
        """A relationship from one table straight to another."""
        self.add(_mapping(holder), self.tables([source]), self.tables([sink]), "", Evidence())

    def finish(self) -> Reading:
        mapped = {
            (flow.source.whole_table.key, flow.target.whole_table.key, flow.process)
            for flow in self.reading.flows
        }
        self.reading.flows += [
            flow for flow in self.implied if (flow.source.key, flow.target.key, flow.process) not in mapped
        ]
        return self.reading


def read(records: list[Node], options: ReadOptions) -> Reading:
    bare = [record for record in records if record.has("DatasetMapping", "Sink")]
    records = [record for record in records if not record.has("DatasetMapping", "Sink")]
    entities = [pair for record in records for pair in _entities(record)]
    reader = _Reader({guid: entity for guid, entity in entities if guid != "None"}, options)
    reader.add(bare, [], [], "", Evidence())
    processes = {guid for guid, entity in entities if _is_process(entity)}
    inputs: dict[str, list[Node]] = defaultdict(list)
    outputs: dict[str, list[Node]] = defaultdict(list)
    for record in records:
        for relation in record["relations"]:
            source, sink = relation["fromEntityId"], relation["toEntityId"]
            from_process, to_process = source.required() in processes, sink.required() in processes
            if from_process and to_process:
                reader.reading.problems.append(
                    relation.problem("it joins two processes, with no table between")
                )
            elif to_process:
                inputs[sink.required()].append(source)
            elif from_process:
                outputs[source.required()].append(sink)
            else:
                reader.link(relation, source, sink)
        relationship = record if record.has("end1") else record["relationship"]
        if relationship and not _deleted(relationship):
            if _mapping(relationship) or relationship["typeName"].text().startswith("direct_lineage"):
                reader.link(relationship, relationship["end1"], relationship["end2"])
            else:
                reader.reading.problems.append(relationship.problem("it is not lineage between two tables"))
    for guid, entity in entities:
        if _deleted(entity):
            continue
        if _is_process(entity):
            reader.process(entity, inputs[guid], outputs[guid])
            continue
        for other in entity["relationshipAttributes"]["sources"]:
            reader.link(other["relationshipAttributes"], other, entity)
        for other in entity["relationshipAttributes"]["sinks"]:
            reader.link(other["relationshipAttributes"], entity, other)
    return reader.finish()
