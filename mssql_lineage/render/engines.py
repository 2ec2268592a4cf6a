"""Reads from a store just what a picture needs, and has it drawn."""

from collections.abc import Iterable
from pathlib import Path

from mssql_lineage.base.errors import BadInput, one_of
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.model.flows import Direction
from mssql_lineage.model.names import Name
from mssql_lineage.questions.names import require_flows
from mssql_lineage.questions.trace import Walk
from mssql_lineage.render import in_database, local
from mssql_lineage.render.memo import unless_drawn
from mssql_lineage.render.picture import ENGINES, SERVER_FOLDER, Picture
from mssql_lineage.render.stated import stated_rows
from mssql_lineage.stores.base import Record, Store


def needed_records(store: Store, picture: Picture) -> Iterable[Record]:
    """At least the flows that the picture shows. The renderer makes the exact selection."""
    if picture.focus is None or picture.process:
        return store.records(process=picture.process)
    ways: tuple[Direction, ...] = ("up", "down")
    walks = [Walk(store, way) for way in ways if picture.direction in (way, "both")]
    return set().union(*(walk.records(picture.focus, picture.depth) for walk in walks))


def coloured_places(store: Store) -> set[Name]:
    """What colours follow: the systems, or the databases of the only one."""
    places = store.places()
    systems = {Name(place.system) for place in places}
    return systems if len(systems) > 1 else {Name(place.system, place.database) for place in places}


def draw(
    store: Store, picture: Picture, output: Path, engine: str = "auto", server_folder: str = SERVER_FOLDER
) -> list[Path]:
    one_of(engine, ENGINES, "engine")
    # A job or pipeline has steps to draw even where no flow of it is known.
    if not (picture.process and picture.levels == ("process",)):
        require_flows(store)
    server = getattr(store, "server", None)
    if server is not None and engine != "local":
        return in_database.draw(server, picture, output, server_folder)
    if engine == "server":
        raise BadInput(
            f"--engine server draws the current lineage of an mssql:// store, not {store.location}."
        )

    def draw_here(untouched: set[Path]) -> list[Path]:
        with without_cycle_collection():
            flows = (record.flow for record in needed_records(store, picture))
            stated = stated_rows(store) if has_calls else ()
            return local.draw(flows, coloured_places(store), picture, output, stated, untouched)

    # A store's revision follows only its flows.
    has_calls = "process" in picture.levels
    return unless_drawn("" if has_calls else store.revision(), picture, output, draw_here)
