"""The unread code on the Health page, by feed and cause. The page lists some, and its filter finds all."""

import re
from collections import defaultdict
from typing import NamedTuple

from mssql_lineage.site.estate import Estate
from mssql_lineage.site.health import Health, Unread
from mssql_lineage.site.links import Link
from mssql_lineage.site.output import HEALTH, Output

#: For each feed. Its rarer causes are one group.
_MOST_CAUSES = 12
_MOST_LISTED = 20
_OTHERS = "Other causes"
_STATEMENT = re.compile(r"[A-Z][A-Z ]*: ")
#: What is quoted, and each word with a capital, a digit or a dot inside, is likely to be a name.
_NAME = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|\[[^\]]*\]|(?<!\S)\S*?(?:[A-Z\d_@#]|\.\w)(?:\S*[^\s,.:])?""")
_NAMES = re.compile(r"…(?:(?:[., ]|\bor\b|\band\b)*…)+")


class Listed(NamedTuple):
    unread: Unread
    #: The hashes of the words that it mentions.
    marks: list[int]
    #: Of its process's page, and of its file. Either may be empty.
    href: str
    url: str


class Cause(NamedTuple):
    title: str
    total: int
    listed: list[Listed]


def listed(estate: Estate, health: Health, output: Output) -> list[Listed]:
    def href(link: Link) -> str:
        return output.href(HEALTH, link) if link.page else ""

    return [
        Listed(
            each,
            marks,
            href(output.live(estate.link_of_process(each.process))),
            estate.code.url(each.feed, each.file, each.line),
        )
        for each, marks in health.unread
    ]


def _wording(cause: str) -> str:
    """A cause's first clause, without the names in it."""
    start = found.end() if (found := _STATEMENT.match(cause)) else 0
    return cause[:start] + _NAMES.sub("…", _NAME.sub("…", cause[start:].partition("; ")[0]))


def _cause(wording: str, found: list[Listed]) -> Cause:
    is_one = len({each.unread.cause for each in found}) == 1
    return Cause(found[0].unread.cause if is_one else wording, len(found), found[:_MOST_LISTED])


def by_cause(problems: list[Listed]) -> dict[str, list[Cause]]:
    """For each feed, its commonest cause first."""
    feeds: dict[str, dict[str, list[Listed]]] = defaultdict(lambda: defaultdict(list))
    for each in problems:
        feeds[each.unread.feed][_wording(each.unread.cause)].append(each)
    causes = {}
    for feed, groups in feeds.items():
        ordered = sorted(groups.items(), key=lambda group: -len(group[1]))
        if rest := [each for _, found in ordered[_MOST_CAUSES:] for each in found]:
            ordered[_MOST_CAUSES:] = [(_OTHERS, rest)]
        causes[feed] = [_cause(*group) for group in ordered]
    return causes


def as_data(problems: list[Listed]) -> dict[str, object]:
    """For assets/health.js. A row has the numbers of its texts, which repeat."""
    numbers: dict[str, int] = {}
    rows = [
        [
            *(numbers.setdefault(text, len(numbers)) for text in (*each.unread[:4], each.href, each.url)),
            each.marks,
        ]
        for each in problems
    ]
    return {"texts": list(numbers), "rows": rows}
