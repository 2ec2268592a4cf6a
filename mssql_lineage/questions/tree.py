"""Origin and impact as a tree that people can read: each flow once, and direct flows first."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.flows import STEP, Direction, Kind
from mssql_lineage.model.names import Name, fold
from mssql_lineage.questions.catalog import Catalog
from mssql_lineage.questions.models import is_visual
from mssql_lineage.questions.process_graph import ProcessGraph
from mssql_lineage.questions.trace import Walk
from mssql_lineage.stores.base import NEVER, Record, Store


class Branch(NamedTuple):
    """One line of a tree."""

    #: 1 for a branch of the name that was asked about.
    level: int
    #: `column`: one of the table that was asked about. `flow`: a flow to or from `name`.
    #: `expression`: one way in which a column is made; each `input` beneath it is a column that goes into it.
    role: Literal["column", "flow", "expression", "input"]
    name: Name | None
    kind: Kind = "direct"
    transformation: str = ""
    process: str = ""
    #: The called procedure that reads the source. The file and line are then that procedure's.
    via: str = ""
    file: str = ""
    line: int = 0
    #: It is one of several ways in which the column above it is written.
    alternative: bool = False
    #: What lies beyond it is on other lines.
    repeated: bool = False
    #: Its flow is one of several that the code may mean.
    uncertain: bool = False
    #: The outermost jobs, packages and pipelines that run its process.
    run_by: tuple[str, ...] = ()


class Tree(NamedTuple):
    name: Name
    direction: Direction
    definition: CatalogObject | None
    branches: list[Branch]
    #: The indirect flows that touch the tree and are not in it.
    indirect: int


class _Node(NamedTuple):
    """A branch that is yet to be listed. An expression comes with its inputs."""

    branch: Branch
    steps: int
    inputs: list[Branch]


class _Builder:
    def __init__(self, store: Store, direction: Direction, depth: int | None, indirect: bool) -> None:
        self.walk, self.catalog = Walk(store, direction), Catalog(store)
        self._direction, self._depth, self._indirect = direction, depth, indirect
        #: The flows into the columns of a procedure's result set.
        self.results: dict[Name, list[Record]] = {}
        #: Where no value moves into a column, as with a CASE that gives constants, show what decides it.
        self.shows_deciders = False
        self.shows_uncertain = True
        self.hidden: set[object] = set()
        self._listed: set[object] = set()
        self._input_sets: set[frozenset[Name | None]] = set()
        self._expanded: dict[Name, int] = {}

    def _branch(self, record: Record, transformation: str) -> Branch:
        flow, evidence = record.flow, record.flow.evidence
        # An expression that calls a function names it already, and stands in the caller.
        is_in_text = f"{fold(evidence.via_process.rpartition('.')[2])}(" in fold(transformation).replace(
            "]", ""
        )
        via = "" if is_in_text else evidence.via_process
        place = (evidence.via_file, evidence.via_line) if via else self.catalog.place_of(record)
        far = flow.ends(self._direction)[1]
        branch = Branch(0, "flow", far, flow.kind, transformation, flow.process, via, *place)
        return branch._replace(uncertain=evidence.uncertain)

    def _flows(self, name: Name) -> list[Record]:
        """Those of one step that are to be shown, each once however many feeds state it."""
        found = self.results.get(name) or self.walk.leaving(name)
        records = sorted(
            (each for each in found if self.shows_uncertain or not each.flow.evidence.uncertain),
            key=lambda each: (each.flow.evidence.uncertain, not each.flow.evidence.file),
        )
        distinct = {record.flow[:4]: record for record in reversed(records)}
        shown = {key for key, record in distinct.items() if self._indirect or record.flow.kind == "direct"}
        if self.shows_deciders and not shown:
            shown = {key for key, record in distinct.items() if record.flow.target.column}
        self.hidden.update(distinct.keys() - shown)
        return [record for key, record in distinct.items() if key in shown]

    def _ways(self, records: list[Record]) -> Iterator[tuple[Branch, list[Branch]]]:
        """Each way in which a column is written. The sources of an expression or mapping go together."""
        groups: dict[object, list[Branch]] = defaultdict(list)
        for record in records:
            flow = record.flow
            for text in flow.transformation.split("\n") if flow.evidence.seen else [flow.transformation]:
                branch, last = self._branch(record, text), text.rpartition(STEP)[2]
                is_copy = flow.evidence.seen and not text
                groups[flow.target, flow.process, branch.via, flow.source if is_copy else last].append(branch)
        for branches in groups.values():
            inputs = sorted({each.name: each for each in branches}.values(), key=_order)
            first = min(inputs, key=lambda each: each.line)
            if len(inputs) == 1:
                yield first, []
                continue
            first = first._replace(uncertain=False)
            if len({each.transformation for each in inputs}) == 1:
                steps = [Branch(0, "input", each.name, uncertain=each.uncertain) for each in inputs]
                yield first._replace(role="expression", name=None), steps
                continue
            expression = first._replace(
                role="expression", name=None, transformation=first.transformation.rpartition(STEP)[2]
            )
            yield (
                expression,
                [
                    Branch(
                        0,
                        "input",
                        each.name,
                        transformation=each.transformation.rpartition(STEP)[0],
                        uncertain=each.uncertain,
                    )
                    for each in inputs
                ],
            )

    def _children(self, name: Name, records: list[Record]) -> list[tuple[Branch, list[Branch]]]:
        # A visual shows its fields side by side.
        if is_visual(name):
            return [
                (b, []) for b in sorted((self._branch(r, r.flow.transformation) for r in records), key=_order)
            ]
        made = [each for each in records if self._direction == "up" and each.flow.kind == "direct"]
        ways = sorted(self._ways(made), key=lambda way: _order(way[0]))
        if name.column and len(ways) > 1:
            ways = [(branch._replace(alternative=True), inputs) for branch, inputs in ways]
        others = (self._branch(each, each.flow.transformation) for each in set(records) - set(made))
        return ways + [(branch, []) for branch in sorted(others, key=_order)]

    def _expand(self, node: _Node) -> tuple[Branch, list[_Node]]:
        branch, steps, inputs = node
        if branch.name is None:
            names = frozenset(each.name for each in inputs)
            if names in self._input_sets and self._depth is None:
                return branch._replace(repeated=True), []
            self._input_sets.add(names)
            return branch, [_Node(each._replace(level=branch.level + 1), steps, []) for each in inputs]
        if steps == self._depth:
            return branch, []
        # Under a limit of depth, a name that is met again by a shorter path has more beyond it.
        nearer = self._depth is not None and steps < self._expanded.get(branch.name, steps)
        self._expanded[branch.name] = min(steps, self._expanded.get(branch.name, steps))
        records = self._flows(branch.name)
        new = [each for each in records if nearer or each.flow[:4] not in self._listed]
        self._listed.update(each.flow[:4] for each in new)
        children = [
            _Node(each._replace(level=branch.level + 1), steps + 1, more)
            for each, more in self._children(branch.name, new)
        ]
        return branch._replace(repeated=bool(records) and not new), children

    def branches(self, tops: list[Branch]) -> Iterator[Branch]:
        """Depth first, without recursion: a chain can be longer than the stack is deep."""
        waiting = [_Node(top, 0, []) for top in reversed(tops)]
        while waiting:
            branch, children = self._expand(waiting.pop())
            waiting += reversed(children)
            yield branch


def _order(branch: Branch) -> tuple[object, ...]:
    return (
        branch.kind,
        fold(branch.process),
        branch.file,
        branch.line,
        branch.name.key if branch.name else (),
        branch.transformation,
    )


def _result_flows(column: CatalogObject, process: str) -> list[Record]:
    flows = (each.flow(column.name, process, column.file, column.line) for each in column.sources)
    return [Record(flow, "", NEVER, None) for flow in flows]


def tree(
    store: Store,
    name: Name,
    direction: Direction,
    depth: int | None,
    indirect: bool,
    *,
    explains: bool = False,
    uncertain: bool = True,
) -> Tree:
    builder = _Builder(store, direction, depth, indirect)
    builder.shows_deciders, builder.shows_uncertain = explains, uncertain
    known = {each.name: each for each in builder.catalog.within(name.whole_table)} if name.table else {}
    if direction == "up" and (owner := known.get(name.whole_table)):
        builder.results = {
            key: _result_flows(each, owner.process) for key, each in known.items() if each.sources
        }
    if name.column:
        branches = list(builder.branches([Branch(0, "column", name)]))[1:]
    else:
        tables = builder.walk.starts(name)
        ends = {each.flow.ends(direction)[0] for table in tables for each in builder.walk.leaving(table)}
        # The whole table comes last, as it takes all the flows that its columns have not.
        columns = sorted(
            ends | set(builder.results), key=lambda each: (each.whole_table.key, not each.column, each.key)
        )
        listed = list(builder.branches([Branch(1, "column", column) for column in columns]))
        after = [*(each.level for each in listed[1:]), 0]
        branches = [
            each
            for each, level in zip(listed, after, strict=False)
            if each.level > 1 or level > 1 or (each.repeated and each.name and each.name.column)
        ]
    graph = ProcessGraph.of_store(store, orchestrated_only=True)
    run_by = {
        process: tuple(each.process for each in graph.started_by(process))
        for process in {branch.process for branch in branches}
    }
    branches = [branch._replace(run_by=run_by[branch.process]) for branch in branches]
    return Tree(name, direction, known.get(name), branches, len(builder.hidden))
