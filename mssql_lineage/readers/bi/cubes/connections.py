"""Says where a data source of a cube or report leads. Only its address and make are kept."""

from typing import NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers import dialects
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.readers.ssis.connections import address_of
from mssql_lineage.server.connection_string import values_of
from mssql_lineage.tsql.syntax.definitions import Context


class Connection(NamedTuple):
    server: str
    database: str = ""
    #: Its provider or driver, in upper case.
    provider: str = ""

    @property
    def make(self) -> dialects.Make | None:
        return dialects.make_of(self.provider)

    def as_tsql(self, sql: str) -> str:
        return dialects.as_tsql(sql, self.make) if self.make else sql


def connection_of(name: str, text: str, provider: str) -> Connection:
    """With no server in the string, the data source's name stands for it."""
    settings, (server, database) = values_of(text, quotes=True), address_of(text)
    drivers = " ".join(filter(None, (provider, settings.get("provider"), settings.get("driver"))))
    return Connection(server.partition("?")[0] or name, database, drivers.upper())


class Connections:
    """Remembers the databases that are not SQL Server's, whose tables are not in dbo."""

    def __init__(self) -> None:
        self._makes: dict[tuple[str, str], dialects.Make] = {}

    def context(self, step: OuterStep, connection: Connection) -> Context:
        context = step.database(connection.server, connection.database)
        if connection.make:
            self._makes[fold(context.system), fold(context.database)] = connection.make
        return context

    def in_their_schemas(self, reading: Reading) -> Reading:
        def final(name: Name) -> Name:
            make = self._makes.get((fold(name.system), fold(name.database)))
            return dialects.in_its_schema(name, make) if make else name

        return reading.with_names(final) if self._makes else reading
