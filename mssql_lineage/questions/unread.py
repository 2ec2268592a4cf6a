"""Finds the code that was not understood, and that may add to an answer."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from mssql_lineage.base.errors import UnknownName
from mssql_lineage.model.catalog import ORCHESTRATOR_KINDS
from mssql_lineage.model.external_names import is_file
from mssql_lineage.model.file_paths import may_be_one_file
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import fits, fits_name, split
from mssql_lineage.model.reading import Problem
from mssql_lineage.questions.names import resolve
from mssql_lineage.stores.base import Feed, Selection, Store

#: It mentions the table; gets the column's values through a #table or variable; works out a name that the
#: table's fits; or works out the whole name, and so may use any.
How = Literal["mentions", "receives", "fits", "any"]
_RUNNABLE = ("procedure", *ORCHESTRATOR_KINDS)
_FEW = 3


class Unread(NamedTuple):
    feed: str
    problem: Problem
    #: The names of the tables that it may use. Unread code does not show their schema or database.
    tables: list[str]
    how: How = "mentions"


def is_any(pattern: Name) -> bool:
    return pattern.schema == pattern.table == "*"


def _fits(pattern: Name, name: Name) -> bool:
    """Of a name that nothing has, only the table's part is known."""
    return fits_name(pattern, name) if name.system else fits(pattern.table, name.table)


def may_use(
    problem: Problem, names: Iterable[Name], runnable: Iterable[Name] = ()
) -> tuple[How, list[Name]] | None:
    """The surest way in which unread code may use any of these, and those that it may use so."""
    names, mentions, runnable = list(names), set(problem.mentions), set(runnable)
    received = {key for column in problem.columns for key in (column.key, column.whole_table.key)}
    whole = {column.key for column in problem.columns if not column.column}
    fitting = [
        (pattern, name)
        for name in names
        for pattern in (problem.procedures if name.whole_table in runnable else problem.tables)
        if _fits(pattern, name)
    ]
    ways: dict[How, list[Name]] = {
        "mentions": [name for name in names if fold(name.table) in mentions],
        "receives": [
            name for name in names if received and (name.key in received or name.whole_table.key in whole)
        ],
        "fits": [name for pattern, name in fitting if not is_any(pattern)],
        "any": [name for _, name in fitting],
    }
    return next(((how, found) for how, found in ways.items() if found), None)


def _asked(store: Store, typed: str, system_of: Callable[[str], str]) -> list[Name]:
    try:
        name = resolve(store, typed, system_of)
    except UnknownName:
        # The table is the last part, or comes before a column. A schema would match nearly all code.
        schemas = {"dbo", *(fold(place.schema) for place in store.places())}
        *before, last = split(typed)
        return [
            Name("", table=part)
            for part in (*(part for part in before[-1:] if fold(part) not in schemas), last)
        ]
    if name.table:
        return [name]
    tables = {*store.tables(), *(each.name for each in store.objects(Selection(column="")))}
    return [table for table in tables if name.holds(table)]


def _by_other_paths(store: Store, names: list[Name]) -> Iterator[Unread]:
    """A load joins a file to a folder or wildcard only within its own feed."""
    files = {name.whole_table for name in names if is_file(name)}
    paths = [table for table in store.tables() if is_file(table)] if files else []
    for file in sorted(files):
        writers = {record.feed for record in store.touching([file], "up")}
        fitting = [path for path in paths if writers and path != file and may_be_one_file(path, file)]
        readers = {
            (each.feed, each.flow.process, each.flow.source.whole_table): each.flow.evidence
            for each in store.touching(fitting, "down")
            if each.feed not in writers
        }
        for (feed, process, path), code in sorted(readers.items()):
            cause = f"it reads {path}, which may stand for that file"
            place = f"line {code.line}" if code.line else ""
            yield Unread(feed, Problem(code.file, place, cause, process), [file.table], "fits")


def mentioning(store: Store, typed: str, answer: list[Name], system_of: Callable[[str], str]) -> list[Unread]:
    problems = [(feed.name, each) for feed in store.feeds() for each in feed.problems if not is_blind(each)]
    has_files = len(store.feeds()) > 1 and any(map(is_file, store.places()))
    if not (problems or has_files):
        return []
    names = list(dict.fromkeys([*_asked(store, typed, system_of), *answer]))
    objects = store.objects(Selection({name.table for name in names}, column=""))
    runnable = {each.name for each in objects if each.kind in _RUNNABLE}
    found = list(_by_other_paths(store, names)) if has_files else []
    for feed, problem in problems:
        if way := may_use(problem, names, runnable):
            tables = {fold(name.table): name.table for name in way[1]}
            found.append(Unread(feed, problem, [tables[key] for key in sorted(tables)], way[0]))
    return sorted(found, key=lambda each: fold(each.feed))


def is_blind(problem: Problem) -> bool:
    """Nothing is known of what it uses, as with a file that cannot be read."""
    return not (problem.mentions or problem.tables or problem.procedures or problem.columns)


def only_flows(feed: Feed) -> str:
    return f"The feed '{feed.name}' was loaded by a release that kept only flows. Load it again."


def once_each(problems: Iterable[Problem]) -> list[str]:
    """Of many problems with one cause, the first stands for the rest."""
    causes: dict[str, list[Problem]] = {}
    for problem in problems:
        causes.setdefault(problem.cause, []).append(problem)
    told: list[str] = []
    for alike in causes.values():
        told += (
            map(str, alike) if len(alike) <= _FEW else [f"{alike[0]} (and in {len(alike) - 1:,} more places)"]
        )
    return told


def gaps(feeds: Iterable[Feed]) -> list[str]:
    """Why any answer may be short, whatever it is about."""
    found = []
    for feed in sorted(feeds, key=lambda feed: fold(feed.name)):
        if feed.failure:
            found.append(f"The feed '{feed.name}' failed to load, so it may be out of date.")
        if feed.cataloged is None:
            found.append(only_flows(feed))
        found += [f"in {feed.name}, {problem}" for problem in once_each(filter(is_blind, feed.problems))]
    return found
