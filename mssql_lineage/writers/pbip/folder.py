"""The project's folder. A record of what was written tells our own files from the user's."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import replacing

RECORD = ".lineage-export.json"
DATA = "data"
#: Power BI Desktop's cache and settings, and what file managers leave. None of them is an edit.
_IGNORED = {".pbi", ".DS_Store", "Thumbs.db", "desktop.ini"}
#: Each file's digest. A run that was stopped leaves two: the old and the new.
_Digests = dict[str, list[str]]


def _digest(content: bytes) -> str:
    """Git may change the ends of lines."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _part(path: str) -> str:
    return path.partition("/")[0]


class ProjectFolder:
    """Each of its parts, such as the report, is replaced whole or left whole."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: _Digests = {}
        #: The last run did not end, so a file that is missing was not deleted by the user.
        self._stopped = False
        if (folder / RECORD).exists():
            self._read()
        elif folder.is_file():
            raise BadInput(f"{folder} is a file. A Power BI project needs a folder.")
        elif folder.exists() and any(each.name not in _IGNORED for each in folder.iterdir()):
            raise BadInput(f"{folder} has files that `export` did not write. Name a new or empty folder.")

    def _read(self) -> None:
        try:
            record = json.loads((self._folder / RECORD).read_bytes())
            self._known = {path: list(digests) for path, digests in record["files"].items()}
            self._stopped = record["writing"]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise BadInput(f"{self._folder / RECORD} is damaged. Export to a new folder.") from None

    def _save(self, files: _Digests, writing: bool) -> None:
        with replacing(self._folder / RECORD) as draft:
            draft.write_bytes(
                json.dumps({"files": files, "writing": writing}, indent=1, sort_keys=True).encode()
            )

    def _present(self, part: str) -> set[str]:
        found = (self._folder / part, *(self._folder / part).rglob("*"))
        paths = (each.relative_to(self._folder) for each in found if each.is_file())
        return {path.as_posix() for path in paths if _IGNORED.isdisjoint(path.parts)}

    def _is_ours(self, path: str) -> bool:
        return _digest((self._folder / path).read_bytes()) in self._known.get(path, ())

    def _is_edited(self, part: str) -> bool:
        """A file was added, changed or deleted. A part that was deleted whole is written again."""
        present = self._present(part)
        deleted = any(_part(path) == part and path not in present for path in self._known)
        return bool(present) and ((deleted and not self._stopped) or not all(map(self._is_ours, present)))

    def write(self, files: Mapping[str, bytes]) -> list[str]:
        """Gives the parts that the user has edited, and that were left as they are."""
        parts = sorted(set(map(_part, files)) - {DATA})
        kept = [part for part in parts if self._is_edited(part)]
        new = {path: content for path, content in files.items() if _part(path) not in kept}
        for path in new:
            if _part(path) == DATA and (self._folder / path).exists() and not self._is_ours(path):
                raise BadInput(f"{self._folder / path} was edited. Move it away, or export to a new folder.")
        gone = {path for part in parts if part not in kept for path in self._present(part)} - new.keys()
        digests = {path: [_digest(content)] for path, content in new.items()}
        self._save(self._known | {path: self._known.get(path, []) + digests[path] for path in new}, True)
        for path, content in new.items():
            with replacing(self._folder / path) as draft:
                draft.write_bytes(content)
        for path in gone:
            (self._folder / path).unlink()
        self._save({path: each for path, each in self._known.items() if path not in gone} | digests, False)
        return kept
