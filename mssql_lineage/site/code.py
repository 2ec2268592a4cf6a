"""Places in code, with their addresses where a feed has a `code_url`."""

import posixpath
import re
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from mssql_lineage.config.code_url import CodeUrl
from mssql_lineage.config.settings import Config
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.names import fold
from mssql_lineage.stores.base import Record, Selection, Store
from mssql_lineage.stores.encoding import read_row

#: A repository shows such a file whole, and no part or line of it.
_ARCHIVE = re.compile(r"(?i).*?\.(?:ispac|dacpac|bacpac|pbix|pbit|zip|xlsx|xlsm)(?=\Z|[/,:! ])")


class Place(NamedTuple):
    #: The file's name and the line, as `Load.sql:12`. Empty if there is no file.
    text: str = ""
    url: str = ""


def _label(file: str, line: int) -> str:
    *folders, name = file.replace("\\", "/").split("/")
    # Every visual and page of a report has a file of this name.
    if name in ("visual.json", "page.json"):
        name = "/".join([*folders[-1:], name])
    return f"{name}:{line}" if name and line else name


def _folders_in_repository(path: Path) -> list[tuple[Path, str]]:
    """A feed's folder and those above it in its git working tree, each with its path from the top."""
    path = path.resolve()
    folders = [each for each in (path, *path.parents) if each.is_dir()]
    top = next((each for each in folders if (each / ".git").exists()), None)
    return [(each, each.relative_to(top).as_posix()) for each in folders if top and each.is_relative_to(top)]


class CodeLinks:
    def __init__(self, config: Config | None = None, store: Store | None = None) -> None:
        feeds = {fold(name): each for name, each in (config or Config()).feeds.items() if each.code_url}
        self._urls = {name: CodeUrl(each.code_url) for name, each in feeds.items()}
        self._folders = {
            name: _folders_in_repository(Path(each.path))
            for name, each in feeds.items()
            if each.path and self._urls[name].is_repository
        }
        self._paths: dict[tuple[str, str], str] = {}
        #: All that decides the addresses.
        self.settings = [
            (name, each.code_url, [path for _, path in self._folders.get(name, ())])
            for name, each in feeds.items()
        ]
        self._mappings: dict[str, str] = {}
        self._feeds: dict[CatalogObject | Usage, str] = {}
        for feed in store.feeds() if store else ():
            self._mappings[feed.name] = PureWindowsPath(feed.origin).name
            if store and fold(feed.name) in feeds:
                own = Selection(feed=feed.name)
                self._feeds.update(dict.fromkeys(map(_key, store.objects(own)), feed.name))
                self._feeds.update(dict.fromkeys(store.usages(own), feed.name))

    def _path(self, feed: str, file: str) -> str:
        """From the folder that `code_url` names. A dbt project's files are above its manifest's folder."""
        if (feed, file) not in self._paths:
            folders = self._folders.get(feed, [])
            starts = [path for folder, path in folders if posixpath.exists(folder / file)]
            start, *_ = *starts, *(path for _, path in folders), ""
            self._paths[feed, file] = posixpath.normpath(posixpath.join(start, file))
        return self._paths[feed, file]

    def url(self, feed: str, file: str, line: int = 0) -> str:
        """Empty if the feed has no `code_url`."""
        base = self._urls.get(fold(feed))
        if not (base and file) or PureWindowsPath(file).anchor:
            return ""
        if archive := _ARCHIVE.match(file):
            file, line = archive[0], 0
        return base.of(self._path(fold(feed), file.replace("\\", "/")), line)

    def at(self, feed: str, file: str, line: int = 0) -> Place:
        return Place(_label(file, line), self.url(feed, file, line))

    def feed_of(self, stated: CatalogObject | Usage) -> str:
        """Known only for a feed that has a `code_url`."""
        if not self._feeds:
            return ""
        return self._feeds.get(stated if isinstance(stated, Usage) else _key(stated), "")

    def of(self, stated: CatalogObject | Usage) -> Place:
        return self.at(self.feed_of(stated), stated.file, stated.line)

    def of_record(self, record: Record) -> Place:
        """A flow's code, or its row in a mapping. A row may not be the line of that number."""
        if not record.row:
            return self.at(record.feed, record.flow.evidence.file, record.flow.evidence.line)
        file, (sheet, row) = self._mappings.get(record.feed, ""), read_row(record.row)
        # The origin of a query's feed names a connection.
        if not re.search(r"(?i)\.(csv|tsv|txt|xlsx|xlsm)\Z", file):
            return Place()
        return Place(", ".join(filter(None, (file, sheet, f"row {row}"))), self.url(record.feed, file))


def _key(each: CatalogObject) -> CatalogObject:
    """Without what other feeds may add to it."""
    return CatalogObject(each.name, "", file=each.file, line=each.line)
