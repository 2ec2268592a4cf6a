"""Reads lineage.toml: the store, the feeds, named pictures, groups, tags and aliases."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_origin
from urllib.parse import quote

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import codec_of, read_text
from mssql_lineage.config.aliases import Aliases
from mssql_lineage.config.code_url import CodeUrl
from mssql_lineage.model.names import fold
from mssql_lineage.server.connection_string import braced
from mssql_lineage.server.url import is_server

CONFIG_FILE = Path("lineage.toml")
DEFAULT_STORE = "lineage.db"
SERVER_READS = ("code", "events", "query-store")
PNG_CHOICES = ("all", "levels")

_T = TypeVar("_T")
_ALIASES = ("aliases", "database_aliases")
_WRITTEN_PASSWORD = re.compile(r"(?i)\b(pwd|password)\s*=(?!\s*(\{?\$\{|;|\Z))")
_TYPES = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    dict: "a table",
    list: 'a list, as ["one", "two"]',
}


@dataclass(frozen=True)
class FeedSettings:
    path: str = ""
    query: str = ""
    query_file: str = ""
    connection: str = ""
    sqlite: str = ""
    server: str = ""
    read: str = ""
    format: str = ""
    process: str = ""
    system: str = ""
    database: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    expire_days: int = 400
    encoding: str = ""
    #: The share of its flows that one load may lose.
    max_loss: float = 1
    #: Where a browser shows the feed's folder. The site links each file and line to it.
    code_url: str = ""

    def __post_init__(self) -> None:
        if self.code_url:
            CodeUrl(self.code_url)
        if self.encoding:
            codec_of(self.encoding)
        if sum(map(bool, (self.path, self.query, self.query_file, self.server))) != 1:
            raise BadInput("give one of path, query, query_file and server.")
        if self.read and not self.server:
            raise BadInput("read says what to read from a server, so it needs server.")
        if self.read and self.read not in SERVER_READS:
            raise unknown("read", self.read, SERVER_READS)
        if sum(map(bool, (self.connection, self.sqlite))) != bool(self.query or self.query_file):
            raise BadInput("a query, and only a query, needs either connection or sqlite.")
        if any(map(_WRITTEN_PASSWORD.search, (self.connection, self.server))):
            raise BadInput("keep the password in the environment, and write PWD=${ITS_VARIABLE}.")
        if self.server and not (is_server(self.server) or re.fullmatch(r"\$\{\w+\}", self.server)):
            raise BadInput("write server as mssql://user@host:port/database.")
        password = self.server.partition("://")[2].rpartition("@")[0].partition(":")[2]
        if not re.fullmatch(r"(\$\{\w+\})?", password):
            raise BadInput("keep the password in the environment, and write user:${ITS_VARIABLE}@host.")


@dataclass(frozen=True)
class PictureSettings:
    #: Empty for all four.
    level: str = ""
    focus: str = ""
    direction: str = "both"
    depth: int = 0
    process: str = ""
    indirect: bool = False
    format: str = "png"
    max_side: int = 4000
    exclude: list[str] = field(default_factory=list)
    all_lines: bool = False
    fit: str = ""
    tag: str = ""
    match: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Config:
    store: str = DEFAULT_STORE
    #: A feed not loaded for this many days is stale.
    max_age_days: int = 7
    #: For each feed that has none of its own.
    max_loss: float = 1
    aliases: Aliases = field(default_factory=lambda: Aliases({}))
    feeds: dict[str, FeedSettings] = field(default_factory=dict)
    pictures: dict[str, PictureSettings] = field(default_factory=dict)
    #: The patterns of each group of tables.
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: The patterns of the names that have each tag.
    tags: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: Patterns for what applications and people use from outside the loaded code.
    entry_points: list[str] = field(default_factory=list)
    #: Which of the site's pictures get a PNG file.
    png: str = "all"

    def __post_init__(self) -> None:
        if self.png not in PNG_CHOICES:
            raise unknown("png", self.png, PNG_CHOICES)

    def group_named(self, typed: str) -> str:
        """As the file spells it; empty if there is none."""
        return next((name for name in self.groups if fold(name) == fold(typed)), "")


def unknown(what: str, given: str, allowed: Collection[str]) -> BadInput:
    near = get_close_matches(given.lower(), allowed, 1)
    choices = f"Choose from: {', '.join(allowed)}." if allowed else "There are none."
    return BadInput(f"Unknown {what} '{given}'. " + (f"Did you mean '{near[0]}'?" if near else choices))


def _share(key: str, value: Any) -> float:
    """A bare 20 is 20% too. A bare 1 could be either, and is refused."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(%?)", str(value))
    if not found or float(found[1]) > 100 or str(value) == "1":
        raise BadInput(f'{key} must be a share from "0%" to "100%", as "20%" or 0.2.')
    number = float(found[1])
    return number / 100 if found[2] or number > 1 else number


def _check(values: Any, types: Mapping[str, Any]) -> None:
    if not isinstance(values, dict):
        raise BadInput("it must be a table of keys.")
    for key, value in values.items():
        if key not in types:
            raise unknown("key", key, types)
        wanted = get_origin(types[key]) or types[key]
        if wanted is float:
            values[key] = _share(key, value)
        elif type(value) is not wanted:
            raise BadInput(f"{key} must be {_TYPES[wanted]}.")
        if wanted is int and not 0 < value < 10**6:
            raise BadInput(f"{key} must be from 1 to 999,999.")
        if wanted is list and not all(isinstance(each, str) for each in value):
            raise BadInput(f"{key} must be {_TYPES[list]}.")
        if types[key] == dict[str, str]:
            _check(value, dict.fromkeys(value, str))
        # In double quotes, the \t of C:\temp is a tab.
        if key in ("path", "query_file", "sqlite", "store") and re.search("[\0-\x1f]", value):
            raise BadInput(f"{key} has a backslash in double quotes. Write it in 'single quotes'.")


def _section(kind: type[_T], values: Any, title: str) -> _T:
    try:
        _check(values, {each.name: each.type for each in fields(kind)})  # type: ignore[arg-type]
        return kind(**values)
    except BadInput as error:
        raise BadInput(f"[{title}]: {error}") from None


def _sections(kind: type[_T], named: dict[str, Any], title: str) -> dict[str, _T]:
    if len({fold(name) for name in named} - {""}) < len(named):
        raise BadInput(f"[{title}]: each needs a name, and two names must differ by more than case.")
    return {name.strip(): _section(kind, values, f"{title}.{name}") for name, values in named.items()}


def _other_names(values: dict[str, Any], title: str) -> dict[str, list[str]]:
    listed = {own: names if isinstance(names, list) else [names] for own, names in values.items()}
    for own, names in listed.items():
        if not all(isinstance(name, str) and name.strip() for name in (own, *names)):
            raise BadInput(f'[{title}]: write {own} = ["its other name", "and another"].')
    return listed


def _named_patterns(values: dict[str, Any], title: str) -> dict[str, tuple[str, ...]]:
    named = {
        name.strip(): tuple(each) if isinstance(each, list) else (each,) for name, each in values.items()
    }
    for name, patterns in named.items():
        if not patterns or not all(
            isinstance(each, str) and each.strip() and each.isprintable() for each in (name, *patterns)
        ):
            raise BadInput(
                f'[{title}]: write {name or "Name"} = ["a pattern, such as stg.*", "and another"].'
            )
    if len(set(map(fold, named))) < len(values):
        raise BadInput(f"[{title}]: two names must differ by more than case.")
    return named


def _config(values: dict[str, Any]) -> Config:
    _check(values, {each.name: each.type for each in fields(Config)} | dict.fromkeys(_ALIASES, dict))
    pictures = _sections(PictureSettings, values.get("pictures", {}), "pictures")
    for name in pictures:
        if not re.fullmatch(r"(?i)(?!(site|con|prn|aux|nul|com\d|lpt\d)\Z)[\w -]{1,80}", name):
            raise BadInput(
                f"[pictures.{name}]: it names a folder. Use letters, digits, - and _, and not 'site'."
            )
    feeds = _sections(FeedSettings, values.get("feeds", {}), "feeds")
    own = {name.strip() for name, each in values.get("feeds", {}).items() if "max_loss" in each}
    for name in feeds.keys() - own:
        feeds[name] = replace(feeds[name], max_loss=values.get("max_loss", 1))
    aliases = Aliases(*(_other_names(values.pop(title, {}), title) for title in _ALIASES))
    values.update(aliases=aliases, feeds=feeds, pictures=pictures)
    values.update({title: _named_patterns(values.get(title, {}), title) for title in ("groups", "tags")})
    return Config(**values)


def read_config() -> Config:
    """The settings in the current folder."""
    text = read_text(CONFIG_FILE) if CONFIG_FILE.exists() else ""
    try:
        return _config(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, BadInput, RecursionError) as error:
        slash = re.search("hex value|Unescaped", str(error))
        hint = ". Write a path with backslashes in 'single quotes'." if slash else ""
        raise BadInput(f"{CONFIG_FILE}: {error}{hint}") from None


def with_secrets(connection: str) -> str:
    """A connection string or URL with each ${NAME} filled in from the environment, quoted as it needs."""

    def fill(found: re.Match[str]) -> str:
        name = found["braced"] or found["whole"] or found["part"]
        if name not in os.environ:
            raise BadInput(f"The environment variable {name} is not set, and {CONFIG_FILE} needs it.")
        value = os.environ[name]
        if re.fullmatch(r"\s*[\w+]+://[^:/]*:", connection[: found.start()]) and "@" in connection:
            return quote(value, safe="")
        plain = found["part"] or (found["whole"] and not re.search(r"[;{}=]|\A\s|\s\Z", value))
        return value if plain else braced(value)

    return re.sub(
        r"\{\$\{(?P<braced>\w+)\}\}|(?<==)\s*\$\{(?P<whole>\w+)\}(?=\s*(;|\Z))|\$\{(?P<part>\w+)\}",
        fill,
        connection,
    )


def store_location(given: str = "") -> str:
    """`--store`, else LINEAGE_STORE, else lineage.toml, else lineage.db in the current folder."""
    return given or os.environ.get("LINEAGE_STORE") or with_secrets(read_config().store)
