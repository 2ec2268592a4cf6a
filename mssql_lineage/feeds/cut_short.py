"""Finds scripts that are only the start of what they were. The store has each line that names something."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.code_files import CodeFiles
from mssql_lineage.model.names import fold

Entry = CatalogObject | Usage
_Entry = TypeVar("_Entry", bound=Entry)
#: The store has only the start of a long line, and no secrets.
_COMPARED = 40
_DEFINES = re.compile(r"create|alter|insert|select|into|exec|\$\(", re.IGNORECASE)
_ENDS_BLOCK = re.compile(r"\bEND[\s;]*(GO\s*)?\Z", re.IGNORECASE)


def by_file(entries: Iterable[_Entry]) -> dict[str, list[_Entry]]:
    found: dict[str, list[_Entry]] = defaultdict(list)
    for each in entries:
        found[each.file].append(each)
    return dict(found)


def lines_of(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text.rstrip())


def _start(line: str) -> str:
    return re.split(r"['$]", "".join(line.split()))[0][:_COMPARED]


def still_there(entry: Entry, lines: list[str]) -> bool:
    """Whether its line is as it was. The last line may be a part of what it was."""
    if not 0 < entry.line <= len(lines):
        return not entry.line
    line = lines[entry.line - 1]
    if isinstance(entry, Usage):
        now, before = _start(line), _start(entry.text)
        return now.startswith(before) or (entry.line == len(lines) and before.startswith(now))
    return fold(entry.name.column or entry.name.table) in fold(line) or bool(_DEFINES.search(line))


def _went_on(entry: Entry, line: str) -> bool:
    return (
        isinstance(entry, Usage)
        and entry.text.rstrip("; ").startswith(line.strip())
        and (len(entry.text.rstrip("; ")) > len(line.strip()))
    )


def _lost_descriptions(earlier: list[Entry], now: list[Entry]) -> int:
    """How many, if nothing else changed. They end a table's file, and their lines are not stored."""
    before, after = (
        {
            (each.name.key, each.description)
            for each in side
            if isinstance(each, CatalogObject) and each.description
        }
        for side in (earlier, now)
    )
    same_names = {each.name.key for each in earlier} == {each.name.key for each in now}
    return len(before - after) if same_names and after <= before else 0


def _is_cut(files: CodeFiles, file: str, earlier: list[Entry], now: list[Entry]) -> bool:
    text = files.texts[file]
    lines, named = lines_of(text), {each.name.key for each in now}
    if not all(still_there(each, lines) for each in earlier if each.line < len(lines)):
        return False
    if file in files.unfinished:
        return True
    beyond = [each for each in earlier if each.line > len(lines)]
    if not now:
        return any(each.line >= len(lines) for each in earlier) and bool(beyond)
    if _ENDS_BLOCK.search(text[-200:]):
        # A module that still has its END has had its last statements taken out.
        modules = {fold(each.process) for each in now if isinstance(each, CatalogObject)}
        beyond = [each for each in beyond if fold(each.process) not in modules]
    last = [each for each in earlier if each.line == len(lines)]
    if not all(still_there(each, lines) for each in last):
        return False
    mid_line = text[-1] not in ";\r\n"
    line_is_cut = mid_line and any(_went_on(each, lines[-1]) for each in last)
    # Outside a project, a script whose last statements were taken out is too common to doubt.
    if file not in files.listed:
        return line_is_cut and bool(beyond)
    return (
        any(isinstance(each, Usage) or each.name.whole_table.key not in named for each in beyond)
        or line_is_cut
        or _lost_descriptions(earlier, now) >= (1 if mid_line else 2)
    )


def _facts(entries: list[Entry]) -> set[object]:
    """Wherever they are, so that what has moved to another file is not lost."""
    return {
        (each.name.key, each.use, fold(each.process), each.text)
        if isinstance(each, Usage)
        else (each.name.key, each.description, each.tags)
        for each in entries
    }


def cut_short(files: CodeFiles, earlier: list[Entry], now: list[Entry]) -> dict[str, int]:
    """Each such script, with its last line."""
    new, facts = by_file(now), _facts(now)
    return {
        file: len(lines_of(files.texts[file]))
        for file, entries in by_file(earlier).items()
        if file in files.texts
        and not _facts(entries) <= facts
        and _is_cut(files, file, entries, new.get(file, []))
    }


def have_lost_definitions(files: CodeFiles, objects: list[CatalogObject]) -> set[str]:
    """Of another feed's scripts, those that end before an object that they defined, or in the middle."""
    return {
        file
        for file, found in by_file(objects).items()
        if file in files.unfinished
        or (
            file in files.listed
            and max(each.line for each in found) > len(lines_of(files.texts.get(file, "")))
        )
    }
