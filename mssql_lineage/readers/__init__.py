"""Readers turn users' files into flows. They know no store."""

from pathlib import Path

from mssql_lineage.errors import BadInput
from mssql_lineage.model import Reading
from mssql_lineage.readers import delimited
from mssql_lineage.readers.options import ReadOptions


def read(path: Path, options: ReadOptions) -> Reading:
    if not path.exists():
        raise BadInput(f"{path} does not exist.")
    if options.format not in ("", "csv"):
        raise BadInput(f"Unknown format '{options.format}'. Choose from: csv.")
    return delimited.read(path, options)
