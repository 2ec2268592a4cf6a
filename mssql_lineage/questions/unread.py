"""Finds the code that was not understood, and that may add to an answer."""

from collections.abc import Callable
from typing import NamedTuple

from mssql_lineage.base.errors import UnknownName
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import split
from mssql_lineage.model.reading import Problem
from mssql_lineage.questions.names import resolve
from mssql_lineage.stores.base import Store


class Unread(NamedTuple):
    feed: str
    problem: Problem
    #: The names of the tables that it mentions. Unread code does not show their schema or database.
    tables: list[str]


def _asked(store: Store, typed: str, system_of: Callable[[str], str]) -> list[str]:
    try:
        name = resolve(store, typed, system_of)
    except UnknownName:
        # The table is the last part, or comes before a column. A schema would match nearly all code.
        schemas = {"dbo", *(fold(place.schema) for place in store.places())}
        *before, last = split(typed)
        return [*(part for part in before[-1:] if fold(part) not in schemas), last]
    return [name.table] if name.table else [table.table for table in store.tables() if name.holds(table)]


def mentioning(store: Store, typed: str, answer: list[Name], system_of: Callable[[str], str]) -> list[Unread]:
    problems = [(feed.name, each) for feed in store.feeds() for each in feed.problems if each.mentions]
    if not problems:
        return []
    tables = {fold(table): table for table in [*_asked(store, typed, system_of), *(n.table for n in answer)]}
    found = (
        Unread(feed, problem, [tables[key] for key in sorted(set(problem.mentions)) if key in tables])
        for feed, problem in problems
    )
    return sorted((each for each in found if each.tables), key=lambda each: fold(each.feed))
