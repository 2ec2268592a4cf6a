"""The jobs that one feed's code makes: their objects, their problems, and the commands to follow."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from mssql_lineage.model.catalog import CatalogObject, StatedStep
from mssql_lineage.model.external_names import job_name
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.tsql.jobs import schedules, steps
from mssql_lineage.tsql.jobs.model import Job, in_order, number
from mssql_lineage.tsql.jobs.msdb import Author, Msdb
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.job_calls import JobCall
from mssql_lineage.tsql.state.outcome import Place
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.syntax.tokens import shown
from mssql_lineage.tsql.syntax.words import HOLE

#: What SSMS writes for none.
_NO_DESCRIPTION = "No description available."


def _brought_about(calls: list[JobCall], own_calls: Mapping[Name, list[JobCall]]) -> list[JobCall]:
    """Without the calls that a called procedure makes whoever calls it."""

    def is_callees(call: JobCall) -> bool:
        own = own_calls.get(call.callee, []) if call.callee else []
        return any(each[:4] == call[:4] and _text(each) == _text(call) for each in own)

    return [call for call in calls if not is_callees(call)]


def _as_template(call: JobCall) -> JobCall:
    """A call in a procedure whose callers name the job. Without them it makes none."""
    is_open = HOLE in call.values.get("job_name", "")
    return call._replace(values=call.values | {"job_name": HOLE}, is_template=True) if is_open else call


def _text(call: JobCall) -> str:
    return call.command.text if call.command else ""


def _texts(job: Job) -> set[str]:
    return {command.text for step in job.steps for command, _ in step.commands}


def _object(job: Job) -> CatalogObject:
    is_enabled, name = bool(number(job.values, "enabled", 1)), shown(job.name)
    description = shown(job.values.get("description", "").strip(HOLE)).replace(_NO_DESCRIPTION, "").strip()
    stated = {
        job.process(step): StatedStep(job.process(step), tuple(map(job.process, after)), "", step.place.line)
        for step, after in in_order(job)[0].items()
    }
    times = (schedules.in_words(each, job_is_enabled=is_enabled) for each in job.schedules)
    return CatalogObject(
        job_name(job.system, name),
        "job",
        description=description if is_enabled else f"Disabled. {description}".strip(),
        file=job.place.file,
        line=job.place.line,
        process=name,
        steps=tuple(stated.values()),
        schedules=tuple(dict.fromkeys(times)),
    )


class FeedJobs:
    def __init__(self, authors: list[Author]) -> None:
        self._msdb = Msdb(authors)
        self.processes = {job.process(step) for job in self._msdb.jobs.values() for step in job.steps}

    def commands(self) -> Iterator[Callable[[Run], None]]:
        for job in self._msdb.jobs.values():
            for step in job.steps:
                for command, values in step.commands:
                    yield partial(
                        steps.follow, command, values, job.system, job.process(step), among=len(step.commands)
                    )
        seen = set()
        for call in self._msdb.strays:
            key = (call.command, call.values.get("database_name"), call.values.get("subsystem"))
            if call.command and key not in seen and not call.is_template:
                seen.add(key)
                yield partial(steps.follow, call.command, call.values, call.system, call.place.process)

    def _problems(self, catalog: Catalog) -> Iterator[Problem]:
        def problem(place: Place, cause: str, texts: set[str]) -> Problem:
            names = tuple(sorted(steps.mentions("\n".join(texts), catalog)))
            return Problem(place.file, f"line {place.line}", cause, place.process, names)

        strays: dict[Place, set[str]] = {}
        for call in self._msdb.strays:
            strays.setdefault(call.place, set()).update([_text(call)] if call.is_template else [])
        for place, texts in strays.items():
            yield problem(place, "EXEC: the job of this step is known only at run time", texts)
        for old, new in self._msdb.replaced:
            if lost := _texts(old) - _texts(new):
                cause = (
                    f"the job '{shown(old.name)}' has other steps in {new.place.file}, and only those count"
                )
                yield problem(old.place, cause, lost)

    def notes(self, catalog: Catalog) -> Reading:
        jobs = self._msdb.jobs.values()
        remarks = [
            f"No step of the job '{shown(job.name)}' leads to: {', '.join(step.name for step in unreached)}."
            for job in jobs
            if job.added_by is not None and (unreached := in_order(job)[1])
        ]
        return Reading(
            problems=list(self._problems(catalog)), objects=list(map(_object, jobs)), remarks=remarks
        )


def jobs_of(feeds: list[list[Author]]) -> Iterator[FeedJobs]:
    """A job that a procedure makes of its arguments belongs to the feed that calls it."""
    own = {each.module: each.calls for authors in feeds for each in authors if each.module}
    feeds = [[each._replace(calls=_brought_about(each.calls, own)) for each in authors] for authors in feeds]
    called = {call.callee for authors in feeds for each in authors for call in each.calls if call.callee}
    for authors in feeds:
        yield FeedJobs(
            [
                each._replace(calls=list(map(_as_template, each.calls))) if each.module in called else each
                for each in authors
            ]
        )
