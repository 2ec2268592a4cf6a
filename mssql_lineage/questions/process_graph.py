"""What runs what: the steps of jobs, packages and pipelines, and calls."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mssql_lineage.model.catalog import ORCHESTRATOR_KINDS, CatalogObject, Usage
from mssql_lineage.model.names import Name, fold
from mssql_lineage.questions.graphs import postorder, reached, reverse
from mssql_lineage.stores.base import Selection, Store

#: A process; or by its name a job, package or pipeline, since a job is often called what its package is.
Node = str | Name
_SWITCHED_OFF = (" (disabled)", " (job disabled)", " (stopped)", ", stopped)")


class ListedStep(NamedTuple):
    """A `StatedStep`, with what it runs."""

    process: str
    #: Its own name, without those of what holds it.
    title: str
    #: 1 at the top, and one more in each container.
    level: int
    after: tuple[str, ...]
    within: str
    calls: tuple[Name, ...]
    file: str
    line: int


def is_disabled(each: CatalogObject) -> bool:
    """As the reader of jobs says it."""
    return each.kind == "job" and each.description.startswith("Disabled.")


def live_schedules(each: CatalogObject) -> tuple[str, ...]:
    """Those that will start it. Readers end any other with its state, in brackets."""
    found = (words for words in each.schedules if not words.endswith(_SWITCHED_OFF))
    return () if is_disabled(each) else tuple(found)


class ProcessGraph:
    def __init__(self, objects: Iterable[CatalogObject], usages: Iterable[Usage]) -> None:
        self._runnable = {each.name: each for each in objects if each.process}
        self.orchestrators = {
            name: each for name, each in self._runnable.items() if each.kind in ORCHESTRATOR_KINDS
        }
        self._named: dict[str, list[Name]] = defaultdict(list)
        #: Each step's job, package or pipeline; those beside it that it waits for; and its line.
        self.owner: dict[str, CatalogObject] = {}
        self.after: dict[str, tuple[str, ...]] = {}
        self.lines: dict[str, int] = {}
        #: The steps directly inside each, none before one that it waits for.
        self.inside: dict[Node, list[str]] = defaultdict(list)
        for each in self.orchestrators.values():
            self._add(each)
        self._calls: dict[str, dict[Name, None]] = defaultdict(dict)
        #: What each starts, other than its steps.
        self.called: dict[Node, list[Node]] = defaultdict(list)
        for usage in sorted((each for each in usages if each.use == "call"), key=lambda each: each.line):
            self._calls[fold(usage.process)][usage.name] = None
            if usage.name in self._runnable:
                self.called[usage.process].append(self._node(usage.name))
        for name, each in self.orchestrators.items():
            # Its tasks were loaded under one process.
            self.called[name] += [] if each.steps else [each.process]
        self.runs = {
            node: list(dict.fromkeys([*self.inside.get(node, ()), *self.called.get(node, ())]))
            for node in (*self.inside, *self.called)
        }
        self._run_by = reverse(self.runs)

    @classmethod
    def of_store(cls, store: Store, *, orchestrated_only: bool = False) -> "ProcessGraph":
        """With `orchestrated_only`, calls are not read from a store that has no job, package or pipeline."""
        objects = [each for each in store.objects(Selection(column="")) if each.process]
        if orchestrated_only and not any(each.kind in ORCHESTRATOR_KINDS for each in objects):
            return cls((), ())
        return cls(objects, store.usages(Selection(column="")))

    def _add(self, each: CatalogObject) -> None:
        self._named[fold(each.process)].append(each.name)
        steps = {step.process: step for step in each.steps}
        for process in postorder({process: step.after for process, step in steps.items()}):
            if step := steps.get(process):
                self.owner[process], self.after[process], self.lines[process] = each, step.after, step.line
                self.inside[step.within if step.within in steps else each.name].append(process)

    def _node(self, name: Name) -> Node:
        return name if name in self.orchestrators else self._runnable[name].process

    def process_of(self, node: Node) -> str:
        return node if isinstance(node, str) else self.orchestrators[node].process

    def nodes(self, process: str) -> list[Node]:
        """All that a process's name stands for."""
        return [*self._named.get(fold(process), ()), process]

    def steps_of(self, node: Node) -> list[ListedStep]:
        """Those of a job, package, pipeline or container, at any depth, in the order that they run."""
        waiting = [(step, node, 1) for top in self._starts(node) for step in self.inside.get(top, ())][::-1]
        found: dict[str, ListedStep] = {}
        while waiting:
            step, holder, level = waiting.pop()
            if step not in found:
                found[step] = self._listed(step, holder, level)
                waiting += [(each, step, level + 1) for each in reversed(self.inside.get(step, ()))]
        return list(found.values())

    def _starts(self, node: Node) -> list[Node]:
        return self.nodes(node) if isinstance(node, str) else [node]

    def _listed(self, step: str, holder: Node, level: int) -> ListedStep:
        outer, owner = self.process_of(holder), self.owner[step]
        title, within = step.removeprefix(f"{outer} / "), outer if outer in self.owner else ""
        calls = tuple(self.calls_of(step))
        return ListedStep(step, title, level, self.after[step], within, calls, owner.file, self.lines[step])

    def calls_of(self, process: str) -> list[Name]:
        """What a process calls itself, loaded or not, in the order of its lines."""
        return list(self._calls.get(fold(process), ()))

    def callers_of(self, node: Node) -> list[str]:
        """The processes that call it."""
        starts = self._starts(node)
        found = {
            caller
            for each in starts
            for caller in self._run_by.get(each, ())
            if isinstance(caller, str) and each in self.called.get(caller, ())
        }
        return sorted(found, key=fold)

    def below(self, process: str) -> list[str]:
        """A process, and all that running it runs."""
        return [each for each in reached(self.runs, self.nodes(process)) if isinstance(each, str)]

    def started_by(self, node: Node) -> list[CatalogObject]:
        """The outermost jobs, packages and pipelines that run it, and any between that have a schedule."""
        above = reached(self._run_by, self._run_by.get(node, ()))
        names = [each for each in above if isinstance(each, Name)]
        inner = reached(self.runs, [each for name in names for each in self.runs[name]]) if names[1:] else {}
        outer = [name for name in names if name not in inner or self.orchestrators[name].schedules]
        return [self.orchestrators[name] for name in sorted(outer or names)]

    def starters_of(self, process: str) -> list[CatalogObject]:
        """`started_by` for all that a name stands for. A job that nothing else runs is its own."""
        found = {}
        for node in self.nodes(process):
            above = self.started_by(node)
            if isinstance(node, Name) and (self.orchestrators[node].schedules or not above):
                above.insert(0, self.orchestrators[node])
            found.update({each.name: each for each in above})
        return list(found.values())

    def roots(self) -> list[Name]:
        """The jobs, packages and pipelines that start by themselves, or that no other one runs."""
        inner = reached(self.runs, [each for name in self.orchestrators for each in self.runs.get(name, ())])
        found = [name for name, each in self.orchestrators.items() if each.schedules or name not in inner]
        covered = reached(self.runs, found)
        return found + [name for name in self.orchestrators if name not in covered]


def in_words(each: CatalogObject) -> str:
    """A job, package or pipeline, and when it starts."""
    when = "disabled" if is_disabled(each) else "; ".join(each.schedules)
    return f"{each.kind} {each.process}" + (f" ({when})" if when else "")
