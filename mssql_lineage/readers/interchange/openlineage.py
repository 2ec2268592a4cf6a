"""Reads OpenLineage events. The events of one run add up, so they are read together."""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime

from mssql_lineage.model.external_names import from_openlineage, is_sql_server
from mssql_lineage.model.flows import Evidence, Flow, Kind
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.interchange import names
from mssql_lineage.readers.interchange.native import read_evidence, read_kind
from mssql_lineage.readers.interchange.nodes import Node
from mssql_lineage.readers.options import ReadOptions

KEYS = ("job", "dataset", "eventType", "outputs", "events", "columnLineage")
#: The key under which our export keeps what OpenLineage has no place for.
OWN_KEY = "mssqlLineage"


def _job(node: Node) -> tuple[str, str]:
    return node["namespace"].text(), node["name"].text()


def _evidence(events: list[Node]) -> Evidence:
    if not events[0]["run"]:
        return Evidence()
    times = [""]
    for event in events:
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(event["eventTime"].text())
            times.append(
                time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat(timespec="seconds")
            )
    return Evidence("run", last_run=max(times))


def _wording(step: Node) -> str:
    if description := step["description"].text():
        return description
    subtype = step["subtype"].text().lower().replace("_", " ")
    words = ("" if subtype == "identity" else subtype, "masked" if step["masking"].value is True else "")
    return ", ".join(filter(None, words))


def _live(facet: Node) -> bool:
    return bool(facet) and facet["_deleted"].value is not True


class _Reader:
    def __init__(self, options: ReadOptions) -> None:
        self.options, self.reading = options, Reading()
        self.tables: dict[tuple[str, str], Name] = {}
        #: Table-level flows from inputs and outputs alone, and the targets of which a job says more.
        self.implied: list[Flow] = []
        self.explained: set[tuple[str, Name]] = set()
        self.process, self.evidence = "", Evidence()

    def table(self, dataset: Node) -> Name:
        key = namespace, name = dataset["namespace"].text().strip(), dataset["name"].required()
        if key not in self.tables:
            table, sql_server = from_openlineage(*key, self.options.database), is_sql_server(namespace)
            if sql_server and name.count(".") == 1 and not self.options.database:
                if fold(table.database) == "dbo":
                    table = table._replace(database="")
                elif not table.schema:
                    cause = (
                        f"'{name[:200]}' is read as database.table; if it is schema.table, give --database"
                    )
                    self.reading.problems.append(dataset["name"].problem(cause))
            self.tables[key] = names.complete(table, dataset["name"], self.options, sql_server)
        return self.tables[key]

    def add(self, source: Node, column: str, target: Name, wording: str = "") -> None:
        """One input of a facet. It gives two flows if it both moves to the target and steers it."""
        start, own = self.table(source).with_column(column), source[OWN_KEY]
        usual: Kind = "indirect" if column and not target.column else "direct"
        steps = [(read_kind(step["type"]), _wording(step)) for step in source["transformations"]]
        evidence = read_evidence(own["evidence"]) if own else self.evidence
        for kind, words in steps or [(usual, "")]:
            words = words or (wording if kind == "direct" else "")
            flow = Flow(start, target, self.process, kind, words, own["notes"].text(), evidence)
            self.reading.flows.append(flow)

    def column_facet(self, facet: Node, table: Name) -> bool:
        before = len(self.reading.flows)
        for column, field in facet["fields"].items():
            target = table.with_column(names.column(column))
            wording = field["transformationDescription"].text()
            for source in field["inputFields"]:
                self.add(source, names.column(source["field"]), target, wording)
        for source in facet["dataset"]:
            self.add(source, names.column(source["field"]), table)
        return len(self.reading.flows) > before

    def lineage_facet(self, facet: Node, table: Name, job: Node) -> None:
        fields = [(table.with_column(column.name(True)), field) for column, field in facet["fields"].items()]
        for target, entry in [(table, facet), *fields]:
            for source in entry["inputs"]:
                for dataset in self.through(source, job) if source["type"].text() == "JOB" else [source]:
                    self.add(dataset, dataset["field"].name(), target)

    def through(self, source: Node, job: Node) -> list[Node]:
        """The datasets that feed a job which is named as a source."""
        wanted = _job(source if source["name"] else job)
        inputs = [
            each
            for entry in job["facets"]["lineage"]["entries"]
            if entry["type"].text() == "JOB" and _job(entry if entry["name"] else job) == wanted
            for each in entry["inputs"]
        ]
        datasets = [each for each in inputs if each["type"].text() != "JOB"]
        if not datasets or len(datasets) < len(inputs):
            cause = "the source is a job, and the event does not say which datasets feed that job"
            self.reading.problems.append(source.problem(cause))
        return datasets

    def run(self, events: list[Node]) -> None:
        for event in events:
            if (state := event["eventType"].text().upper()) in ("FAIL", "ABORT"):
                cause = f"a run of '{event['job']['name'].name()}' ended in {state}, so it is left out"
                self.reading.problems.append(event.problem(cause))
                return
        job = events[0]["job"]
        self.process, self.evidence = job["name"].name() or self.options.process, _evidence(events)
        # A facet that is sent again replaces the earlier one.
        outputs: dict[Name, dict[str, Node]] = defaultdict(dict)
        for event in events:
            if event["job"]["facets"]["lineage"]:
                job = event["job"]
            for output in [*event["outputs"], *filter(None, [event["dataset"]])]:
                facets = {name: output["facets"][name] for name in ("lineage", "columnLineage")}
                outputs[self.table(output)] |= {name: facet for name, facet in facets.items() if facet}
        stated, declared = set(), job["facets"]["lineage"]
        for entry in declared["entries"] if _live(declared) else ():
            if entry["type"].text() != "JOB":
                stated.add(self.table(entry).key)
                self.lineage_facet(entry, self.table(entry), job)
        inputs = dict.fromkeys(self.table(each) for event in events for each in event["inputs"])
        for table, sent in outputs.items():
            live = {name: facet for name, facet in sent.items() if _live(facet)}
            if table.key in stated:
                continue
            if "lineage" in live:
                self.lineage_facet(live["lineage"], table, job)
                stated.add(table.key)
            elif "columnLineage" in live and self.column_facet(live["columnLineage"], table):
                stated.add(table.key)
            elif not _live(declared):
                self.implied += [Flow(each, table, self.process, evidence=self.evidence) for each in inputs]
        self.explained.update((self.process, table) for table in stated)


def read(records: list[Node], options: ReadOptions) -> Reading:
    runs: dict[object, list[Node]] = defaultdict(list)
    for record in records:
        # Marquez lists its events under one key.
        for event in record["events"] if record.has("events") else [record]:
            if event.has("columnLineage"):
                raise event.fault("a facet alone does not say which table it describes; load the whole event")
            if not event.has(*KEYS):
                raise event.fault("expected an OpenLineage event")
            run = event["run"]["runId"].text()
            runs[(*_job(event["job"]), run) if run else len(runs)].append(event)
    reader = _Reader(options)
    for events in runs.values():
        reader.run(events)
    reader.reading.flows += [
        flow for flow in reader.implied if (flow.process, flow.target.key) not in reader.explained
    ]
    return reader.reading
