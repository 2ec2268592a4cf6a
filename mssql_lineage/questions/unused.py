"""What nothing loaded reads or calls, and what feeds only such things."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from mssql_lineage.base.console import count
from mssql_lineage.model.catalog import ORCHESTRATOR_KINDS, CatalogObject, ResultSource, StatedStep, Usage
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import ends_with, fits, split_pattern
from mssql_lineage.questions import models, unread
from mssql_lineage.questions.graphs import reached
from mssql_lineage.questions.inventory import Inventory
from mssql_lineage.questions.liveness import PARTS, ROLES, Fact, Liveness, Node
from mssql_lineage.questions.process_graph import ProcessGraph, is_disabled, live_schedules
from mssql_lineage.questions.unread_users import unread_users

KINDS = (*ROLES, *PARTS, *ORCHESTRATOR_KINDS)
#: The surest first.
Finding = Literal["never used", "never read", "never called", "feeds unused"]
_OUTSIDE = {
    "data": "An application or report that is not loaded might still read it.",
    "code": "An application or job that is not loaded might still call it.",
    "name": "An application that is not loaded might still use it.",
}
_OUTSIDE_START = {
    "job": "A person, an alert or a scheduler that is not loaded might still start it",
    "package": "A person, or a job or scheduler that is not loaded, might still start it",
    "pipeline": "A person, the REST API or a trigger that is not loaded might still start it",
}
_OUTSIDE_MODEL = "A report or workbook that is not loaded might still use it."


class Unused(NamedTuple):
    """A `CatalogObject`, and why it is listed."""

    name: Name
    kind: str
    data_type: str
    description: str
    tags: tuple[str, ...]
    file: str
    line: int
    nullable: bool | None
    keys: tuple[str, ...]
    process: str
    sources: tuple[ResultSource, ...]
    steps: tuple[StatedStep, ...]
    schedules: tuple[str, ...]
    #: The evidence, and all that may make it wrong.
    reason: str
    finding: Finding
    #: The first sentence of the reason.
    evidence: str
    #: A place in unread code that may use it, or something that it feeds.
    unread: str
    #: When it was last seen to be written, in ISO form.
    last_run: str


class Survey(NamedTuple):
    unused: list[Unused]
    #: Why any of them may be wrong.
    warnings: list[str]
    #: The patterns in `entry_points` that fit nothing.
    unmatched: list[str]
    #: The models and cubes that no loaded report reads. All of each counts as in use.
    without_reports: list[Name]


def _some(items: Iterable[Name | str]) -> str:
    texts = {each if isinstance(each, str) else str(Name("", "", *each[2:])) for each in items}
    first, *others = sorted(texts, key=lambda text: (fold(text), text))
    return f"{first} and {len(others):,} more" if others[1:] else " and ".join((first, *others))


def _fitting(names: Iterable[Name], pattern: str) -> list[Name]:
    parts = split_pattern(pattern)
    return [name for name in names if fits(parts[-1], name.column or name.table) and ends_with(name, parts)]


class _Judge:
    def __init__(self, inventory: Inventory, entries: Sequence[Name], declared: bool) -> None:
        self._inventory, self.graph = inventory, Liveness(inventory)
        self.writers: dict[Name, list[Usage]] = defaultdict(list)
        self._written: dict[str, set[Name]] = defaultdict(set)
        self._filled = {flow.target for flow in inventory.flows}
        #: The processes that may do more than write their tables.
        self._doing_more = {fold(problem.process) for feed in inventory.feeds for problem in feed.problems}
        self._known: set[Name] = set(entries)
        ran = set()
        for usage in inventory.every_usage():
            if usage.use == "write":
                for name in {usage.name, usage.name.whole_table}:
                    self.writers[name].append(usage)
                self._written[fold(usage.process)].add(usage.name.whole_table)
            elif usage.use == "call" and inventory.kind(usage.name) not in ("function", "sequence"):
                self._doing_more.add(fold(usage.process))
            if usage.last_run:
                ran.add(fold(usage.process))
                self._known.update([usage.name] if usage.use == "call" else ())
        self.has_runs = bool(ran)
        code = [each for each in inventory.objects.values() if ROLES.get(each.kind) == "code"]
        # A module with no file was only seen to run.
        self._known.update(each.name for each in code if fold(each.process) in ran or not each.file)
        roots: list[Node] = [*self.graph.roots, *self._known, *(Fact("all of", each) for each in self._known)]
        self.without_reports = models.without_reports(inventory)
        roots += (Fact("all of", table) for tables in self.without_reports.values() for table in tables)
        # Until the entry points are declared, any procedure may be one.
        roots += [] if declared else [each.name for each in code]
        self.live = reached(self.graph.keeps, roots)
        self._processes = ProcessGraph(inventory.objects.values(), inventory.usages)
        self._started = reached(self._processes.runs, self._starts(ran))

    def _starts(self, ran: set[str]) -> Iterator[str | Name]:
        """What has a schedule, is known to run, or is code that anything may run."""
        graph = self._processes
        for name, each in graph.orchestrators.items():
            if live_schedules(each) or name in self._known or fold(each.process) in ran:
                yield name
        yield from (each for each in graph.runs if isinstance(each, str) and each not in graph.owner)

    def _orchestrator(self, each: CatalogObject) -> tuple[Finding, str] | None:
        """What it runs stays in use, as it may be started in a way that is not loaded."""
        if each.name in self._started:
            return None
        if callers := self._processes.callers_of(each.name):
            # If they only lack a schedule, it is enough that they are listed.
            above = self._processes.started_by(each.name)
            if above and all(map(is_disabled, above)):
                return "never called", f"Run only by {_some(callers)}, of a disabled {above[0].kind}."
            return None
        state = "It has no schedule" if not each.schedules else "No schedule of it is enabled"
        state = "It is disabled" if is_disabled(each) else state
        if each.kind == "package":
            return "never called", "Nothing loaded starts it."
        return "never called", f"{state}, and nothing loaded starts it."

    def _code(self, each: CatalogObject) -> tuple[Finding, str] | None:
        process = fold(each.process)
        callers = [user for user in self.graph.users.get(each.name, ()) if fold(str(user)) != process]
        written = self._written.get(process, set())
        used = [table for table in written if table in self.live]
        if not callers:
            effect = f", but it writes what is in use: {_some(used)}" if used else ""
            return "never called", f"Nothing loaded calls it{effect}."
        if each.name not in self.live:
            return "feeds unused", f"Used only by {_some(callers)}, of no known use."
        if written and not (used or process in self._doing_more or each.name in self._inventory.columns):
            return "feeds unused", f"It is called, but writes only {_some(written)}, of no known use."
        return None

    def verdict(self, each: CatalogObject) -> tuple[Finding, str] | None:
        if each.name in self._processes.orchestrators:
            return self._orchestrator(each)
        name, table = each.name, each.name.whole_table
        role = "data" if each.kind == "measure" else ROLES.get(self._inventory.kind(table))
        if not role or name in self._known or (name.column and role != "data"):
            return None
        if role == "code":
            return self._code(each)
        if name in self.live:
            return None
        # A table's own keys and constraints are its process.
        own = fold(".".join(table[2:4]))
        users = [
            user
            for user in self.graph.users.get(name, ())
            if user != name and not (isinstance(user, str) and fold(user) == own)
        ]
        if models.is_reporting(name):
            users = [user for user in users if user != table and (name.column or user[:4] != table[:4])]
            if not users:
                return "never read", "No loaded visual, measure or relationship uses it."
        if users:
            within = {user.whole_table for user in users if isinstance(user, Name) and user.column}
            users = [user for user in users if user not in within]
            verb = "Feeds only" if all(isinstance(user, Name) for user in users) else "Used only by"
            return "feeds unused", f"{verb} {_some(users)}, of no known use."
        if writers := {usage.process or usage.file for usage in self.writers.get(name, ())}:
            but = " but to write it again" if name in self.graph.users.get(name, ()) else ""
            return "never read", f"Written by {_some(writers)}; nothing loaded reads it{but}."
        if self._inventory.kind(table) == "view" or name in self._filled:
            return "never read", "Nothing loaded reads it."
        if name.column and table in self.writers:
            # It may have a default, or be filled by a load whose columns are not known.
            return "never used", "Nothing loaded reads it, or writes it by name."
        return "never used", f"Nothing loaded {'reads or writes' if role == 'data' else 'uses'} it."


def _warnings(inventory: Inventory) -> list[str]:
    problems = [problem for feed in inventory.feeds for problem in feed.problems]
    anywhere = sum(any(map(unread.is_any, (*each.tables, *each.procedures))) for each in problems)
    dynamic = f"In {count(anywhere, 'place')}, code chooses a table or procedure at run time."
    return [*([dynamic] if anywhere else []), *unread.gaps(inventory.feeds)]


def _outside(each: CatalogObject, inventory: Inventory) -> str:
    if each.kind in _OUTSIDE_START:
        return f"{_OUTSIDE_START[each.kind]}, so what it runs counts as in use."
    if models.is_reporting(each.name):
        return _OUTSIDE_MODEL
    return _OUTSIDE[ROLES[inventory.kind(each.name.whole_table)]]


def _rank(each: Unused) -> tuple[bool, int, bool, Name]:
    return bool(each.unread), get_args(Finding).index(each.finding), bool(each.name.column), each.name.key


def survey(inventory: Inventory, entry_points: Sequence[str]) -> Survey:
    """The surest first."""
    entries = {pattern: _fitting(inventory.objects, pattern) for pattern in entry_points}
    judge = _Judge(inventory, [name for names in entries.values() for name in names], any(entries.values()))
    places, warnings = unread_users(inventory), _warnings(inventory)
    unmarked = {
        node: [other for other in others if other not in judge.live]
        for node, others in judge.graph.keeps.items()
        if places and (node not in judge.live or node in places)
    }
    doubted = reached(unmarked, places)
    found = []
    for name, each in inventory.objects.items():
        if not (verdict := judge.verdict(each)):
            continue
        place = places[doubted[name]] if name in doubted else ""
        last_run = max((usage.last_run for usage in judge.writers.get(name, ())), default="")
        sentences = (
            verdict[1],
            last_run and f"It was last seen written on {last_run[:10]}.",
            "No captured run used it." if judge.has_runs and verdict[0] != "feeds unused" else "",
            place and f"Unread code might use it: {place}.",
            "Some code was not read, and might use anything." if warnings and not place else "",
            _outside(each, inventory),
        )
        reason = " ".join(filter(None, sentences))
        fields = {key: value for key, value in each._asdict().items() if key in Unused._fields}
        found.append(
            Unused(
                **fields,
                reason=reason,
                finding=verdict[0],
                evidence=verdict[1],
                unread=place,
                last_run=last_run,
            )
        )
    unmatched = [pattern for pattern, names in entries.items() if not names]
    return Survey(sorted(found, key=_rank), warnings, unmatched, sorted(judge.without_reports))
