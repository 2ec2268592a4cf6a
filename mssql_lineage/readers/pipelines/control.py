"""Follows pipelines: their containers, their variables, and the pipelines that they call."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from mssql_lineage.base.limits import MAX_ACTIVITY_RUNS, MAX_PIPELINE_NESTING
from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines import activities, parameters, steps
from mssql_lineage.readers.pipelines.activity_step import ActivityStep, Findings
from mssql_lineage.readers.pipelines.calls import Pipeline, Pipelines
from mssql_lineage.readers.pipelines.documents import Json, get, part, parts, word
from mssql_lineage.readers.pipelines.repeats import Repeats
from mssql_lineage.readers.pipelines.resources import activities_in
from mssql_lineage.readers.pipelines.values import OneOf, SomeOf, as_text, bounded, identity, is_known
from mssql_lineage.tsql.state.step import MOST_FOLLOWED, Run
from mssql_lineage.tsql.statements.interpreter import new_run
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable

_RETURNED = "pipelineReturnValue"


@dataclass
class _Scope:
    """One run of a pipeline, at one of its containers."""

    pipeline: Pipeline
    #: What `pipeline()` gives.
    run: Json
    variables: Json
    process: str
    outputs: Json = field(default_factory=dict)
    item: Any = HOLE
    #: This run is made only for the activities that no other run has reached.
    fills_gaps: bool = False


class Control:
    def __init__(self, run: Run, findings: Findings, pipelines: Pipelines) -> None:
        self._run, self._findings, self._pipelines = run, findings, pipelines
        self._holes = findings.holes
        #: The ids of the activities that have been followed, and those that had been before this run.
        self._reached: set[int] = set()
        self._done: set[int] = set()
        #: What each pipeline returned for each set of parameters.
        self._returned: dict[tuple[Pipeline, str], Any] = {}
        self._repeats = defaultdict[Pipeline, Repeats](Repeats)
        self._open: list[Pipeline] = []
        self._budget = MAX_ACTIVITY_RUNS
        #: The processes whose flows may depend on what a caller passes, folded.
        self.varying: set[str] = set()

    def follow_all(self) -> None:
        """A pipeline that others start is followed for each start. Any other has its defaults."""
        for pipeline in self._pipelines.all:
            for passed in pipeline.passed or ([] if pipeline.is_called else [{}]):
                self._call(pipeline, passed)
        for pipeline in sorted(self._pipelines.all, key=lambda each: each.is_called):
            if self._has_gaps(pipeline.activities):
                self._done = set(self._reached)
                self._follow(pipeline, (pipeline.passed or [{}])[0], fills_gaps=True)

    def _has_gaps(self, arm: list[Json]) -> bool:
        return any(id(each) not in self._reached for each in activities_in(arm))

    def _call(self, pipeline: Pipeline, passed: Json) -> Any:
        key = pipeline, identity(passed)
        if key not in self._returned:
            repeats = self._repeats[pipeline]
            if repeats.cover(passed, self._holes, self._run, partial(self._trial, pipeline)):
                return HOLE
            with repeats.watching(self._run, passed):
                self._returned[key] = self._follow(pipeline, passed)
        return self._returned[key]

    def _trial(self, pipeline: Pipeline, passed: Json) -> Run | None:
        """A run that is kept apart. None if the pipeline returns values, as they may depend on any other."""
        written = {file: dict(columns) for file, columns in self._findings.written.items()}
        findings = replace(self._findings, objects={}, unplaced={}, written=written, data_flows=set())
        trial = Control(new_run(self._run.catalog), findings, self._pipelines)
        trial._open, trial._budget, trial._reached = list(self._open), self._budget, set(self._reached)
        returned = trial._follow(pipeline, passed)
        self._budget = trial._budget
        return trial._run if returned == HOLE else None

    def _follow(self, pipeline: Pipeline, passed: Json, *, fills_gaps: bool = False) -> Any:
        own, factory = pipeline.resource.properties, pipeline.factory
        run = {
            "parameters": parameters.bound(part(own, "parameters"), passed),
            "globalParameters": parameters.bound(factory.global_parameters, {}, "value"),
            "Pipeline": pipeline.resource.name,
        }
        declared = part(own, "variables")
        blank = {
            name: {"array": [], "string": ""}.get(word(each, "type").lower())
            for name, each in declared.items()
            if get(each, "defaultValue") is None
        }
        variables = {fold(name): value for name, value in parameters.bound(declared, blank).items()}
        scope = _Scope(pipeline, run, variables, pipeline.process, fills_gaps=fills_gaps)
        self._open.append(pipeline)
        try:
            self._arm(pipeline.activities, scope)
        finally:
            self._open.pop()
        return scope.variables.get(fold(_RETURNED), HOLE)

    def _arm(self, arm: list[Json], scope: _Scope) -> None:
        for activity in steps.in_order(arm):
            if steps.is_active(activity):
                self._activity(activity, scope)
            else:
                self._reached.update(map(id, activities_in([activity])))

    def _activity(self, activity: Json, scope: _Scope) -> None:
        self._budget -= id(activity) in self._reached
        self._reached.add(id(activity))
        is_replay = scope.fills_gaps and id(activity) in self._done
        # What has been followed is followed again only for the values that it leaves.
        run = new_run(self._run.catalog) if is_replay else self._run
        run.budget = MOST_FOLLOWED
        findings = replace(self._findings, objects={}, unplaced={}) if is_replay else self._findings
        process, pipeline = steps.process_of(scope.process, activity), scope.pipeline
        given = {"pipeline": scope.run, "variables": scope.variables, "activity": scope.outputs}
        step = ActivityStep(
            run,
            findings,
            pipeline.factory,
            pipeline.resource.file,
            process,
            activity,
            given | {"item": scope.item},
        )
        inner, outputs = replace(scope, process=process), []
        handler = _CONTROL.get(step.kind.lower())

        def work() -> None:
            if handler:
                outputs.append(handler(self, step, inner))
                return
            for _ in step.choices.rounds():
                try:
                    outputs.append(activities.follow(step))
                except Unreadable as cause:
                    step.fault(str(cause))
                    step.outcome.parse_failed = True

        step.attempt(work, key=id(activity))
        scope.outputs[step.name] = {"output": self._holes.one_of(outputs or [HOLE])}
        if step.evaluator.used:
            self.varying.add(fold(process))

    def _values(self, step: ActivityStep, setting: Any) -> list[Any]:
        """Each value that a setting may have."""
        step.choices.restart()
        found = self._holes.one_of([bounded(step.value(setting)) for _ in step.choices.rounds()])
        return found.items if isinstance(found, OneOf) else [found]

    def _branch(self, arms: list[tuple[list[Json], bool]], scope: _Scope) -> None:
        """Follow each arm that may be taken, from the same variables."""
        ends = []
        for arm, may_run in arms:
            if may_run or (scope.fills_gaps and self._has_gaps(arm)):
                ends.append(dict(scope.variables))
                self._arm(arm, replace(scope, variables=ends[-1]))
        self._join(scope, ends)

    def _join(self, scope: _Scope, ends: list[Json]) -> None:
        for name in dict.fromkeys(name for each in ends for name in each):
            found = [each[name] for each in ends if name in each]
            is_same = all(each is found[0] for each in found)
            scope.variables[name] = found[0] if is_same else self._holes.one_of(found)

    def _if(self, step: ActivityStep, scope: _Scope) -> None:
        tests = self._values(step, get(step.settings, "expression"))
        arms = (("ifTrueActivities", False), ("ifFalseActivities", True))
        self._branch(
            [(parts(step.settings, key), any(each is not other for each in tests)) for key, other in arms],
            scope,
        )

    def _switch(self, step: ActivityStep, scope: _Scope) -> None:
        values, cases = self._values(step, get(step.settings, "on")), parts(step.settings, "cases")
        texts, labels = {as_text(each) for each in values}, [as_text(get(each, "value")) for each in cases]
        is_open, folded = not is_known(values), set(map(fold, texts))
        arms = [
            (parts(each, "activities"), is_open or fold(label) in folded)
            for each, label in zip(cases, labels, strict=True)
        ]
        self._branch([*arms, (parts(step.settings, "defaultActivities"), bool(texts - set(labels)))], scope)

    def _items(self, step: ActivityStep) -> tuple[list[Any], bool]:
        """The items of a loop, and whether those are exactly its rounds."""
        lists, items = self._values(step, get(step.settings, "items")), list[Any]()
        for each in lists:
            if isinstance(each, list | SomeOf):
                items += each if isinstance(each, list) else each.items
            else:
                items.append(self._holes.of(self._holes.sources(each)))
        is_exact = len(lists) == 1 and isinstance(lists[0], list) and bool(items)
        return items or [HOLE], is_exact

    def _loop(self, step: ActivityStep, scope: _Scope, items: list[Any], *, is_exact: bool) -> None:
        body = parts(step.settings, "activities")
        changing = {
            fold(word(each, "typeProperties", "variableName")): word(each, "type").lower()
            for each in activities_in(body)
            if word(each, "type").lower() in ("setvariable", "appendvariable")
        }
        # With rounds that cannot be counted, a variable may hold what any earlier one left.
        for name, kind in () if is_exact else changing.items():
            before = scope.variables.get(name, HOLE)
            if kind == "setvariable":
                scope.variables[name] = self._holes.of(self._holes.sources(before))
            elif isinstance(before, list):
                scope.variables[name] = SomeOf(before)
        for at, item in enumerate(items):
            if self._budget <= 0 and items[at + 1 :]:
                self._arm(body, replace(scope, item=self._holes.of(self._holes.sources(items[at:]))))
                raise Unreadable("it has too many rounds to follow each")
            self._arm(body, replace(scope, item=item))

    def _for_each(self, step: ActivityStep, scope: _Scope) -> None:
        items, is_exact = self._items(step)
        self._loop(step, scope, items, is_exact=is_exact)

    def _until(self, step: ActivityStep, scope: _Scope) -> None:
        self._loop(step, scope, [scope.item], is_exact=False)

    def _filter(self, step: ActivityStep, scope: _Scope) -> Json:
        items, is_exact = self._items(step)
        evaluator, kept = replace(step.evaluator, choices=None), []
        for item in items:
            passes = evaluator.with_given(item=item).value(get(step.settings, "condition"))
            is_exact &= isinstance(passes, bool)
            kept += [] if passes is False else [item]
        return {"value": kept if is_exact else SomeOf(kept)}

    def _set(self, step: ActivityStep, scope: _Scope) -> None:
        name, written = word(step.settings, "variableName"), get(step.settings, "value")
        if name == _RETURNED:
            pairs = ((word(each, "key"), get(each, "value")) for each in parts(step.settings, "value"))
            written = {
                key: each if word(each, "type") == "Expression" else get(each, "content")
                for key, each in pairs
            }
        value = self._holes.one_of(self._values(step, written))
        scope.variables[fold(name)] = parameters.bound({name: {}}, {name: value})[name]

    def _append(self, step: ActivityStep, scope: _Scope) -> None:
        name = fold(word(step.settings, "variableName"))
        before, added = scope.variables.get(name, HOLE), self._values(step, get(step.settings, "value"))
        if isinstance(before, list) and len(added) == 1:
            scope.variables[name] = bounded([*before, *added])
            return
        lists = before.items if isinstance(before, OneOf) else [before]
        inner = (each.items if isinstance(each, SomeOf) else each for each in lists)
        items = [item for each in inner for item in (each if isinstance(each, list) else [each])]
        scope.variables[name] = bounded(SomeOf(list({identity(i): i for i in (*items, *added)}.values())))

    def _execute(self, step: ActivityStep, scope: _Scope) -> Json:
        returned = []
        for _ in step.choices.rounds():
            child = self._pipelines.called_by(step)
            passed = bounded(step.value(part(step.settings, "parameters")))
            if scope.fills_gaps and id(step.activity) in self._done:
                returned.append(self._returned.get((child, identity(passed)), HOLE))
                continue
            is_deep = child in self._open or len(self._open) >= MAX_PIPELINE_NESTING
            if is_deep or self._budget <= 0 or not isinstance(passed, dict):
                returned.append(self._without_values(step, child))
            else:
                returned.append(self._call(child, passed))
        return {_RETURNED: self._holes.one_of(returned)}

    def _without_values(self, step: ActivityStep, child: Pipeline) -> Any:
        """Follow a child once for all the calls that are not followed one by one."""
        unknown = dict.fromkeys(part(child.resource.properties, "parameters"), HOLE)
        if (key := (child, identity(unknown))) not in self._returned:
            if len(self._open) >= 2 * MAX_PIPELINE_NESTING:
                step.may_use_anything()
                raise Unreadable("its calls are too deep to follow")
            self._returned[key] = HOLE
            self._follow(child, unknown)
        return HOLE


_CONTROL: dict[str, Callable[[Control, ActivityStep, _Scope], Any]] = {
    "ifcondition": Control._if,
    "switch": Control._switch,
    "foreach": Control._for_each,
    "until": Control._until,
    "filter": Control._filter,
    "setvariable": Control._set,
    "appendvariable": Control._append,
    "executepipeline": Control._execute,
    "invokepipeline": Control._execute,
}
