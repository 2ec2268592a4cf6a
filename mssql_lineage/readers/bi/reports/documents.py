"""The JSON documents of one report, in a folder or in a zip file."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from zipfile import ZipFile

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import decode
from mssql_lineage.base.limits import MAX_LAYOUT_BYTES
from mssql_lineage.readers.code_folder import CodeFolder
from mssql_lineage.readers.damage import not_a_script
from mssql_lineage.readers.interchange.nodes import Node, parse


def document(text: str, file: str, label: str = "it") -> Node:
    if (why := not_a_script(text)) and not why.startswith("holds JSON"):
        raise BadInput(f"{label} {why.replace('T-SQL', 'JSON')}.")
    records = parse(text, label)
    if len(records) != 1 or type(records[0].value) is not dict:
        raise BadInput(f"{label} is not one JSON object.")
    return Node(records[0].value, file, "$" if label == "it" else f"{label}, $")


def member(archive: ZipFile, name: str, file: str) -> Node:
    if archive.getinfo(name).file_size > MAX_LAYOUT_BYTES:
        raise BadInput(f"its {name} is over the limit of {MAX_LAYOUT_BYTES // 10**6} MB. Split the report.")
    data = archive.read(name)
    # Power BI writes UTF-16 with no byte-order mark.
    mark = b"\xff\xfe" if data[1:2] == b"\0" else b""
    return document(decode(mark + data, f"its {name}"), file, f"its {name}")


@contextmanager
def errors_as_problems(folder: CodeFolder, file: str, holding: str | None = None) -> Iterator[None]:
    with folder.errors_as_problems(file, holding):
        try:
            yield
        except BadInput as error:
            # A node words its fault for an input that is refused whole.
            raise BadInput(
                str(error).removeprefix(f"{file}, ").removeprefix("it, ").removesuffix(" Nothing was loaded.")
            ) from None


@dataclass
class Documents:
    folder: CodeFolder
    #: The report's folder, or its zip file.
    home: str
    #: Each file or member, by its path within the report in lower case.
    paths: dict[str, str]
    archive: ZipFile | None = None

    def json(self, path: str) -> Node:
        if path not in self.paths:
            raise BadInput(f"the report's {path} is missing.")
        if self.archive:
            return member(self.archive, self.paths[path], self.home)
        return document(self.folder.read(self.paths[path]), self.paths[path])

    @contextmanager
    def errors_as_problems(self, path: str, *, with_folder: bool = False) -> Iterator[None]:
        """The file keeps its earlier flows: with its folder, or with all of a zip file."""
        file = holding = self.home
        if not self.archive:
            file = self.paths.get(path) or posixpath.join(self.home, path)
            holding = posixpath.dirname(file) if with_folder else file
        with errors_as_problems(self.folder, file, holding):
            yield
