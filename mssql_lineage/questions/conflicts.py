"""Where the order that a job, package or pipeline states does not put a writer before its reader."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.questions.graphs import components, postorder, reached
from mssql_lineage.questions.needs import MOST_COPIED, Needs
from mssql_lineage.questions.process_graph import Node, ProcessGraph
from mssql_lineage.questions.work import Work

_WATERMARK = re.compile(r"\bMAX\s*\(|water_? ?mark|cut_? ?off|last_? ?(load|run|extract)", re.I)
#: A process, and a table that it reads.
_Read = tuple[str, Name]


class Conflict(NamedTuple):
    #: `before`: the reader ends before the writer starts. `unordered`: they may run at once.
    finding: Literal["before", "unordered"]
    table: Name
    reader: str
    writer: str
    #: The job, package or pipeline, and its two steps that are, hold or call the reader and the writer.
    stated_by: str
    reader_step: str
    writer_step: str
    file: str
    reader_line: int
    writer_line: int


class _Part(NamedTuple):
    """All that runs as one step."""

    writers: set[str]
    #: The reads that no writer comes before within it, each with the conflicts found so far.
    open_reads: dict[_Read, set[Conflict]]


def _watermarks(flows: Iterable[Flow]) -> set[Name]:
    """Tables that take from others only a highest value or two."""
    inflows: dict[Name, list[Flow]] = defaultdict(list)
    for flow in flows:
        if flow.kind == "direct" and flow.source[:4] != flow.target[:4]:
            inflows[flow.target.whole_table].append(flow)
    return {
        table
        for table, found in inflows.items()
        if len({flow.target for flow in found}) <= MOST_COPIED
        and all(_WATERMARK.search(" ".join((flow.transformation, *flow.target[3:]))) for flow in found)
    }


def _overlap(first: Collection[str], second: Collection[str]) -> bool:
    return bool(first and second) and ("" in first or "" in second or any(each in first for each in second))


def _supplies(writer: Work, reader: Work, table: Name, *, is_watermark: bool) -> bool:
    """Whether it brings data that the reader is after. To empty a table or set a flag is not that."""
    written, copied = writer.writes.get(table, set()), reader.copies.get(table, set())
    if table not in reader.reads or (reader.writes.keys() == {table} and not reader.writes[table]):
        return False
    if table in writer.fills and not is_watermark:
        return _overlap(written, reader.reads[table] or {""})
    # A counter is advanced from itself.
    return not is_watermark and _overlap(written - writer.copies.get(table, set()), copied)


class _Search:
    """Bottom up, so that a package is searched once however many jobs run it."""

    def __init__(
        self, graph: ProcessGraph, steps: Mapping[str, Work], suppliers: Mapping[_Read, set[str]]
    ) -> None:
        self._graph, self._steps, self._suppliers = graph, steps, suppliers
        self._reads: dict[str, list[_Read]] = defaultdict(list)
        for read in suppliers:
            self._reads[read[0]].append(read)
        self.parts: dict[Node, _Part] = {}
        for node in postorder(
            {each: graph.runs.get(each, ()) for each in reached(graph.runs, graph.roots())}
        ):
            called = [self.parts[each] for each in graph.called.get(node, ()) if each in self.parts]
            if isinstance(node, str) and node in steps:
                called.append(_Part({node}, {read: set() for read in self._reads[node]}))
            inside = [each for each in graph.inside.get(node, ()) if each in self.parts]
            self.parts[node] = self._together([*called, self._in_order(inside)] if inside else called)

    def _together(self, parts: Sequence[_Part]) -> _Part:
        """Code states no order for its calls that we know of, so any writer among them is in time."""
        if len(parts) == 1:
            return parts[0]
        whole = _Part({writer for part in parts for writer in part.writers}, {})
        for part in parts:
            for read, found in part.open_reads.items():
                if (self._suppliers[read] & whole.writers) <= part.writers:
                    whole.open_reads.setdefault(read, set()).update(found)
        return whole

    def _in_order(self, siblings: Sequence[str]) -> _Part:
        # Sets of siblings are the bits of a number, as a chain of them has quadratically many pairs.
        bit = {step: 1 << at for at, step in enumerate(siblings)}
        earlier: dict[str, int] = defaultdict(int)
        holders: dict[str, list[str]] = defaultdict(list)
        for step in siblings:
            for other in self._graph.after[step]:
                earlier[step] |= bit.get(other, 0) | earlier[other]
            for writer in self.parts[step].writers:
                holders[writer].append(step)
        whole = _Part(set(holders), {})
        for step in siblings:
            for read, found in self.parts[step].open_reads.items():
                others = [
                    (writer, other)
                    for writer in self._suppliers[read] & whole.writers
                    for other in holders[writer]
                    if other != step
                ]
                if not any(earlier[step] & bit[other] for _, other in others):
                    whole.open_reads.setdefault(read, set()).update(
                        found,
                        (
                            self._conflict(read, writer, step, other, bool(earlier[other] & bit[step]))
                            for writer, other in others
                        ),
                    )
        return whole

    def _conflict(self, read: _Read, writer: str, step: str, other: str, before: bool) -> Conflict:
        owner, lines = self._graph.owner[step], self._graph.lines
        place = (owner.process, step, other, owner.file, lines[step], lines[other])
        return Conflict("before" if before else "unordered", read[1], read[0], writer, *place)

    def _cycles(self, members: set[str], *, copied: bool) -> dict[str, int]:
        return components(
            {
                reader: [
                    writer
                    for read in self._reads[reader]
                    if not copied or read[1] in self._steps[reader].copies
                    for writer in self._suppliers[read] & members
                ]
                for reader in members
            }
        )

    def conflicts(self, root: Name) -> Iterable[Conflict]:
        """Of steps that need each other, one must go first: the one that copies nothing of the other's."""
        members, open_reads = self.parts[root]
        found = [each for conflicts in open_reads.values() for each in conflicts]
        cycles = {copied: self._cycles(members, copied=copied) for copied in (False, True) if found}
        for each in found:
            cycle = cycles[each.table in self._steps[each.reader].copies]
            # Two that fill one table with no order between them are as a rule the branches of a condition.
            is_branch = each.finding == "unordered" and each.table in self._steps[each.reader].fills
            if cycle[each.reader] != cycle[each.writer] and not is_branch:
                yield each


def conflicts(
    graph: ProcessGraph, steps: Mapping[str, Work], needs: Needs, audit: Collection[Name], flows: list[Flow]
) -> list[Conflict]:
    """Those of one run only: two jobs that do not start each other state no order between them."""
    if not graph.owner:
        return []
    watermarks, run = _watermarks(flows), reached(graph.runs, list[Node](graph.orchestrators))
    suppliers: dict[_Read, set[str]] = defaultdict(set)
    for reader, others in needs.items():
        for writer in others.keys() & run.keys() if reader in run else ():
            for table in others[writer]:
                is_watermark = table in watermarks and steps[reader].copies.get(table) is None
                if table not in audit and _supplies(
                    steps[writer], steps[reader], table, is_watermark=is_watermark
                ):
                    suppliers[reader, table].add(writer)
    search = _Search(graph, steps, suppliers)
    return sorted({each for root in graph.roots() for each in search.conflicts(root)})
