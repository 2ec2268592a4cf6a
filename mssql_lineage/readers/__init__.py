"""Readers turn users' files into flows. They know no store, and each is imported only when it is used."""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from mssql_lineage.errors import BadInput, one_of
from mssql_lineage.model import Reading
from mssql_lineage.readers.options import ReadOptions

#: The module that reads each format.
_READERS = {
    **dict.fromkeys(("csv", "tsv"), "delimited"),
    **dict.fromkeys(("xlsx", "xls", "ods"), "workbook"),
    **dict.fromkeys(("json", "purview", "openlineage"), "documents"),
    **dict.fromkeys(("tsql", "migrations", "dacpac", "ssis"), "code"),
    "xevents": "events",
}
SERVER_READERS = {"code": "live_code", "events": "events", "query-store": "query_store"}
_ENDINGS = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "documents"),
    **dict.fromkeys((".sql", ".sqlproj", ".dacpac", ".dtsx", ".dtproj", ".ispac"), "code"),
    **dict.fromkeys((".xml", ".xel"), "events"),
}
#: How a file starts, once the zero bytes of UTF-16 are gone.
_STARTS = {
    "workbook": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "documents": re.compile(rb'[\xef\xbb\xbf\xff\xfe\s]*(\{\s*["}]|\[\s*(\{|\]\s*\Z))'),
}


def _recognise(path: Path) -> str:
    if path.is_dir():
        return "code"
    with path.open("rb") as file:
        start = file.read(4096).replace(b"\0", b"")
    fitting = (reader for reader, pattern in _STARTS.items() if pattern.match(start))
    return _ENDINGS.get(path.suffix.lower()) or next(fitting, "delimited")


def _reader(path: Path, format: str) -> str:
    if not path.exists():
        # A URL may hold a password.
        if re.match(r"\w\w+:/", path.as_posix()):
            raise BadInput("A URL is not a file. A live database is a feed of lineage.toml, with `server`.")
        raise BadInput(f"{path} does not exist.")
    return _READERS[one_of(format.lower(), _READERS, "format")] if format else _recognise(path)


def is_code(path: Path, format: str) -> bool:
    """Whether this gives T-SQL definitions. It need not exist: with no ending, it is taken for a folder."""
    if format:
        return _READERS.get(format.lower()) == "code"
    try:
        return _reader(path, format) == "code"
    except (BadInput, OSError):
        return not path.suffix or _ENDINGS.get(path.suffix.lower()) == "code"


def needs_code(path: Path, format: str) -> bool:
    """Whether reading this uses T-SQL definitions."""
    return _reader(path, format) in ("code", "events")


def prepare(path: Path, options: ReadOptions) -> Callable[[], Reading]:
    """Gather the input's definitions, if it is code. What is returned does the rest of the reading."""
    reader = _reader(path, options.format)
    module = import_module(f"{__name__}.{reader}")
    finish: Callable[[], Reading] = (
        module.prepare(path, options) if reader == "code" else partial(module.read, path, options)
    )
    return finish


def prepare_server(url: str, what: str, options: ReadOptions) -> Callable[[], Reading]:
    module = import_module(f"{__name__}.{SERVER_READERS[what]}")
    finish: Callable[[], Reading] = (
        module.prepare(url, options) if what == "code" else partial(module.read_server, url, options)
    )
    return finish


def read(path: Path, options: ReadOptions) -> Reading:
    return prepare(path, options)()
