"""Rules for code that was not understood: where it is new, and where it may use what is gone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mssql_lineage.feeds.review.version import Change, Version
from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Problem
from mssql_lineage.model.review import ReviewFinding, short

#: Causes in code that was read in full. Each is an error of its own, or harmless, as in an old migration.
_OF_A_DEFECT = re.compile(
    r"there is no column|values for \d|more than one table|differ in their|^and \d+ more"
)
#: The same, for a name that a model lacks.
_OF_A_MODEL = re.compile(r"which the model lacks$|^the model .* has no ")
#: Causes that follow from an error in the same process.
_OF_AN_ERROR = re.compile("not known|may be in|not defined")


def _unread(version: Version) -> Iterator[Problem]:
    problems = (each for each in version.reading.problems if not _OF_A_MODEL.search(each.cause))
    return (each for each in problems if not all(map(_OF_A_DEFECT.search, each.cause.split("; "))))


class _Numbered(NamedTuple):
    process: str
    #: Its cause without what a new layout or name would change, and how often its process has had that.
    key: tuple[str, int]
    problem: Problem


def _numbered(problems: Iterable[Problem]) -> Iterator[_Numbered]:
    seen: Counter[tuple[str, str]] = Counter()
    for each in problems:
        cause = re.sub(r"[\d\s]", "", " ".join(word for word in fold(each.cause).split() if "." not in word))
        seen[each.process, cause] += 1
        yield _Numbered(each.process, (cause, seen[each.process, cause]), each)


def _place(problem: Problem) -> tuple[str, str, int]:
    line = re.search(r"(?:line|row) (\d+)", problem.place)
    return problem.process, problem.file, int(line[1]) if line else 0


def newly_unread(change: Change, errors: list[ReviewFinding]) -> Iterator[ReviewFinding]:
    broken = {each.process for each in errors} | {each.file for each in errors}
    old, new = (_numbered(_unread(version)) for version in (change.before, change.after))
    for _, _, problem in change.caused(old, new, lambda each: each.key):
        if not ((problem.process or problem.file) in broken and _OF_AN_ERROR.search(problem.cause)):
            message = f"This was not understood, so what it breaks is not seen. {problem.cause}"
            yield ReviewFinding.of("unread-code", message.rstrip(".") + ".", Name(""), _place(problem))


def possible_uses(
    change: Change, gone: dict[Name, CatalogObject], errors: list[ReviewFinding]
) -> Iterator[ReviewFinding]:
    reported = {(each.process, fold(each.name.column or each.name.table)) for each in errors}
    by_word: dict[str, list[Name]] = defaultdict(list)
    for key in gone:
        by_word[key.column or key.table].append(key)
    named: dict[str, set[str]] = defaultdict(set)
    for user, name in change.after.uses:
        named[user].add(name.table)
    for problem in _unread(change.after):
        words, process = set(problem.mentions), fold(problem.process)
        if not (mentioned := sorted(words & by_word.keys())):
            continue
        # A process that was seen to name a namesake most likely means that.
        namesakes = named[process]
        for word in mentioned:
            for key in by_word[word]:
                fits = (key.table in words or problem.tables) if key.column else key.table not in namesakes
                if fits and (problem.process, word) not in reported:
                    old = gone[key]
                    message = f"The {old.kind} {short(old.name)} is gone, and unread code mentions it."
                    yield ReviewFinding.of("possible-use", message, old.name, _place(problem))
