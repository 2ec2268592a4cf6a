"""Takes out of messages what says where a feed comes from: its folders, its server and its login."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from mssql_lineage.base.errors import BadInput
from mssql_lineage.config.settings import Config, FeedSettings
from mssql_lineage.model.names import fold
from mssql_lineage.server import url
from mssql_lineage.server.connection_string import values_of
from mssql_lineage.stores.base import Feed
from mssql_lineage.tsql.syntax.passwords import masked_message

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_CREDENTIALS = re.compile(r"(?<=://)\S*@")
_SERVER = re.compile(r"mssql://\S*[^\s.,:;)]|odbc:Server=[^;\n]*;Database=\S*[^\s.,:;)]")
#: As stores of earlier releases have it.
_CAPTURE_HOST = re.compile(r"(?<=\bthe capture) on [^\s,]+")
_LOGIN = re.compile(r"(?i)\b((?:user|login|principal|server|host) )(['\"])[^'\"\n]*\2")
#: Up to the last part of a path from a root, a drive, a share, the home folder or a folder above.
_FOLDERS = re.compile(
    r"""(?<![^\s'"(])(?:[A-Za-z]:|~|\.\.|\\)?[/\\](?:(?:[^\s/\\:'"]+ ){0,3}[^\s/\\:'"]+[/\\])+"""
)
_NAMING_KEYS = (
    "server",
    "data source",
    "address",
    "addr",
    "host",
    "hostname",
    "dsn",
    "dbq",
    "uid",
    "user id",
    "user",
)


def _last_part(path: str) -> str:
    """Windows' rules take both kinds of slash."""
    return PureWindowsPath(path).name or "the folder"


def _any_of(texts: Iterable[str]) -> str:
    """A pattern that prefers the longest, and fits nothing if there is none."""
    return "|".join(map(re.escape, sorted(set(texts) - {""}, key=len, reverse=True))) or "(?!)"


def _paths(feed: FeedSettings) -> list[str]:
    typed = [path for path in (feed.path, feed.query_file, feed.sqlite) if path]
    expanded = [str(Path(path).expanduser()) for path in typed]
    forms = (os.path.normpath, os.path.abspath, os.path.realpath)
    return [path.rstrip("/\\") for path in (*typed, *(form(each) for each in expanded for form in forms))]


def _servers_and_logins(source: str) -> list[str]:
    """Of a URL or connection string. A driver may name the host without its port or instance."""
    source = _VARIABLE.sub(lambda found: os.environ.get(found[1], ""), source)
    values = values_of(source.removeprefix("odbc:"), quotes=True)
    names = [values.get(key, "") for key in _NAMING_KEYS]
    if source.startswith("mssql://"):
        with suppress(BadInput):
            address = url.parse(source)
            names += [address.host, address.instance, address.user]
    return [*names, *(part for name in names for part in re.split(r"[,\\]", name.removeprefix("tcp:")))]


class Sources:
    def __init__(self, feeds: Iterable[Feed], config: Config) -> None:
        paths = [path for feed in config.feeds.values() for path in _paths(feed)]
        self._words: dict[str, list[str]] = {}
        for name, each in config.feeds.items():
            self._words[fold(name)] = _servers_and_logins(each.server or each.connection)
        for feed in feeds:
            if server := _SERVER.search(feed.origin):
                self._words.setdefault(fold(feed.name), []).extend(_servers_and_logins(server[0]))
            else:
                # In a server's store, a path follows the name of its machine.
                paths.append(re.sub(r"^[\w.-]{2,}:", "", feed.origin))
        paths = [path for path in paths if re.search(r"[/\\]", path)]
        rooted = (path for path in paths if PureWindowsPath(path).root)
        self._path = re.compile(rf"(?<![\w/\\.])(?:{_any_of(paths)})(?!\w)")
        self._rooted_path = re.compile(rf"(?<![\w/\\.])(?:{_any_of(rooted)})(?!\w)")
        texts = " ".join(f"{feed.connection} {feed.server}" for feed in config.feeds.values())
        self._secret = re.compile(_any_of(os.environ.get(name, "") for name in _VARIABLE.findall(texts)))

    def public(self, text: str) -> str:
        """A problem or a file's name. Any other path or server in it is the code's own, and stays."""
        text = self._rooted_path.sub(lambda found: _last_part(found[0]), text)
        # Some readers name a feed's one file by its whole path.
        if (path := self._path.match(text)) and text[path.end() :][:1] in ("", ","):
            text = _last_part(path[0]) + text[path.end() :]
        elif folders := _FOLDERS.match(text):
            text = text[folders.end() :]
        text = _CAPTURE_HOST.sub("", text)
        return masked_message(_CREDENTIALS.sub("***@", _SERVER.sub("the server", text)))

    def failure(self, feed: Feed) -> str:
        """It may be older than the settings, so whatever looks like a source goes too."""
        text = self._secret.sub("***", feed.failure)
        text = _FOLDERS.sub("", self.public(self._path.sub(lambda found: _last_part(found[0]), text)))
        words = _any_of(word for word in self._words.get(fold(feed.name), ()) if re.search(r"\w", word))
        return re.sub(rf"(?i)(?<!\w)(?:{words})(?!\w)", "***", _LOGIN.sub(r"\1\2***\2", text))
