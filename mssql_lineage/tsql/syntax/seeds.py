"""Drops constant rows before a script is read. They hold no lineage, and can be most of a repository."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mssql_lineage.base.limits import MAX_FEED_SEED_ROWS, MAX_LIKE_STATEMENTS, MAX_SEED_ROWS

_STRING = r"N?'[^']*+(?:''[^']*+)*+'"
_PLAIN = rf"(?:{_STRING}|[-+]?[\d.][\da-fx.+-]*+|NULL|DEFAULT|GET(?:UTC)?DATE\(\))"
_CONSTANT = rf"(?:{_PLAIN}|CAST\(\s*+{_PLAIN}\s++AS\s++\w++(?:\s*+\([\w, ]*+\))?\))"
_ROW = rf"\(\s*+{_CONSTANT}(?:\s*+,\s*+{_CONSTANT})*+\s*+\)"
_NAME = r"(?:\[[^\]#@\n]++\]|\w++|\.)++"
_COLUMNS = r"\((?:[\w\s,]++|\[[^\]\n]++\])++\)"
_GAP = r"(?:\s++|--[^\n]*+|/\*.*?\*/)*+"
_ROWS = rf"VALUES\s*+{_ROW}(?P<more>(?:\s*+,\s*+{_ROW})*+)(?!{_GAP},)"
_INSERT = rf"(?P<head>INSERT\s++(?:INTO\s++)?+{_NAME}\s*+(?:{_COLUMNS})?\s*+){_ROWS}"
_MANY_ROWS = rf"VALUES\s*+(?:{_ROW}\s*+,\s*+){{{MAX_SEED_ROWS}}}{_ROW}(?P<surplus>(?:\s*+,\s*+{_ROW})++)"
_MODULE = r"(?P<module>PROC(?:EDURE)?|TRIGGER|USE)\b"
_QUOTED = r"""'[^']*+'|--[^\n]*+|/\*.*?(?:\*/|\Z)|\[[^\]\n]{0,800}+\]|"[^"\n]*+\""""
_OTHER = rf"""[^\w'"\[/-]++|(?!INSERT|VALUES|PROC|TRIGGER|USE)\w++|{_QUOTED}|\W"""
_SEED = re.compile(rf"(?:{_OTHER})*+(?:{_INSERT}|{_MANY_ROWS}|{_MODULE}|\w++|\Z)", re.I | re.S)
_NEXT_ROW = re.compile(rf"\s*+,\s*+{_ROW}", re.I)
_NOTHING = re.compile(r"(?:[\s;]++|--[^\n]*+)*+")


class _Insert(NamedTuple):
    """Where an INSERT of constants starts, where its first row ends, and where it ends."""

    start: int
    more: int
    end: int
    #: Its module's number, which a USE also moves on, and its text up to VALUES.
    kind: tuple[int, str] | None


class Seeds(NamedTuple):
    """The constant rows of a script. Of its text, this holds only names."""

    inserts: list[_Insert]
    #: How many each kind has, as far as the limit.
    rows: dict[tuple[int, str], int]


def seeds_in(text: str) -> Seeds:
    capitals, seeds, module = text.upper(), Seeds([], {}), 0
    uses_identity = "SCOPE_IDENTITY" in capitals or "@@IDENTITY" in capitals
    kinds: dict[tuple[int, str], tuple[int, str]] = {}
    for found in _SEED.finditer(text) if "VALUES" in capitals else ():
        if found.lastgroup == "module":
            module += 1
        elif found.lastgroup == "surplus":
            seeds.inserts.append(_Insert(found.start("surplus"), found.start("surplus"), found.end(), None))
        elif found.lastgroup and not uses_identity:
            kind = kinds.setdefault(key := (module, found["head"]), key)
            seeds.inserts.append(_Insert(found.start("head"), found.start("more"), found.end(), kind))
            if seeds.rows.setdefault(kind, 0) <= MAX_SEED_ROWS:
                seeds.rows[kind] += 1 + len(_NEXT_ROW.findall(found["more"]))
    return seeds


def _cuts(seeds: Seeds, in_feed: Counter[str]) -> Iterator[tuple[int, int, bool]]:
    """Each stretch to drop, and whether it is a whole statement."""
    rows = dict(seeds.rows)
    for kind in rows:
        in_feed[kind[1]] += rows[kind]
        if in_feed[kind[1]] > MAX_FEED_SEED_ROWS:
            rows[kind] = MAX_SEED_ROWS + 1
    seen = Counter[object]()
    for insert in seeds.inserts:
        if insert.kind is None or rows[insert.kind] > MAX_SEED_ROWS:
            seen[insert.kind] += 1
            whole = insert.kind is not None and seen[insert.kind] > MAX_LIKE_STATEMENTS
            yield insert.start if whole else insert.more, insert.end, whole


def without_seeds(text: str, in_feed: Counter[str], seeds: Seeds) -> str:
    """Every line keeps its number. A small table keeps its rows, and a large one its first few INSERTs.

    `in_feed` counts the rows of each INSERT over all of a feed's scripts. `seeds` are this script's.
    """
    pieces, at, after_whole = [], 0, False
    for start, end, whole in _cuts(seeds, in_feed):
        if whole and after_whole and _NOTHING.fullmatch(text, at, start):
            start = at
        else:
            # Something must stay, as it may be the body of an IF.
            pieces += [text[at:start], "PRINT 0" if whole else ""]
        pieces.append("\n" * text.count("\n", start, end))
        at, after_whole = end, whole
    return "".join([*pieces, text[at:]])
