"""The readers of what lies in a folder of code beside T-SQL and SSIS.

A module has `prepare(folder, file, options)`, where `file` is the one that was named, or "" for all of the
folder. It opens its files, so that the folder knows of damage, and gives a function that does the rest once
all feeds have given their definitions; or None if it finds nothing.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.options import ReadOptions

if TYPE_CHECKING:
    from mssql_lineage.readers.code_folder import CodeFolder


class FolderReader(NamedTuple):
    module: str
    #: Its value of --format.
    format: str
    #: Those of the files that it reads, alone or in a folder, with spaces between.
    endings: str
    #: Endings that others have too. They count only in a folder.
    common_endings: str = ""


FOLDER_READERS: tuple[FolderReader, ...] = (
    FolderReader("bi.models.reading", "tabular", ".pbix .pbit .pbip .bim .tmdl"),
    FolderReader("bi.cubes.reading", "cube", ".dwproj .cube .dim .asdatabase"),
    FolderReader("bi.paginated.reading", "rdl", ".rdl .rdlc .rsd .rptproj"),
    FolderReader("bi.reports.reading", "powerbi-report", ".pbix .pbit .pbip .pbir", ".json"),
    FolderReader("pipelines.reading", "pipelines", "", ".json"),
    FolderReader("dbt.reading", "dbt", "", ".json .yml"),
)
FORMATS = tuple(dict.fromkeys(each.format for each in FOLDER_READERS))
ENDINGS = tuple(dict.fromkeys(ending for each in FOLDER_READERS for ending in each.endings.split()))


def holds_pipelines(path: Path) -> bool:
    """Other formats are JSON too, so only its content tells."""
    if path.suffix.lower() != ".json":
        return False
    # Here, so that tasks which read no JSON do not import the reader.
    from mssql_lineage.readers.pipelines import recognition

    return recognition.holds_pipelines(path)


def is_manifest(path: Path) -> bool:
    """Whether it is dbt's."""
    if path.suffix.lower() != ".json":
        return False
    from mssql_lineage.readers.dbt import projects

    return projects.is_manifest(path)


def is_theirs(path: Path, format: str) -> bool:
    """Whether the input is for these readers alone."""
    if format:
        return format in FORMATS
    return path.is_file() and (path.suffix.lower() in ENDINGS or is_manifest(path) or holds_pipelines(path))


def prepare_all(folder: "CodeFolder", file: str, options: ReadOptions) -> list[Callable[[], Reading]]:
    def has_work(reader: FolderReader) -> bool:
        if options.format:
            return options.format == reader.format
        if file and reader.format == "dbt":
            return is_manifest(folder.root / file)
        if file and reader.format == "pipelines":
            return holds_pipelines(folder.root / file)
        if file:
            return file.lower().endswith(tuple(reader.endings.split()))
        return any(map(folder.files, f"{reader.endings} {reader.common_endings}".split()))

    modules = (import_module(f"{__package__}.{each.module}") for each in FOLDER_READERS if has_work(each))
    return [finish for module in modules if (finish := module.prepare(folder, file, options))]
