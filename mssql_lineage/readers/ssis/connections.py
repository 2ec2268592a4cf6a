"""Says where a connection manager leads. Of a connection string, only the address and the make are kept."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mssql_lineage.model.external_names import is_local
from mssql_lineage.readers.dialects import Make, make_of
from mssql_lineage.readers.ssis.documents import property_expressions
from mssql_lineage.readers.ssis.variables import Variables
from mssql_lineage.server.connection_string import values_of
from mssql_lineage.tsql.syntax.words import HOLE

_SERVER = ("data source", "server", "address", "addr", "network address", "host", "dsn", "dbq")
_DATABASE = ("initial catalog", "database")
_DOCUMENT = re.compile(r"\.(xls[xmb]?|accdb|mdb)\Z", re.I)
_FILES = ("FLATFILE", "MULTIFLATFILE", "FILE", "MULTIFILE")


class Connection(NamedTuple):
    name: str
    #: "database", "file", "workbook" or "cache".
    kind: str
    #: A server, or a file's path. Empty for this machine.
    address: str
    database: str = ""
    #: An expression sets it at run time, and this is where it led when the package was saved.
    as_saved: bool = False
    #: Of a database that is known not to be SQL Server.
    make: Make | None = None


def _settings(text: str) -> dict[str, str]:
    return values_of(text, quotes=True)


def address_of(text: str) -> tuple[str, str]:
    settings = _settings(text)
    server, database = (next(filter(None, map(settings.get, keys)), "") for keys in (_SERVER, _DATABASE))
    # Some drivers take user/password@host.
    return server if _DOCUMENT.search(server) else server.rpartition("@")[2], database


def of_manager(manager: Element, variables: Variables) -> Connection:
    name, kind = manager.get("ObjectName", ""), manager.get("CreationName", "").upper()
    inner = manager.find("ObjectData/*")
    saved = "" if inner is None else inner.get("ConnectionString", "")
    worked = {key: variables.text(text) for key, text in property_expressions(manager).items()}
    text = worked.get("connectionstring", saved)
    if kind == "CACHE":
        return Connection(name, "cache", name)
    if kind in _FILES:
        return Connection(name, "file", saved if HOLE in text else text, as_saved=HOLE in text)
    server, database = address_of(text)
    server = worked.get("servername") or worked.get("excelfilepath") or server or HOLE * (HOLE in text)
    database = worked.get("initialcatalog") or database
    if as_saved := HOLE in server + database:
        before = address_of(saved)
        server, database = (
            before[0] if HOLE in server else server,
            before[1] if HOLE in database + text else database,
        )
    if kind == "EXCEL" or _DOCUMENT.search(server):
        return Connection(name, "workbook", server, as_saved=as_saved)
    # With no server at all, the manager's name is all that tells it from others.
    address = "" if server and is_local(server) else server or name
    settings = _settings(saved) | _settings(text)
    make = make_of(" ".join((kind, settings.get("provider", ""), settings.get("driver", ""))))
    return Connection(name, "database", address, database, as_saved, make)
