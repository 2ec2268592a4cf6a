"""Gives the reading of a feed's multidimensional databases."""

from collections.abc import Callable, Iterator
from functools import partial

from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.bi.cubes.bindings import Bindings
from mssql_lineage.readers.bi.cubes.calculations import follow_calculations
from mssql_lineage.readers.bi.cubes.connections import Connections
from mssql_lineage.readers.bi.cubes.cube import Cube, described, dimension_name, name_in
from mssql_lineage.readers.bi.cubes.databases import Database, databases_of
from mssql_lineage.readers.code_folder import CodeFolder
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.tsql.state.step import Run


def _dimensions(database: Database) -> Iterator[CatalogObject]:
    for part in database.parts[".dim"].values():
        table = dimension_name(database, part)
        yield described(table, "table", *part)
        for attribute in part.element.iterfind("Attributes/Attribute"):
            yield described(name_in(table, attribute), "column", part.file, attribute)


def prepare(folder: CodeFolder, file: str, options: ReadOptions) -> Callable[[], Reading] | None:
    pieces: list[Callable[[Run], None]] = []
    objects: list[CatalogObject] = []
    connections = Connections()
    for database in databases_of(folder, file):
        bindings = Bindings(database, options, connections)
        objects += _dimensions(database)
        pieces += [partial(bindings.follow_dimension, each) for each in database.parts[".dim"].values()]
        for part in database.parts[".cube"].values():
            cube = Cube(database, part, folder.root)
            options.shared.models.all.append(cube.fields)
            objects += cube.objects
            pieces += [partial(bindings.follow_measures, cube), partial(follow_calculations, cube, options)]

    def finish() -> Reading:
        reading = connections.in_their_schemas(options.shared.workspace.followed(pieces))
        reading.objects += objects
        reading.declared += [each.name for each in objects]
        return reading

    return finish if pieces else None
