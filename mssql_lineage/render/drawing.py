"""Reads from a store just what a picture needs, and has it drawn."""

from collections.abc import Iterable
from pathlib import Path

from mssql_lineage.model import Direction, Name
from mssql_lineage.questions.names import require_flows
from mssql_lineage.questions.trace import Walk
from mssql_lineage.render import local
from mssql_lineage.render.picture import Picture
from mssql_lineage.stores.base import Record, Store


def needed_records(store: Store, picture: Picture) -> Iterable[Record]:
    """At least the flows that the picture shows. The renderer makes the exact selection."""
    if picture.focus is None or picture.process:
        return store.records(process=picture.process)
    ways: tuple[Direction, ...] = ("up", "down")
    walks = [Walk(store, way) for way in ways if picture.direction in (way, "both")]
    return set().union(*(walk.records(picture.focus, picture.depth) for walk in walks))


def draw(store: Store, picture: Picture, output: Path) -> list[Path]:
    require_flows(store)
    places = {Name(place.system, place.database) for place in store.places()}
    return local.draw([record.flow for record in needed_records(store, picture)], places, picture, output)
