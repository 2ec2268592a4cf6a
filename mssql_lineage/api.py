"""The Python API: all that the tasks do, as methods of one class."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from mssql_lineage import loading, readers, writers
from mssql_lineage.config import store_location
from mssql_lineage.errors import BadInput
from mssql_lineage.files import replacing
from mssql_lineage.loading import Loaded
from mssql_lineage.model import Direction, Flow
from mssql_lineage.questions import processes
from mssql_lineage.questions.current import distinct_flows
from mssql_lineage.questions.names import require_flows, resolve
from mssql_lineage.questions.processes import Process
from mssql_lineage.questions.trace import Reached, Walk
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.render.picture import LEVELS, SERVER_FOLDER, Picture
from mssql_lineage.stores import is_server, open_store, shown
from mssql_lineage.stores.base import Store


class Lineage:
    """A store of lineage. Each call opens and closes it, so there is nothing to clean up."""

    def __init__(self, store: str | Path = "") -> None:
        self._location = store_location(str(store))
        #: Where the store is, without any password.
        self.location = shown(self._location)

    def _open(self, create: bool = False) -> Store:
        return open_store(self._location, create)

    def load(
        self,
        path: str | Path,
        *,
        feed: str = "",
        format: str = "",
        process: str = "",
        system: str = "",
        database: str = "",
        dry_run: bool = False,
        force: bool = False,
    ) -> Loaded:
        """Load a file or folder, replacing what its feed said before."""
        options = ReadOptions(format, process.strip(), system.strip(), database.strip())
        with loading.without_cycle_collection():
            reading = readers.read(Path(path), options)
            # A dry run must not leave a new store behind.
            unborn = dry_run and not is_server(self._location) and not Path(self._location).exists()
            with open_store(":memory:" if unborn else self._location, create=True) as store:
                return loading.load(store, reading, Path(path), feed, force, dry_run)

    def flows(self) -> list[Flow]:
        """All current flows."""
        with self._open() as store, loading.without_cycle_collection():
            require_flows(store)
            return distinct_flows(store.records())

    def export(self, output: str | Path | BinaryIO, format: str = "") -> None:
        """Write all current flows to a path or a binary stream."""
        if not isinstance(output, str | Path):
            return writers.write(self.flows(), format or "csv", output)
        path = Path(output)
        if path.resolve() == Path(self.location).resolve():
            raise BadInput(f"{path} is the store itself. Export to another file.")
        ending = path.suffix.lower()[1:]
        flows = self.flows()
        with replacing(path) as draft, draft.open("wb") as out:
            return writers.write(flows, format or (ending if ending in writers.FORMATS else "csv"), out)

    def impact(self, name: str, depth: int | None = None) -> list[Reached]:
        """Everything downstream of a name, nearest first."""
        return self._trace(name, "down", depth)

    def origin(self, name: str, depth: int | None = None) -> list[Reached]:
        """Everything upstream of a name, nearest first."""
        return self._trace(name, "up", depth)

    def _trace(self, name: str, direction: Direction, depth: int | None) -> list[Reached]:
        with self._open() as store:
            return Walk(store, direction).reached(resolve(store, name), depth)

    def process(self, name: str) -> Process:
        """The columns that a process reads and writes."""
        with self._open() as store:
            return processes.describe(store, name)

    def processes(self) -> dict[str, int]:
        """Each process, with its number of flows."""
        with self._open() as store:
            return processes.flow_counts(store)

    def picture(
        self,
        levels: Sequence[str] = LEVELS,
        *,
        focus: str = "",
        direction: str = "both",
        depth: int | None = None,
        process: str = "",
        indirect: bool = False,
        format: str = "png",
        max_side: int = 4000,
    ) -> Picture:
        """Check the options of a picture, and find the focus and process that they name."""
        with self._open() as store:
            return Picture(
                levels=tuple(levels),
                focus=resolve(store, focus) if focus else None,
                direction=direction,
                depth=depth,
                process=processes.resolve_process(store, process) if process else "",
                indirect=indirect,
                format=format,
                max_side=max_side,
            )

    def render(
        self,
        picture: Picture,
        output: str | Path = "output",
        *,
        engine: str = "auto",
        server_folder: str = SERVER_FOLDER,
    ) -> list[Path]:
        """Draw a picture into a folder, and list its files. A server draws unless `engine` is local."""
        from mssql_lineage.render.drawing import draw

        with self._open() as store:
            return draw(store, picture, Path(output), engine, server_folder)
