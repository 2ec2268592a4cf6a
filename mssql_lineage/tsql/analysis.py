"""Follows each feed's code with the definitions of all, and merges what it gives in a fixed order."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from mssql_lineage.base.cache import Cache
from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.tsql import coverage
from mssql_lineage.tsql.declarations import modules, objects
from mssql_lineage.tsql.declarations.gather import Codebase, gather, process_of
from mssql_lineage.tsql.declarations.order import in_order
from mssql_lineage.tsql.declarations.outlines import Batch
from mssql_lineage.tsql.declarations.schema import Schema
from mssql_lineage.tsql.incremental import fixed_point, spellings
from mssql_lineage.tsql.incremental.storage import cached_outlines
from mssql_lineage.tsql.incremental.traces import Unit
from mssql_lineage.tsql.jobs.feed_jobs import FeedJobs, jobs_of
from mssql_lineage.tsql.jobs.msdb import Author
from mssql_lineage.tsql.session import Session
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.fingerprints import Fingerprints
from mssql_lineage.tsql.state.frame import Frame
from mssql_lineage.tsql.state.outcome import Outcome, Place
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.statements import interpreter
from mssql_lineage.tsql.syntax.definitions import Module
from mssql_lineage.tsql.syntax.scripts import Script


def _script(batches: list[Batch], run: Run) -> None:
    frame, run.job_calls = Frame(batches[0].context), []
    for batch in batches:
        frame.context = batch.context
        interpreter.follow(batch.body, run, frame)
        frame.end_batch()


def _usages(runs: Iterable[Run]) -> Iterable[Usage]:
    return dict.fromkeys(usage for run in runs for usage in run.usages.values())


class Analysis:
    def __init__(self, system_of: Callable[[str], str]) -> None:
        self.catalog = Catalog(system_of)
        self._schema = Schema(self.catalog)
        self._codebases: list[Codebase] = []
        self._cache: Cache | None = None
        self._units: dict[object, Unit] = {}
        #: For each codebase, its jobs and the commands of their steps.
        self._jobs: list[tuple[FeedJobs, list[Unit]]] = []

    def add(self, scripts: list[Script], cache: Cache | None) -> None:
        self._cache = cache
        with cached_outlines([script.text for script in scripts], cache) as outlines:
            self._codebases.append(gather(scripts, outlines, self._schema))
        self._units = {}

    def _reach_fixed_point(self) -> None:
        """Follow all code, and again any that asked about something before it was learned."""
        if self._units:
            return
        self._schema.finish()
        units, tables = self._units, self.catalog.tables
        # Gathering may have changed modules in place.
        self.catalog.journal.fingerprint = fingerprint = Fingerprints()
        for module in in_order([module for each in self._codebases for module in each.modules]):
            fingerprint.register(module)
            units[module] = Unit(partial(modules.follow, module), module, [module.text], module.name)
        spellings.settle(fingerprint.modules.values(), self.catalog)
        for key, created in self._schema.created.items():
            if key in tables and any(column.formula for column in tables[key].columns):
                context = created.context._replace(process=process_of(tables[key].name))
                follow = partial(modules.computed_columns, tables[key], context)
                texts = {column.formula.code.text for column in tables[key].columns if column.formula}
                units[key] = Unit(follow, (tables[key], context), texts, key)
        for batches in (script for each in self._codebases for script in each.scripts):
            subject, texts = [batch.content for batch in batches], {batch.text for batch in batches}
            units[id(batches)] = Unit(partial(_script, batches), subject, texts, batches[0].context)
        fixed_point.reach(list(units.values()), self.catalog, self._cache)
        self._follow_jobs()

    def _authors(self, codebase: Codebase) -> Iterator[Author]:
        for module in codebase.modules:
            if module in self._units and (run := self._units[module].run) and run.job_calls:
                yield Author(run.job_calls, module.name, is_migration=False)
        for batches in codebase.scripts:
            if (run := self._units[id(batches)].run) and run.job_calls:
                yield Author(run.job_calls, None, batches[0].context.file in codebase.migrations)

    def _follow_jobs(self) -> None:
        """Only now are the steps known, since one script may change what another made."""
        self._jobs = [
            (jobs, [Unit(follow, name=at) for at, follow in enumerate(jobs.commands())])
            for jobs in jobs_of([list(self._authors(each)) for each in self._codebases])
        ]
        fixed_point.reach_here([unit for _, units in self._jobs for unit in units], self.catalog)

    def _flows(self, run: Run) -> Iterator[Flow]:
        """A called procedure's flows are the caller's only as far as the call brought them about."""
        own: dict[Module, set[object]] = {}
        for key, flow in run.flows.items():
            if callee := run.callee_flows.get(key):
                if callee not in own:
                    alone = self._units[callee].run if callee in self._units else None
                    own[callee] = (
                        {(*each[:2], each[3]) for each in alone.flows if each not in alone.callee_flows}
                        if alone
                        else set()
                    )
                if (*key[:2], key[3]) in own[callee]:
                    continue
            yield flow

    def read(self, number: int) -> Reading:
        self._reach_fixed_point()
        codebase = self._codebases[number]
        keys = [*codebase.modules, *sorted(codebase.defined), *map(id, codebase.scripts)]
        runs = [run for key in keys if key in self._units and (run := self._units[key].run)]
        jobs, commands = self._jobs[number]
        runs += [unit.run for unit in commands if unit.run]
        outcomes: list[tuple[object, Outcome]] = [each for run in runs for each in run.outcomes.items()]
        outcomes += [(None, outcome) for outcome in codebase.unread]
        for module in codebase.modules:
            if module.fault:
                place = Place(module.context.process, module.context.file, module.span.line)
                outcome = Outcome.unparsed(place, module.fault, module.span.mentions(), module.kind.upper())
                outcomes.append((None, outcome))
        resolved_by_caller = {
            statement
            for unit in (*self._units.values(), *(unit for _, units in self._jobs for unit in units))
            if unit.run
            for statement in unit.run.resolved_by_caller
        }
        flows = (flow for run in runs for flow in self._flows(run))
        reading = coverage.reading(flows, _usages(runs), outcomes, resolved_by_caller)
        of_modules = {
            key: unit.run for key, unit in self._units.items() if isinstance(key, Module) and unit.run
        }
        found = [*objects.defined(codebase, self._schema, of_modules), *objects.made(runs, self._schema)]
        reading.objects = objects.annotated(found, self.catalog)
        reading.declared = [
            each.name
            for each in found
            if each.name.whole_table.key in codebase.defined
            or each.name.whole_table.key in self.catalog.modules
        ]
        reading.defects = [
            each
            for run in runs
            for each in run.defects
            # A migration fitted the tables of its own day.
            if each.file not in codebase.migrations
            or each.process in codebase.processes
            or each.process in jobs.processes
        ]
        if codebase.migrations:
            reading.usages = [
                each
                for each in reading.usages
                if each.process in jobs.processes or not self._is_outdated(each, codebase)
            ]
        if commands:
            # The texts that one step may have are much alike, and so are their problems.
            reading.problems = list(dict.fromkeys(reading.problems))
        reading.include(jobs.notes(self.catalog))
        return reading

    def _is_outdated(self, usage: Usage, codebase: Codebase) -> bool:
        """A migration has run already, so it no longer needs what a later one took away."""
        key = usage.name.whole_table.key
        if usage.file not in codebase.migrations or usage.process in codebase.processes:
            return False
        lacks_column = (
            key in self.catalog.declared
            and usage.name.column
            and fold(usage.name.column) not in self.catalog.relation(usage.name.whole_table).positions
        )
        return bool(lacks_column) or key in self._schema.gone

    def followed(self, pieces: Iterable[Callable[[Run], None]]) -> Reading:
        """Follow code that defines nothing, such as the tasks of packages, with all the definitions."""
        self._reach_fixed_point()
        units = [Unit(follow, name=at) for at, follow in enumerate(pieces)]
        fixed_point.reach_here(units, self.catalog)
        runs = [unit.run for unit in units if unit.run]
        flows = (flow for run in runs for flow in self._flows(run))
        reading = coverage.reading(
            flows, _usages(runs), [each for run in runs for each in run.outcomes.items()]
        )
        reading.objects = objects.annotated(objects.made(runs, self._schema), self.catalog)
        reading.defects = [each for run in runs for each in run.defects]
        return reading

    def session(self, *, follow_calls: bool = True) -> Session:
        self._reach_fixed_point()
        return Session(self.catalog, follow_calls)
