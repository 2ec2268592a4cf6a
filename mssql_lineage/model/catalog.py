"""The catalog: what exists, and each place that names it, whether or not data moves."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from mssql_lineage.base.limits import MAX_NAME
from mssql_lineage.model.flows import Evidence, Flow, Kind
from mssql_lineage.model.names import Name

#: `filter` is also a join, grouping or ordering. `define` is a constraint, index, key or the like.
Use = Literal["read", "filter", "write", "call", "define"]
KINDS = (
    "table",
    "view",
    "column",
    "procedure",
    "function",
    "trigger",
    "synonym",
    "type",
    "sequence",
    "policy",
    "file",
    "package",
    "job",
    "pipeline",
    "measure",
    "page",
    "visual",
    "dataset",
    "exposure",
)
#: The kinds that have steps, and state their order.
ORCHESTRATOR_KINDS = ("package", "job", "pipeline")
#: The extended properties that are read.
PROPERTIES = ("ms_description", "description", "sys_sensitivity_label_name", "sys_information_type_name")


class StatedStep(NamedTuple):
    """A job's step, a pipeline's activity or a package's task. What it runs is in its `call` usages."""

    process: str
    #: The steps beside it that end before it starts. Steps with no such path between them may run at once.
    after: tuple[str, ...] = ()
    #: The step that holds it, such as a loop; empty at the top.
    within: str = ""
    line: int = 0


class ResultSource(NamedTuple):
    """What goes into a column of a procedure's result set. Nothing stores that column, so this is no flow."""

    name: Name
    kind: Kind
    transformation: str
    uncertain: bool = False

    def flow(self, column: Name, process: str = "", file: str = "", line: int = 0) -> Flow:
        """As if the column were stored."""
        evidence = Evidence("code" if process else "", file, line, uncertain=self.uncertain)
        return Flow(self.name, column, process, self.kind, self.transformation, "", evidence)


class CatalogObject(NamedTuple):
    """Anything with a definition. What is not a table or column has its name in the table's place."""

    name: Name
    kind: str
    data_type: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    file: str = ""
    line: int = 0
    #: None where it is not known.
    nullable: bool | None = None
    #: Of "primary key", "unique" and "foreign key", those that a column is part of.
    keys: tuple[str, ...] = ()
    #: The process that it is, if it is one.
    process: str = ""
    sources: tuple[ResultSource, ...] = ()
    #: Those of a package, job or pipeline, at any depth, and in words when it is started.
    steps: tuple[StatedStep, ...] = ()
    schedules: tuple[str, ...] = ()


class Usage(NamedTuple):
    """One place where a process names an object."""

    name: Name
    process: str
    use: Use
    file: str = ""
    line: int = 0
    #: That line of code, with secrets masked.
    text: str = ""
    #: False for a column that may be another table's, and for a table of which any column may be meant.
    certain: bool = True
    #: For one that was seen to run, the last time in ISO form.
    last_run: str = ""


def usages_of_flow(flow: Flow, file: str, line: int) -> tuple[Usage, Usage]:
    """What a flow shows of its source and its target, where there is no code to read."""
    source, target, direct, ran = flow.source, flow.target, flow.kind == "direct", flow.evidence.last_run
    text = flow.evidence.text or flow.transformation.partition("\n")[0]
    return (
        Usage(
            source,
            flow.process,
            "read" if direct else "filter",
            file,
            line,
            text,
            (bool(source.column) or not direct) and not flow.evidence.uncertain,
            ran,
        ),
        Usage(target, flow.process, "write", file, line, text, bool(target.column) or not direct, ran),
    )


def process_names(modules: Iterable[Name]) -> dict[Name, str]:
    """The process of each module, by its key: `schema.name`, after as much as tells it from a namesake."""
    namesakes: dict[tuple[str, ...], dict[Name, Name]] = defaultdict(dict)
    for name in modules:
        namesakes[name.key[2:]].setdefault(name.key, name)
    processes = {}
    for names in namesakes.values():
        for key, name in names.items():
            in_same_database = sum(other.database == key.database for other in names)
            start = 2 if len(names) == 1 else 1 if in_same_database == 1 else 0
            processes[key] = ".".join(filter(None, name[start:4]))
    return processes


def process_at(path: str) -> str:
    """The process of a step in a package or pipeline. A long path loses its start."""
    return path if len(path) <= MAX_NAME else "…" + path[1 - MAX_NAME :]
