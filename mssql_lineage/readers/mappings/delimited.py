"""Reads a mapping from CSV or TSV."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import assumed_encoding, decoded, read_bytes
from mssql_lineage.base.limits import MAX_FILE_BYTES
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.mappings import headers
from mssql_lineage.readers.mappings.mapping import Row, no_header, read_rows, refuse_bad_rows
from mssql_lineage.readers.options import ReadOptions

_HEAD_CHARACTERS = 100_000


def _separator(text: str, options: ReadOptions) -> str:
    """The separator under which the top of the file shows most of our headers."""

    def headers_found(separator: str) -> int:
        rows = csv.reader(io.StringIO(text[:_HEAD_CHARACTERS], newline=""), delimiter=separator)
        found = (headers.recognise(row, options.headers) for row in islice(rows, headers.HEADER_ROWS))
        return max((len(set(row) - {""}) for row in found), default=0)

    return max(",;\t|", key=headers_found)


def _rows(text: str, separator: str, file: str) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(
            f"{file}, line {line}: a quote is not closed, or text follows a closing quote ({error})."
        ) from error


def read(path: Path, options: ReadOptions) -> Reading:
    # A transformation may be a whole query.
    csv.field_size_limit(MAX_FILE_BYTES)
    text, assumed = decoded(read_bytes(path), str(path), options.encoding)
    reading = read_rows(_rows(text, _separator(text, options), str(path)), str(path), "line", options)
    if reading is None:
        raise no_header(str(path))
    refuse_bad_rows(reading.problems)
    reading.remarks += assumed_encoding([str(path)] if assumed else [])
    return reading
