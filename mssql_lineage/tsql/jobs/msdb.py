"""Does to a feed's jobs what its calls of msdb's procedures would, and gives the jobs that are left."""

from typing import NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.jobs.model import Job, JobStep, number
from mssql_lineage.tsql.state.job_calls import JobCall
from mssql_lineage.tsql.syntax.words import HOLE


class Author(NamedTuple):
    """A script or procedure that has such calls."""

    calls: list[JobCall]
    #: None for a script.
    module: Name | None
    is_migration: bool


def _key(call: JobCall, parameter: str) -> tuple[str, str]:
    return fold(call.system), fold(call.values.get(parameter, HOLE).strip())


class Msdb:
    def __init__(self, authors: list[Author]) -> None:
        self.jobs: dict[tuple[str, str], Job] = {}
        #: The calls that give a command to a job whose name is not known.
        self.strays: list[JobCall] = []
        #: Each definition that another file's took the place of, and that other one.
        self.replaced: list[tuple[Job, Job]] = []
        self._schedules: dict[tuple[str, str], dict[str, str]] = {}
        # Only migrations have an order. Elsewhere, what makes a job comes before what changes it.
        for author in sorted(authors, key=self._rank):
            self._author = author
            for call in author.calls:
                self._apply(call)

    @staticmethod
    def _rank(author: Author) -> int:
        procedures = {call.procedure for call in author.calls}
        if author.is_migration or "sp_add_job" in procedures:
            return 0
        return 1 if procedures & {"sp_add_jobstep", "sp_add_schedule", "sp_add_jobschedule"} else 2

    def _apply(self, call: JobCall) -> None:
        key = _key(call, "job_name")
        job = self.jobs.get(key)
        if call.procedure in ("sp_add_schedule", "sp_update_schedule"):
            self._set_schedule(call)
        elif not key[1].strip(HOLE):
            self.strays += [call] if call.command else []
        elif call.procedure == "sp_add_job":
            self._add_job(call, job)
        elif call.procedure == "sp_add_jobstep":
            self._add_step(call, job or self._new_job(call))
        elif call.procedure == "sp_update_jobstep" and (job or call.command):
            self._update_step(call, job or self._new_job(call))
        elif job:
            self._change(call, job)

    def _new_job(self, call: JobCall) -> Job:
        job = Job(call.system, call.values["job_name"].strip(), call.place)
        self.jobs[_key(call, "job_name")] = job
        return job

    def _add_job(self, call: JobCall, known: Job | None) -> None:
        """Within one script, a second sp_add_job is another arm of an IF or another round of a loop."""
        is_again = known and known.added_by is not None and known.added_by is not self._author
        job = self._new_job(call) if is_again or not known else known
        if known and is_again and not self._author.is_migration:
            self.replaced.append((known, job))
        job.values, job.place = dict(call.values), call.place
        job.added_by, job.batch = self._author, call.batch

    def _add_step(self, call: JobCall, job: Job) -> None:
        name = _key(call, "step_name")[1]
        wanted = number(call.values, "step_id") or (job.steps[-1].number + 1 if job.steps else 1)
        step = next((each for each in job.steps if fold(each.values.get("step_name", "")) == name), None)
        if not step or (HOLE in name and step.place != call.place):
            job.insert(step := JobStep(wanted, call.place, dict(call.values)))
        if call.command and (call.command, call.values) not in step.commands:
            step.commands.append((call.command, call.values))

    def _is_lasting(self, job: Job) -> bool:
        """A procedure that changes another's job does so only at times, as when it disables it for a load."""
        return not self._author.module or job.added_by is self._author

    def _update_step(self, call: JobCall, job: Job) -> None:
        wanted = number(call.values, "step_id")
        if not (step := job.step(wanted)):
            if call.command:
                self._add_step(call, job)
            return
        values = {**step.values, **call.values}
        if self._is_lasting(job):
            step.values = values
            step.commands = [] if call.command else [(text, own | call.values) for text, own in step.commands]
        step.commands += [(call.command, values)] if call.command else []

    def _is_deleted(self, call: JobCall, job: Job) -> bool:
        """Not by a script that uninstalls, nor after an error, nor once the job has been run."""
        if job.added_by is not self._author:
            return self._author.is_migration and not self._author.module
        on_error = call.is_conditional and call.batch == job.batch
        return not (self._author.module or job.was_started or on_error)

    def _change(self, call: JobCall, job: Job) -> None:
        schedule = _key(call, "schedule_name")
        match call.procedure:
            case "sp_start_job":
                job.was_started = True
            case "sp_delete_job" if self._is_deleted(call, job):
                del self.jobs[_key(call, "job_name")]
            case "sp_add_jobschedule":
                self._schedules[schedule] = dict(call.values)
                job.schedules.append(self._schedules[schedule])
            case "sp_attach_schedule":
                named = {"schedule_name": call.values.get("schedule_name", HOLE)}
                job.schedules.append(self._schedules.setdefault(schedule, named))
            case _ if not self._is_lasting(job):
                pass
            case "sp_detach_schedule":
                job.schedules = [s for s in job.schedules if fold(s.get("schedule_name", "")) != schedule[1]]
            case "sp_update_job":
                job.values |= call.values
                if HOLE not in call.values.get("new_name", HOLE):
                    job.name = call.values["new_name"].strip()
                    self.jobs[_key(call, "new_name")] = self.jobs.pop(_key(call, "job_name"))
            case "sp_delete_jobstep":
                wanted = number(call.values, "step_id", -1)
                for step in [each for each in job.steps if wanted in (0, each.number)]:
                    job.remove(step)

    def _set_schedule(self, call: JobCall) -> None:
        """Schedules may share a name. One that has only a name was attached before it was made."""
        key = _key(call, "schedule_name")
        known = self._schedules.get(key)
        if call.procedure == "sp_add_schedule":
            self._schedules[key] = known if known and len(known) == 1 else {}
            self._schedules[key].update(call.values)
        elif known and not self._author.module:
            known.update(call.values)
            if "new_name" in call.values:
                known["schedule_name"] = call.values["new_name"]
                self._schedules[_key(call, "new_name")] = known
