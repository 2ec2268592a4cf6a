"""A job as msdb holds it, and the order in which its steps run."""

from dataclasses import dataclass, field

from mssql_lineage.tsql.state.job_calls import Command
from mssql_lineage.tsql.state.outcome import Place
from mssql_lineage.tsql.syntax.tokens import shown
from mssql_lineage.tsql.syntax.words import HOLE

#: What follows a step: the values of `on_success_action` and `on_fail_action`.
QUIT, NEXT, GO_TO = 1, 3, 4
ENDS = ("on_success", "on_fail")


def number(values: dict[str, str], name: str, default: int = 0) -> int:
    text = values.get(name, "").strip()
    return int(text) if text.isdecimal() and len(text) < 11 else default


@dataclass(eq=False)
class JobStep:
    number: int
    place: Place
    #: By the parameters of sp_add_jobstep.
    values: dict[str, str] = field(default_factory=dict)
    #: Each command that it may have, with the values that came with it.
    commands: list[tuple[Command, dict[str, str]]] = field(default_factory=list)

    @property
    def name(self) -> str:
        name = self.values.get("step_name", HOLE).strip()
        return shown(name) if name.strip(HOLE) else f"step {self.number}"


@dataclass(eq=False)
class Job:
    system: str
    name: str
    place: Place
    #: By the parameters of sp_add_job.
    values: dict[str, str] = field(default_factory=dict)
    steps: list[JobStep] = field(default_factory=list)
    schedules: list[dict[str, str]] = field(default_factory=list)
    #: The script or procedure, and the batch, of its sp_add_job.
    added_by: object = None
    batch: int = 0
    was_started: bool = False

    def process(self, step: JobStep) -> str:
        return f"{shown(self.name)} / {step.name}"

    def step(self, wanted: int) -> JobStep | None:
        return next((each for each in self.steps if each.number == wanted), None)

    def _renumber(self, first: int, by: int) -> None:
        """As msdb does, it also moves the jumps to these steps."""
        for step in self.steps:
            step.number += by if step.number >= first else 0
            for end in ENDS:
                if (target := number(step.values, f"{end}_step_id")) >= first:
                    step.values[f"{end}_step_id"] = str(target + by)

    def insert(self, step: JobStep) -> None:
        if self.step(step.number):
            self._renumber(step.number, 1)
        self.steps.append(step)
        self.steps.sort(key=lambda each: each.number)

    def remove(self, step: JobStep) -> None:
        self.steps.remove(step)
        for other in self.steps:
            for end in ENDS:
                jump = number(other.values, f"{end}_action"), number(other.values, f"{end}_step_id")
                if jump == (GO_TO, step.number):
                    other.values[f"{end}_action"] = str(QUIT)
        self._renumber(step.number + 1, -1)


def _successors(job: Job) -> dict[JobStep, list[JobStep]]:
    by_number = {step.number: step for step in job.steps}
    found: dict[JobStep, list[JobStep]] = {step: [] for step in job.steps}
    for at, step in enumerate(job.steps):
        for end in ENDS:
            action = number(step.values, f"{end}_action", NEXT if f"{end}_action" in step.values else QUIT)
            if action == NEXT:
                found[step] += job.steps[at + 1 : at + 2]
            elif action == GO_TO and (target := by_number.get(number(step.values, f"{end}_step_id"))):
                found[step].append(target)
    return found


def _reached(start: JobStep, successors: dict[JobStep, list[JobStep]], seen: set[JobStep]) -> list[JobStep]:
    """The steps not yet seen that it leads to, in reverse postorder: only a loop's jump goes backward."""
    ended, path = [], [(start, iter(successors[start]))]
    seen.add(start)
    while path:
        if step := next((each for each in path[-1][1] if each not in seen), None):
            seen.add(step)
            path.append((step, iter(successors[step])))
        else:
            ended.append(path.pop()[0])
    return ended[::-1]


def in_order(job: Job) -> tuple[dict[JobStep, list[JobStep]], list[JobStep]]:
    """Each step with those that lead to it, and the steps that the job's first does not lead to."""
    successors, seen = _successors(job), set[JobStep]()
    first = job.step(number(job.values, "start_step_id", 1))
    starts = ([first] if first else []) + job.steps
    chains = [_reached(start, successors, seen) for start in starts if start not in seen]
    after: dict[JobStep, list[JobStep]] = {step: [] for chain in chains for step in chain}
    for chain in chains:
        positions = {step: at for at, step in enumerate(chain)}
        for step in chain:
            for later in dict.fromkeys(successors[step]):
                if positions.get(later, -1) > positions[step]:
                    after[later].append(step)
    return after, [step for chain in chains[1:] for step in chain]
