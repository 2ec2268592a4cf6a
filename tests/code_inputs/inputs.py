"""Short ways to write and gather inputs of code."""

from pathlib import Path
from zipfile import ZipFile

from mssql_lineage.readers import code
from mssql_lineage.readers.options import ReadOptions

SHOP = Path(__file__).with_name("shop.sql")
#: How a row of live_queries.COLUMNS ends for an int that may be NULL.
INT = ("", "int", 4, 10, 0, True)
NOT_TEXT = bytes(range(256)) * 3


def write(files):
    """{path: text or bytes}, from the current folder."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def gather(path, **options):
    return code.gather(Path(path), ReadOptions(**options))


def files_of(path, **options):
    return [script.file for script in gather(path, **options)[0]]


def databases_of(path, **options):
    return {script.file: script.database for script in gather(path, **options)[0]}


def classic(items):
    namespace = "http://schemas.microsoft.com/developer/msbuild/2003"
    return f'<Project xmlns="{namespace}"><ItemGroup>{items}</ItemGroup></Project>'


def sdk(items=""):
    return f'<Project><Sdk Name="Microsoft.Build.Sql" /><ItemGroup>{items}</ItemGroup></Project>'


def dacpac(path, members=None):
    """The shop's dacpac, with these members changed."""
    own = {"model.xml": SHOP.with_suffix(".xml").read_bytes(), "DacMetadata.xml": "<D><Name>Shop</Name></D>"}
    with ZipFile(path, "w") as archive:
        for name, content in (own | (members or {})).items():
            if content is not None:
                archive.writestr(name, content)
    return path
