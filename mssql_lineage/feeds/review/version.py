"""All that the feeds say at one revision, with each file named from the repository's root."""

import posixpath
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, TypeVar

from mssql_lineage.model.catalog import CatalogObject, usages_of_flow
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading


class _InProcess(Protocol):
    @property
    def process(self) -> str: ...


_T = TypeVar("_T", bound=_InProcess)


def located(reading: Reading, feed: str, path: str, *, is_folder: bool, is_code: bool) -> Reading:
    """`path` is the feed's own. Code names its files from its folder, and any other file is all there is."""
    home = path if is_folder else posixpath.dirname(path)

    def at(file: str) -> str:
        return posixpath.normpath(posixpath.join(home, file)) if file and (is_folder or is_code) else path

    def of_flow(flow: Flow, row: int) -> Flow:
        evidence = flow.evidence._replace(file=at(flow.evidence.file), line=row or flow.evidence.line)
        return flow._replace(process=flow.process or feed, evidence=evidence)

    rows = [row for _, row in reading.rows] or [0] * len(reading.flows)
    flows = list(map(of_flow, reading.flows, rows))
    usages = [each._replace(file=at(each.file), process=each.process or feed) for each in reading.usages]
    return replace(
        reading,
        flows=flows,
        rows=[],
        usages=usages or [u for f in flows for u in usages_of_flow(f, f.evidence.file, f.evidence.line)],
        objects=[each._replace(file=each.file and at(each.file)) for each in reading.objects],
        problems=[each._replace(file=at(each.file)) for each in reading.problems],
        defects=[each._replace(file=at(each.file), process=each.process or feed) for each in reading.defects],
    )


@dataclass
class Version:
    """Fill in `reading` first: all else is worked out once."""

    reading: Reading = field(default_factory=Reading)

    @cached_property
    def objects(self) -> dict[Name, CatalogObject]:
        """A dbt source only adds its tags to a table that code defines, and has no file then."""
        found: dict[Name, CatalogObject] = {}
        for each in self.reading.objects:
            known = found.setdefault(each.name.key, each)
            first = known if known.file and not each.file else each
            found[each.name.key] = first._replace(tags=tuple(sorted({*known.tags, *each.tags})))
        return found

    @cached_property
    def flows(self) -> dict[object, Flow]:
        return {flow.key: flow for flow in self.reading.flows}

    @cached_property
    def processes(self) -> set[str]:
        found = self.reading
        lists: tuple[Iterable[_InProcess], ...] = (found.objects, found.usages, found.problems, found.defects)
        return {fold(each.process) for listed in lists for each in listed}

    @cached_property
    def uses(self) -> set[tuple[str, Name]]:
        """Each process, folded, with the key of each table or module that it names."""
        return {(fold(each.process), each.name.whole_table.key) for each in self.reading.usages}


@dataclass
class Change:
    before: Version
    after: Version

    def caused(self, old: Iterable[_T], new: Iterable[_T], key: Callable[[_T], Hashable]) -> Iterator[_T]:
        """The faults that did not stand before, in their process or in one that they may have moved from."""
        stood = {(fold(each.process), key(each)) for each in old}
        stands = [(fold(each.process), key(each), each) for each in new]
        left = {fault for _, fault in stood - {(process, fault) for process, fault, _ in stands}}
        for process, fault, each in stands:
            moved = fault in left and process not in self.before.processes
            if not (moved or (process, fault) in stood):
                yield each
