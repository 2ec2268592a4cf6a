"""Every reader, and how an input finds its own. A reader's module is imported only when it is used.

A module has `read(path, options)` for files, and `read_server(url, options)` for a server. One that gives
T-SQL definitions has `prepare` and `prepare_server` instead: they gather the definitions, and return a
function that does the rest of the reading once every feed has given its own.
"""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

from mssql_lineage.base.errors import BadInput, one_of
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers import folder_readers
from mssql_lineage.readers.options import ReadOptions

Prepared = Callable[[], Reading]


class Reader(NamedTuple):
    module: str
    #: Its values of --format, and its files' endings, each with spaces between.
    formats: str = ""
    endings: str = ""
    #: How a file of any other ending starts, once the zero bytes of UTF-16 are gone.
    start: bytes | None = None
    #: Its value of a server feed's `read`.
    server_read: str = ""
    #: What it does with T-SQL definitions. One that gives them also uses them.
    definitions: Literal["", "uses", "gives"] = ""


_ZIP_OR_OLE = rb"PK\x03\x04|\xd0\xcf\x11\xe0"
_JSON = rb'[\xef\xbb\xbf\xff\xfe\s]*(\{\s*["}]|\[\s*(\{|\]\s*\Z))'
_CODE_ENDINGS = " ".join([".sql .sqlproj .dacpac .dtsx .dtproj .ispac", *folder_readers.ENDINGS])
_CODE_FORMATS = " ".join(["tsql migrations dacpac ssis", *folder_readers.FORMATS])
#: It takes any file that no other does.
_DELIMITED = Reader("mappings.delimited", "csv tsv")
#: It takes folders too.
_CODE = Reader("code", _CODE_FORMATS, _CODE_ENDINGS, definitions="gives")

READERS = (
    _DELIMITED,
    Reader("mappings.workbook", "xlsx xls ods", start=_ZIP_OR_OLE),
    Reader("interchange.documents", "json purview openlineage", ".json .jsonl .ndjson", _JSON),
    _CODE,
    Reader("sql.live_code", server_read="code", definitions="gives"),
    Reader("runtime.events", "xevents", ".xml .xel", server_read="events", definitions="uses"),
    Reader("runtime.query_store", server_read="query-store", definitions="uses"),
)


def _by_format() -> dict[str, Reader]:
    return {format: reader for reader in READERS for format in reader.formats.split()}


def _by_ending(path: Path) -> Reader | None:
    return next((reader for reader in READERS if path.suffix.lower() in reader.endings.split()), None)


def _recognise(path: Path) -> Reader:
    if path.is_dir() or folder_readers.is_manifest(path) or folder_readers.holds_pipelines(path):
        return _CODE
    with path.open("rb") as file:
        start = file.read(4096).replace(b"\0", b"")
    fitting = (reader for reader in READERS if reader.start and re.match(reader.start, start))
    return _by_ending(path) or next(fitting, _DELIMITED)


def for_path(path: Path, format: str) -> Reader:
    if not path.exists():
        # A URL may hold a password.
        if re.match(r"\w\w+:/", path.as_posix()):
            raise BadInput("A URL is not a file. A live database is a feed of lineage.toml, with `server`.")
        raise BadInput(f"{path} does not exist.")
    formats = _by_format()
    return formats[one_of(format.lower(), formats, "format")] if format else _recognise(path)


def for_server(read: str) -> Reader:
    return next(reader for reader in READERS if reader.server_read == (read or "code"))


def gives_definitions(path: Path, format: str) -> bool:
    """The path need not exist: with no ending, it is taken for a folder."""
    try:
        reader = _by_format().get(format.lower()) if format else for_path(path, format)
    except (BadInput, OSError):
        reader = _by_ending(path) if path.suffix else _CODE
    return reader is not None and reader.definitions == "gives"


def prepare(path: Path, options: ReadOptions) -> Prepared:
    reader = for_path(path, options.format)
    module = import_module(f"{__package__}.{reader.module}")
    return (
        module.prepare(path, options)
        if reader.definitions == "gives"
        else partial(module.read, path, options)
    )


def prepare_server(url: str, read: str, options: ReadOptions) -> Prepared:
    reader = for_server(read)
    module = import_module(f"{__package__}.{reader.module}")
    if reader.definitions == "gives":
        prepared: Prepared = module.prepare_server(url, options)
        return prepared
    return partial(module.read_server, url, options)


def read(path: Path, options: ReadOptions) -> Reading:
    return prepare(path, options)()
