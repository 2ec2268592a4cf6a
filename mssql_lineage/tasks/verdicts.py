"""What is said after an answer: the other code that it affects, and how far it can be trusted."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import count, printable, say, say_some
from mssql_lineage.base.errors import UnknownName
from mssql_lineage.base.limits import MAX_LISTED
from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Problem
from mssql_lineage.questions.trace import Reached
from mssql_lineage.questions.tree import Branch
from mssql_lineage.questions.unread import Unread, once_each
from mssql_lineage.writers.catalog import by_process

_HOW = {
    "mentions": "{}",
    "receives": "{}, through a #table or variable",
    "fits": "{}, by a name made at run time",
    "any": "any name, made at run time",
}
_ALL_PROBLEMS = "`feeds` lists every problem."


def _lines(unread: Sequence[Unread]) -> list[str]:
    alike: dict[str, list[Problem]] = {}
    for each in sorted(unread, key=lambda each: each.how == "any"):
        start = f"  {_HOW[each.how].format(', '.join(each.tables))}: in {each.feed}"
        alike.setdefault(start, []).append(each.problem)
    return [f"{start}, {told}" for start, problems in alike.items() for told in once_each(problems)]


def warn(unread: Sequence[Unread]) -> None:
    """After an answer that lists something. Code that may use any table at all is only counted."""
    particular = [each for each in unread if each.how != "any"]
    if particular:
        say("Warning: the answer may lack flows. Code that was not understood mentions its tables:")
        say_some(_lines(particular), _ALL_PROBLEMS)
    if general := len(unread) - len(particular):
        places = count(general, "place")
        say(f"In {places}, code chooses its table at run time, and may use these too. {_ALL_PROBLEMS}")


def close(lineage: Lineage, name: Name, listed: Sequence[Reached | Branch], code: bool, verb: str) -> None:
    """The last word on an answer that lists these flows, and perhaps some code."""
    if not (listed or code):
        say_empty(lineage, name, verb)
        return
    warn(lineage.unread(name, listed))
    if not listed and (gaps := lineage.gaps()):
        say(f"Warning: there may be more code that {verb} it:")
        say_some([f"  {gap}" for gap in gaps], _ALL_PROBLEMS)


def say_empty(lineage: Lineage, name: Name, verb: str) -> None:
    """Tell a name that nothing uses from one that unread code might."""
    doubts = _lines(lineage.unread(name)) + [f"  {gap}" for gap in lineage.gaps()]
    if doubts:
        say(f"Warning: {name} exists, and no code that was read {verb} it, but unread code might:")
        say_some(doubts, _ALL_PROBLEMS)
    else:
        say(f"{name} exists, and nothing loaded {verb} it.")


@contextmanager
def minding_unread_code(lineage: Lineage, typed: str) -> Iterator[None]:
    """Unread code may be all that uses a name that is not known."""
    try:
        yield
    except UnknownName:
        warn([each for each in lineage.unread(typed) if each.how != "any"])
        raise


def follow_up(lines: Sequence[str], format: str) -> None:
    """More of the answer on a terminal. A program that reads the answer must not get it."""
    sys.stdout.flush()
    shown = sys.stdout.isatty() and format in ("table", "tree")
    for line in lines:
        print(printable(line), file=sys.stdout if shown else sys.stderr, flush=True)


def list_code(heading: str, usages: Sequence[Usage], name: Name, format: str, flag: str = "") -> None:
    lines = by_process(usages, name)
    if len(lines) > MAX_LISTED:
        lines[MAX_LISTED:] = [
            f"  ... and {len(lines) - MAX_LISTED:,} more. `usages{flag}` lists every place."
        ]
    follow_up([heading, *lines], format)
