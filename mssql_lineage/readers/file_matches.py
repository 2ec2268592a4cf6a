"""Joins what reads a folder or a wildcard to the files that the same feed writes there."""

import re
from collections import defaultdict
from collections.abc import Iterator

from mssql_lineage.base.limits import MAX_FILE_MATCHES
from mssql_lineage.model.external_names import is_file
from mssql_lineage.model.file_paths import container_and_path, may_be_one_file
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading

_NOTE = "Read as "
_BY_POSITION = re.compile(r"prop_\d+")


class _Written:
    """The files that flows lead to."""

    def __init__(self, flows: list[Flow], files: set[Name]) -> None:
        self._columns: dict[Name, dict[str, Name]] = defaultdict(dict)
        self._processes: dict[Name, set[str]] = defaultdict(set)
        for flow in flows:
            if flow.kind == "direct" and (file := flow.target.whole_table.key) in files:
                self._columns[file].setdefault(fold(flow.target.column), flow.target)
                self._processes[file].add(flow.process)
        # By container, and by each folder that holds it or may, so that a path meets only its neighbours.
        self._under: dict[tuple[str, str], list[Name]] = defaultdict(list)
        self._open_at: dict[tuple[str, str], list[Name]] = defaultdict(list)
        for file in self._columns:
            container, path = container_and_path(file)
            # A file of which only the container is known would fit every reader.
            if "*" not in container and path.partition(".")[0].strip("*/"):
                folders = self._folders(path)
                self._open_at[container, folders[-1]].append(file)
                for folder in folders:
                    self._under[container, folder].append(file)

    @staticmethod
    def _folders(path: str) -> list[str]:
        """From the container down, as far as a wildcard. A path with none ends with itself."""
        parts = path.partition("*")[0].split("/")
        parts = parts[:-1] if "*" in path or not path else parts
        return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]

    def fitting(self, read: Name) -> list[Name]:
        container, path = container_and_path(read)
        *outer, own = self._folders(path)
        near = [*self._under[container, own], *(f for each in outer for f in self._open_at[container, each])]
        return [file for file in near if file != read and may_be_one_file(read, file)]

    def sources(self, flow: Flow, files: list[Name]) -> Iterator[Flow]:
        """The flow, from each of these files that may have its column."""
        wanted, is_many = fold(flow.source.column), len(files) > MAX_FILE_MATCHES
        for file in (each for each in files if self._processes[each] != {flow.process}):
            columns = self._columns[file]
            whole = next(iter(columns.values())).whole_table
            if is_many:
                yield flow._replace(source=whole, target=flow.target.whole_table, transformation="")
            elif found := columns.get(wanted) or columns.get(wanted.partition(".")[0]):
                yield flow._replace(source=found)
            elif "" in columns or not wanted or _BY_POSITION.fullmatch(wanted):
                yield flow._replace(source=whole)


def add_file_matches(reading: Reading, *, has_damage: bool) -> None:
    """Each flow from a path gets an uncertain twin from each written file that the path may stand for."""
    files = {each.name.key for each in reading.objects if each.kind == "file"}
    if not files:
        return
    ends = {name.whole_table for flow in reading.flows for name in flow[:2]}
    files |= {name.key for name in ends if is_file(name)}
    written, reads = _Written(reading.flows, files), defaultdict(list)
    for flow in reading.flows:
        if (file := flow.source.whole_table.key) in files:
            reads[file].append(flow)
    known = {flow.key for flow in reading.flows}
    for file, flows in reads.items():
        fitting = written.fitting(file)
        # Past the limit only whole tables are joined, so one flow stands for all of its kind.
        if len(fitting) > MAX_FILE_MATCHES:
            flows = list({(f.target.whole_table, f.process, f.kind): f for f in flows}.values())
        for flow in flows:
            note, evidence = f"{_NOTE}{flow.source.whole_table}", flow.evidence._replace(uncertain=True)
            for twin in written.sources(flow._replace(notes=note, evidence=evidence), fitting):
                if twin.key not in known:
                    known.add(twin.key)
                    reading.flows.append(twin)
    if has_damage:
        # A damaged file may be the one that wrote it, and its own flows stay.
        readers = {fold(flow.process) for flows in reads.values() for flow in flows}
        reading.include(Reading(keeps=lambda f: f.notes.startswith(_NOTE) and fold(f.process) in readers))
