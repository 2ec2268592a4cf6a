"""Readers turn users' files into flows. They know no store, and each is imported only when it is used."""

import re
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
}
_ENDINGS = {".json": "documents", ".jsonl": "documents", ".ndjson": "documents"}
#: How a file starts, once the zero bytes of UTF-16 are gone.
_STARTS = {
    "workbook": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "documents": re.compile(rb'[\xef\xbb\xbf\xff\xfe\s]*(\{\s*["}]|\[\s*(\{|\]\s*\Z))'),
}


def _recognise(path: Path) -> str:
    if path.is_dir():
        raise BadInput(f"{path} is a folder. Name a file in it.")
    with path.open("rb") as file:
        start = file.read(4096).replace(b"\0", b"")
    fitting = (reader for reader, pattern in _STARTS.items() if pattern.match(start))
    return _ENDINGS.get(path.suffix.lower()) or next(fitting, "delimited")


def read(path: Path, options: ReadOptions) -> Reading:
    if not path.exists():
        raise BadInput(f"{path} does not exist.")
    reader = _READERS[one_of(options.format, _READERS, "format")] if options.format else _recognise(path)
    reading: Reading = import_module(f"{__name__}.{reader}").read(path, options)
    return reading
