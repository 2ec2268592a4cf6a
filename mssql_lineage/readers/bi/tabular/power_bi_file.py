"""Opens the model of a .pbix or .pbit."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from mssql_lineage.base.archives import open_zip
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import decode
from mssql_lineage.base.limits import MAX_FILE_BYTES, MAX_MODEL_BYTES
from mssql_lineage.readers.bi.tabular import backup, metadata
from mssql_lineage.readers.bi.tabular.elements import Element, model_in, of_json

_SECTION = "Formulas/Section1.m"
#: How a file starts that is no zip, and why.
_NOT_ZIPS = {
    (
        b".pfile",
        b"\xd0\xcf\x11\xe0",
    ): "is encrypted, as by a sensitivity label. Save a copy without the label",
    (b"version https://git-lfs",): "is a Git LFS pointer, and not the file. Run `git lfs pull`",
}


def _member(archive: ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > MAX_MODEL_BYTES:
        raise BadInput(f"its {name} is over the limit of {MAX_MODEL_BYTES // 10**6:,} MB.")
    return archive.read(name)


def _section(archive: ZipFile) -> str:
    """Older files keep their queries in `DataMashup`: a version, a length, and then a zip."""
    if "DataMashup" not in archive.namelist():
        return ""
    data = _member(archive, "DataMashup")
    with ZipFile(BytesIO(data[8 : 8 + int.from_bytes(data[4:8], "little")])) as package:
        if _SECTION not in package.namelist() or package.getinfo(_SECTION).flag_bits & 1:
            raise BadInput("its queries, in DataMashup, are damaged or encrypted.")
        return decode(_member(package, _SECTION), "its Section1.m")


def _embedded(archive: ZipFile, file: str) -> Element:
    with archive.open("DataModel") as stream:
        # The zip's checksum is checked only at the end, and XPress9 can unpack damaged data without an error.
        while stream.read(2**20):
            pass
        stream.seek(0)
        for database in backup.databases(stream):
            if model := metadata.model_of(database, file):
                return model
    raise BadInput("its model is too old to read. Open it in Power BI Desktop, and save it again.")


def opened(path: Path, file: str) -> tuple[Element, str] | None:
    """Its model, and its section of M if it has one. None for a thin report, whose model is elsewhere."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BadInput(f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB. {backup.ADVICE}")
    with path.open("rb") as stream:
        start = stream.read(32)
    if why := next((why for starts, why in _NOT_ZIPS.items() if start.startswith(starts)), ""):
        raise BadInput(f"it {why}.")
    with open_zip(path) as archive:
        names = archive.namelist()
        if "DataModelSchema" in names:
            data = _member(archive, "DataModelSchema")
            text = data.decode("utf-16le", "replace") if data[1:2] == b"\0" else decode(data, "its model")
            return model_in(of_json(text, file, has_lines=False)), _section(archive)
        if "DataModel" in names:
            return _embedded(archive, file), _section(archive)
        if not any(name.startswith("Report/") for name in names):
            raise BadInput("it is a zip file, but holds no Power BI model or report.")
    return None
