"""What could not be seen: feeds that failed or are stale, and code that was not read."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from mssql_lineage.base.console import count
from mssql_lineage.config.settings import Config
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import fits_name
from mssql_lineage.model.reading import Problem
from mssql_lineage.questions.unread import is_any, is_blind
from mssql_lineage.site.sources import Sources
from mssql_lineage.stores.base import NEVER, Feed

UNLISTED = (
    "is not in lineage.toml, so no night loads it. If it was renamed or taken out, end it with remove-feed."
)


class FeedHealth(NamedTuple):
    name: str
    #: "failed", "never loaded", "stale" or "fresh".
    state: str
    flows: int
    loaded: str
    age: str
    failure: str
    problems: int


class Unread(NamedTuple):
    feed: str
    where: str
    process: str
    cause: str
    file: str = ""
    line: int = 0


class Doubt(NamedTuple):
    """Why any table may lack flows. It holds no age, so that pages do not change with the date."""

    feed: str
    state: str
    text: str


def word_hash(word: str) -> int:
    """Stands for a word of unread code, which may come from a literal and so be a secret.

    It is short enough to fit countless words. assets/names.js makes the same number.
    """
    return zlib.crc32(word.encode(errors="replace")) & 0xFFFFFF


def _age(span: timedelta) -> str:
    if span < timedelta(hours=1):
        return "under an hour"
    return count(span.days, "day") if span.days else count(span.seconds // 3600, "hour")


class Health:
    """A feed's origin is left out altogether: it names machines, folders and logins."""

    def __init__(self, feeds: Iterable[Feed], config: Config, now: datetime) -> None:
        feeds = list(feeds)
        self._sources = Sources(feeds, config)
        self.max_age_days = config.max_age_days
        known = {fold(name): Feed(name, "", 0, NEVER, []) for name in config.feeds}
        known |= {fold(feed.name): feed for feed in feeds}
        self.feeds: list[FeedHealth] = []
        self.doubts: list[Doubt] = []
        #: Each piece of unread code, with the marks of its words.
        self.unread: list[tuple[Unread, list[int]]] = []
        self.problems: list[Problem] = []
        self._by_word: dict[str, list[Unread]] = defaultdict(list)
        self._by_pattern: dict[Name, list[Unread]] = defaultdict(list)
        #: By each table whose values it gets through a #table or variable.
        self._by_received: dict[Name, list[Unread]] = defaultdict(list)
        self._by_process: dict[str, list[Unread]] = defaultdict(list)
        #: When each fresh feed was loaded, for the browser to tell when it no longer is.
        self.fresh: dict[str, str] = {}
        #: For each failed or stale feed that no night will load again, what to do about it.
        self.advice: dict[str, str] = {}
        listed = set(map(fold, config.feeds))
        for key in sorted(known):
            self._add_feed(known[key], now)
            name, state = self.feeds[-1][:2]
            # With no feed in lineage.toml, all are loaded by hand. Only those of the file can fail.
            if key not in listed and (state == "failed" or (state == "stale" and listed)):
                self.advice[name] = f"The feed “{name}” {UNLISTED}"
            self._add_problems(known[key])

    def public(self, text: str) -> str:
        return self._sources.public(text)

    def _add_feed(self, feed: Feed, now: datetime) -> None:
        state, text = "fresh", ""
        if feed.failure:
            state, text = "failed", "failed to load"
        elif feed.loaded == NEVER:
            state, text = "never loaded", "was never loaded"
        elif now - feed.loaded > timedelta(self.max_age_days):
            state, text = "stale", f"has not been loaded for over {count(self.max_age_days, 'day')}"
        if text:
            self.doubts.append(Doubt(feed.name, state, f"The feed “{feed.name}” {text}."))
        else:
            self.fresh[feed.name] = feed.loaded.isoformat()
        failure = self._sources.failure(feed)
        times = ("", "") if feed.loaded == NEVER else (minute_of(feed.loaded), _age(now - feed.loaded))
        self.feeds.append(FeedHealth(feed.name, state, feed.flows, *times, failure, len(feed.problems)))

    def _add_problems(self, feed: Feed) -> None:
        if feed.cataloged is None:
            text = f"The feed “{feed.name}” has only flows until it is loaded again."
            self.doubts.append(Doubt(feed.name, "unread", text))
        if any(map(is_blind, feed.problems)):
            text = f"Part of the feed “{feed.name}” could not be read, and may use any table."
            self.doubts.append(Doubt(feed.name, "unread", text))
        for problem in feed.problems:
            where = self.public(", ".join(filter(None, (problem.file, problem.place))))
            line = int(found[1]) if (found := re.match(r"line (\d+)", problem.place)) else 0
            cause, file = self.public(problem.cause), self.public(problem.file)
            unread = Unread(feed.name, where, problem.process, cause, file, line)
            self.unread.append((unread, sorted(set(map(word_hash, problem.mentions)))))
            self._by_process[fold(problem.process)].append(unread)
            for word in set(problem.mentions):
                self._by_word[word].append(unread)
            for pattern in problem.tables:
                self._by_pattern[pattern].append(unread)
            for table in {column.whole_table.key for column in problem.columns}:
                self._by_received[table].append(unread)
            self.problems.append(problem)

    def mentioning(self, table: Name, *, or_any: bool = False) -> list[Unread]:
        """The unread code that may use a table. Code that may use any at all is left out unless asked for."""
        found = [*self._by_word.get(fold(table.table), ()), *self._by_received.get(table.key, ())]
        for pattern, unread in self._by_pattern.items():
            if (or_any or not is_any(pattern)) and fits_name(pattern, table):
                found += unread
        return list(dict.fromkeys(found))

    def within(self, process: str) -> list[Unread]:
        return self._by_process.get(fold(process), [])


def minute_of(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"
