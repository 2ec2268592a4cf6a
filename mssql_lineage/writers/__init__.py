"""Writers turn flows and answers into files and text."""

from collections.abc import Sequence
from typing import BinaryIO

from mssql_lineage.base.errors import one_of
from mssql_lineage.model.flows import Flow
from mssql_lineage.writers import native, openlineage, purview, sheets, workbook

_WRITERS = {
    "csv": sheets.write_csv,
    "xlsx": workbook.write_xlsx,
    "json": native.write_json,
    "openlineage": openlineage.write_openlineage,
    "purview": purview.write_purview,
}
FORMATS = tuple(_WRITERS)


def write(flows: Sequence[Flow], format: str, out: BinaryIO) -> None:
    _WRITERS[one_of(format, FORMATS, "format")](flows, out)
