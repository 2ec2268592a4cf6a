"""All that a reader finds in one feed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from mssql_lineage.model.catalog import CatalogObject, StatedStep, Usage
from mssql_lineage.model.code_files import CodeFiles
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold


class Problem(NamedTuple):
    """Something that a reader could not understand. `place` is a line, a cell or a path in the file."""

    file: str
    place: str
    cause: str
    #: The procedure, view or task that it is in.
    process: str = ""
    #: The names in the code that was not understood, folded. Any of them may be a table that it uses.
    mentions: tuple[str, ...] = ()
    #: Patterns for the tables, and for the procedures, whose names it works out at run time.
    tables: tuple[Name, ...] = ()
    procedures: tuple[Name, ...] = ()
    #: The columns whose values reach it through a #table or a variable.
    columns: tuple[Name, ...] = ()
    #: The procedures that it calls and whose code was not at hand.
    missing_code: tuple[Name, ...] = ()

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.file, self.place, self.process))) + f": {self.cause}"


class Covered(NamedTuple):
    """One statement or task that moves data, and how much of it was understood."""

    status: Literal["understood", "partly understood", "not understood"]
    #: Its main word, such as INSERT.
    statement: str
    process: str
    file: str
    line: int


#: The rule for a name that may be one of SQL Server's own. It is a defect only if it was defined before.
UNDEFINED = "undefined"


class Defect(NamedTuple):
    """Code that SQL Server would refuse, given the definitions that were read."""

    rule: str
    #: What the code does not fit. It has no system if that is a temporary table or a query's result.
    name: Name
    message: str
    process: str
    file: str
    line: int
    #: Tells it from others of its rule and name, as a parameter does.
    detail: str = ""


@dataclass
class Reading:
    """All that a reader found in one feed."""

    flows: list[Flow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    #: Names as their definitions spell them. These spellings win over all others.
    declared: list[Name] = field(default_factory=list)
    #: Picks the feed's earlier flows that stay although this reading lacks them.
    keeps: Callable[[Flow], bool] | None = None
    #: For code, each statement that moves data.
    coverage: list[Covered] = field(default_factory=list)
    #: What the reader assumed or passed over, for the user to see. These are not stored.
    remarks: list[str] = field(default_factory=list)
    objects: list[CatalogObject] = field(default_factory=list)
    usages: list[Usage] = field(default_factory=list)
    #: For a mapping, the sheet and row of each flow in turn. Its objects and usages are those of its flows.
    rows: list[tuple[str, int]] = field(default_factory=list)
    #: For a review. These are not stored.
    defects: list[Defect] = field(default_factory=list)
    #: For a folder or file of code, what is damaged in it.
    files: CodeFiles | None = field(default=None, compare=False)
    #: The feeds whose definitions it was read without.
    failed_feeds: list[str] = field(default_factory=list)

    def include(self, other: "Reading") -> None:
        self.flows += other.flows
        self.problems += other.problems
        self.declared += other.declared
        self.objects += other.objects
        self.usages += other.usages
        self.rows += other.rows
        self.defects += other.defects
        self.coverage += other.coverage
        self.remarks += other.remarks
        self.files = self.files or other.files
        first, second = self.keeps, other.keeps
        self.keeps = (lambda flow: first(flow) or second(flow)) if first and second else first or second

    def with_names(self, renamed: Callable[[Name], Name]) -> "Reading":
        """The same, with every table and column under the name that this gives it."""

        def of_object(each: CatalogObject) -> CatalogObject:
            sources = tuple(source._replace(name=renamed(source.name)) for source in each.sources)
            return each._replace(name=renamed(each.name), sources=sources)

        return replace(
            self,
            flows=[f._replace(source=renamed(f.source), target=renamed(f.target)) for f in self.flows],
            declared=list(map(renamed, self.declared)),
            objects=list(map(of_object, self.objects)),
            usages=[each._replace(name=renamed(each.name)) for each in self.usages],
            defects=[each._replace(name=renamed(each.name)) for each in self.defects],
            problems=[each._replace(columns=tuple(map(renamed, each.columns))) for each in self.problems],
        )

    def with_processes(self, renamed: Mapping[str, str]) -> "Reading":
        """The same, with these processes, by their folded names, under new ones."""
        if not renamed:
            return self

        def new(process: str) -> str:
            return renamed.get(fold(process), process)

        def of_flow(flow: Flow) -> Flow:
            evidence = flow.evidence._replace(via_process=new(flow.evidence.via_process))
            return flow._replace(process=new(flow.process), evidence=evidence)

        def of_object(each: CatalogObject) -> CatalogObject:
            steps = (
                StatedStep(new(step.process), tuple(map(new, step.after)), new(step.within), step.line)
                for step in each.steps
            )
            return each._replace(process=new(each.process), steps=tuple(steps))

        return replace(
            self,
            flows=list(map(of_flow, self.flows)),
            objects=list(map(of_object, self.objects)),
            usages=[each._replace(process=new(each.process)) for each in self.usages],
            problems=[each._replace(process=new(each.process)) for each in self.problems],
            defects=[each._replace(process=new(each.process)) for each in self.defects],
            coverage=[each._replace(process=new(each.process)) for each in self.coverage],
        )
