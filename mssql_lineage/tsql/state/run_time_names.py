"""Stands in for what only a server knows of a name: its id, and a suffix such as a batch's number."""

import re
from itertools import pairwise
from zlib import crc32

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state import temporaries, unread
from mssql_lineage.tsql.state.frame import Temporary
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import Text
from mssql_lineage.tsql.syntax.words import HOLE

#: A private character after a hole says which expression gave it.
_FIRST_TAG, _TAGS = 0xF0000, 0xFFFE
_TAG = re.compile("[\U000f0000-\U000ffffd]")
_LETTER = f"(?:[\\w#$]|{HOLE}{_TAG.pattern})"
_NAME_END = re.compile(f"(?:#{_LETTER}*|_)\\Z")
_BEFORE_SUFFIX = re.compile(r"(?:#\w*|_)\Z")
_TABLE = re.compile(
    rf"(?<![\w#$@.\]{HOLE}])(?P<makes>(?:CREATE\s+TABLE|INTO)\s++(?:/\*.{{0,200}}?\*/\s++)?)?"
    rf"(?P<owner>(?:(?:\w*+|\[\w++\])\.){{0,2}})(?P<bracket>\[)?(?P<name>{_LETTER}++)(?(bracket)\])(?![.{HOLE}])",
    re.I,
)
#: From the start of a CREATE TABLE to the suffix of its name, at most.
_LONGEST_LEAD = 800
_INSERTS = re.compile(r"(?:INSERT|MERGE)\s+\Z", re.I)
_ID_START, _ID_GAP, _ID_END = "\ue005\ue006\ue007"
_ID = re.compile(f"{_ID_START}[^{_ID_END}]*{_ID_END}")


def object_id(table: Name) -> str:
    return _ID_START + _ID_GAP.join(table[:4]) + _ID_END


def is_object_id(cell: object) -> bool:
    return isinstance(cell, str) and cell[:1] == _ID_START


def object_of(cell: object) -> Name:
    if not is_object_id(cell):
        raise ValueError(cell)
    return Name(*str(cell)[1:-1].split(_ID_GAP))


def ends_in_name(text: str) -> bool:
    return bool(_NAME_END.search(text[-128:]))


def lacks_suffix(text: str) -> bool:
    pieces = text.split(HOLE)
    return any(_BEFORE_SUFFIX.search(a[-128:]) and not _TAG.match(b) for a, b in pairwise(pieces))


def is_suffixed(text: str) -> bool:
    """Whether it has holes, and the expression behind each is known."""
    return 0 < text.count(HOLE) == len(_TAG.findall(text))


def suffix(expression: str) -> str:
    return HOLE + chr(_FIRST_TAG + crc32(expression.encode()) % _TAGS)


def plain(text: str) -> str:
    """With a plain hole for each suffix and id."""
    return text if text.isascii() else _ID.sub(HOLE, _TAG.sub("", text))


def temporary(step: Step, name: str) -> Temporary | None:
    """A #table or ##table, if any code has made it."""
    step.run.depend_on(name)
    is_made = isinstance(step.frame.get(name), Temporary) or name in step.catalog.global_temporaries
    return temporaries.find(step, name) if is_made else None


def settled(text: str, step: Step) -> str:
    """With a fixed name for each temporary table that has a suffix.

    A permanent one that the code makes passes its values on in the same way, but stays a problem.
    """
    if text.isascii() or not _TAG.search(text):
        return plain(text)
    made = set()

    def fixed(found: re.Match[str]) -> str:
        if HOLE not in found["name"]:
            return found[0]
        name = _TAG.sub(lambda tag: f"${ord(tag[0]) - _FIRST_TAG:x}", found["name"]).replace(HOLE, "")
        if name[0] == "#":
            return found[0].replace(found["name"], name)
        schema = found["owner"].replace("[", "").replace("]", "").removesuffix("dbo.")
        name = fold(f"##{schema.replace('.', '$')}{name}")
        if found["makes"] and not _INSERTS.search(text[max(found.start() - 40, 0) : found.start()]):
            made.add(name)
        elif name not in made and not temporary(step, name):
            return found[0]
        if found["makes"]:
            step.outcome.moves_data = True
            step.fault("part of its text is known only at run time")
        step.outcome.tables |= unread.patterns_of([Text(plain(found["owner"] + found["name"]))], step)
        step.outcome.unread["part of its text is known only at run time"] = None
        return (found["makes"] or "") + name

    # Only a suffix changes a name, so only the text around each need be searched.
    pieces, done = [], 0
    for tag in _TAG.finditer(text):
        if tag.start() >= done:
            for found in _TABLE.finditer(text, max(done, tag.start() - _LONGEST_LEAD)):
                pieces += [text[done : found.start()], fixed(found)]
                if (done := found.end()) > tag.start():
                    break
    return plain("".join([*pieces, text[done:]]))
