"""The methods that answer from the store."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from mssql_lineage import writers
from mssql_lineage.api.base import LineageBase
from mssql_lineage.base.errors import BadInput, one_of
from mssql_lineage.base.files import replacing
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.base.times import Moment, moment
from mssql_lineage.feeds import refresh
from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import Direction, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.questions import changes, processes, tree, unread
from mssql_lineage.questions.changes import Changes
from mssql_lineage.questions.current import distinct_flows
from mssql_lineage.questions.names import require_lineage, resolve
from mssql_lineage.questions.process_graph import ProcessGraph
from mssql_lineage.questions.processes import Process
from mssql_lineage.questions.trace import Reached, Walk
from mssql_lineage.questions.tree import Branch, Tree
from mssql_lineage.questions.unread import Unread
from mssql_lineage.server import url
from mssql_lineage.server.connection_string import values_of
from mssql_lineage.writers.pbip import project
from mssql_lineage.writers.pbip.project import Project


def _check_depth(depth: int | None) -> None:
    if depth is not None and depth < 1:
        raise BadInput("The depth must be 1 or more.")


class QueryMethods(LineageBase):
    def flows(self) -> list[Flow]:
        """All current flows."""
        with self._open() as store, without_cycle_collection():
            require_lineage(store)
            return distinct_flows(store.records())

    def export(self, output: str | Path | BinaryIO, format: str = "") -> Project | None:
        """Write all current flows to a path or a binary stream; as `pbip`, a Power BI project to a folder."""
        if one_of(format or "csv", (*writers.FORMATS, "pbip"), "format") == "pbip":
            return self._export_project(output)
        if not format and str(output).lower().endswith(".pbip"):
            raise BadInput("A Power BI project is a folder. Give --format pbip, and a folder as the output.")
        self._write(self.flows(), output, format)
        return None

    def _export_project(self, output: str | Path | BinaryIO) -> Project:
        if not isinstance(output, str | Path) or not output:
            raise BadInput("A Power BI project is a folder. Name one with --output.")
        server = url.parse(self._location) if url.is_server(self._location) else None
        # The views show only the present, and Power BI cannot find a server by its ODBC data source.
        if server and (self.as_of or (server.raw and not values_of(server.raw).get("server"))):
            server = None
        with self._open() as store, without_cycle_collection():
            require_lineage(store)
            return project.write(store, Path(output), server)

    def template(self, output: str | Path | BinaryIO, format: str = "", *, feed: str = "") -> None:
        """Write a mapping sheet, as xlsx or csv: empty, or filled with a feed's flows."""
        one_of(format or "csv", ("xlsx", "csv"), "format")
        if feed:
            with self._open() as store:
                flows = distinct_flows(store.records(feed=refresh.find_feed(store, feed).name))
        if isinstance(output, str | Path) and Path(output).exists():
            raise BadInput(f"{output} exists, and may hold work that was not loaded. Name a new file.")
        self._write(flows if feed else [], output, format)

    def _write(self, flows: list[Flow], output: str | Path | BinaryIO, format: str) -> None:
        if not isinstance(output, str | Path):
            return writers.write(flows, format or "csv", output)
        path = Path(output)
        self._refuse_overwriting(path)
        ending = path.suffix.lower()[1:]
        if not format and ending in ("xls", "ods", "xlsm"):
            raise BadInput(f"A workbook is written as xlsx. Name the file {path.with_suffix('.xlsx')}.")
        with replacing(path) as draft, draft.open("wb") as out:
            return writers.write(flows, format or (ending if ending in writers.FORMATS else "csv"), out)

    def impact(self, name: str | Name, depth: int | None = None, *, direct: bool = False) -> list[Reached]:
        """Everything downstream of a name, nearest first."""
        return self._trace(name, "down", depth, direct)

    def origin(self, name: str | Name, depth: int | None = None, *, direct: bool = False) -> list[Reached]:
        """Everything upstream of a name, nearest first."""
        return self._trace(name, "up", depth, direct)

    def _trace(
        self, name: str | Name, direction: Direction, depth: int | None, direct: bool
    ) -> list[Reached]:
        _check_depth(depth)
        with self._open() as store:
            return Walk(store, direction).reached(
                resolve(store, str(name), self.config.aliases), depth, direct
            )

    def tree(
        self,
        name: str | Name,
        direction: Direction,
        depth: int | None = None,
        *,
        indirect: bool = False,
        uncertain: bool = True,
    ) -> Tree:
        """What `origin` (up) or `impact` (down) finds, as the lines of a tree."""
        one_of(direction, ("up", "down"), "direction")
        return self._tree(name, direction, depth, indirect, uncertain=uncertain)

    def explain(self, name: str | Name, depth: int | None = None, *, indirect: bool = False) -> Tree:
        """How a column is made, back to its first sources."""
        return self._tree(name, "up", depth, indirect, explains=True)

    def _tree(
        self,
        name: str | Name,
        direction: Direction,
        depth: int | None,
        indirect: bool,
        explains: bool = False,
        uncertain: bool = True,
    ) -> Tree:
        _check_depth(depth)
        with self._open() as store:
            start = resolve(store, str(name), self.config.aliases)
            return tree.tree(store, start, direction, depth, indirect, explains=explains, uncertain=uncertain)

    def unread(self, name: str | Name, rows: Iterable[Reached | Branch | Usage] = ()) -> list[Unread]:
        """The code that was not understood, and that may use this name or one in its answer."""
        with self._open() as store:
            return unread.mentioning(
                store, str(name), [row.name for row in rows if row.name], self.config.aliases
            )

    def process(self, name: str) -> Process:
        """The columns that a process reads and writes, what it calls, and what calls it."""
        with self._open() as store:
            return processes.describe(store, name)

    def processes(self) -> dict[str, int]:
        """Each process, with its number of flows."""
        with self._open() as store:
            return processes.flow_counts(store)

    def process_graph(self) -> ProcessGraph:
        """What runs what: the steps of jobs, packages and pipelines, and calls."""
        with self._open() as store:
            return ProcessGraph.of_store(store)

    def changes(self, since: Moment = "") -> Changes:
        """What changed since a date, or else since the last publication."""
        with self._open() as store, without_cycle_collection():
            time = moment(since) if since else store.last_publication()
            if time is None:
                raise BadInput(f"No site has been published from {self.location}. Give a date with --since.")
            return changes.since(store, time)
