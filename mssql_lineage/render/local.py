"""Draws pictures on this machine, by running r/ through Rscript."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.base.errors import RenderError
from mssql_lineage.base.files import replacing
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.render import byte_code, record
from mssql_lineage.render.picture import Picture
from mssql_lineage.render.png import png_of
from mssql_lineage.render.rscript import find_rscript
from mssql_lineage.render.sources import definition_files
from mssql_lineage.render.workers import Workers

COLUMNS = (*(f"{end}_{part}" for end in ("source", "target") for part in Name._fields), "process", "kind")
#: From this size of a job's request on, more starts of R pay for themselves.
_LARGE_BYTES = 50_000
_CHEAP_LEVELS = ("system", "database", "schema", "table")
#: Each worker takes a few hundred MB.
_MOST_WORKERS = 8


class Job(NamedTuple):
    """What to draw, as `draw` describes it."""

    flows: Iterable[Flow]
    places: Iterable[Name]
    picture: Picture
    output: Path
    stated: Iterable[tuple[str, ...]] = ()


def draw(
    flows: Iterable[Flow],
    places: Iterable[Name],
    picture: Picture,
    output: Path,
    stated: Iterable[tuple[str, ...]] = (),
    untouched: Collection[Path] = (),
) -> list[Path]:
    """Draw the picture's levels into the folder `output`, and return the files.

    `flows` may hold more than the picture needs. `places` are the databases of the whole store:
    they fix the colours, so that these are the same in every picture. `stated` has the rows of
    stated.py, for the process level. `untouched` files are known to be as they were drawn.
    """
    return draw_many([Job(flows, places, picture, output, stated)], untouched=untouched)[0]


class _Task(NamedTuple):
    """One file to draw. `saved` is the name under which R keeps its pages."""

    job: int
    path: Path
    plan: str
    saved: str


def draw_many(
    jobs: Sequence[Job],
    has: Callable[[Path, str], bool] = lambda path, plan: False,
    untouched: Collection[Path] = (),
) -> list[list[Path]]:
    """Like `draw` for each job, with at most one start of R for each core.

    A file is listed but not drawn if the caller `has` it elsewhere, from a plan with that digest.
    """
    files: list[list[Path]] = [[] for _ in jobs]
    try:
        # R starts while the flows are still being read.
        with (
            tempfile.TemporaryDirectory(prefix="mssql-lineage-") as scratch,
            first_worker(Path(scratch)) as pool,
        ):
            steps = _write_requests(jobs, Path(scratch))
            large = any(Path(scratch, f"job-{job}").stat().st_size > _LARGE_BYTES for job, _ in steps)
            pool.grow_to(min(cores(), _MOST_WORKERS if large else (len(steps) + 3) // 4))
            tasks = _plan(jobs, steps, pool)
            wanted = [task for task in tasks if not has(task.path, task.plan)]
            _draw_changed(wanted, untouched, pool, Path(scratch))
    except OSError as error:
        raise RenderError(f"Cannot write to {error.filename or 'the disk'}: {error.strerror}.") from error
    for task in tasks:
        files[task.job].append(task.path)
    return files


def first_worker(scratch: Path) -> Workers:
    sources, rscript = definition_files(), find_rscript()
    write_strings(scratch / "sources", [str(len(sources)), *map(str, sources)])
    byte_code.supply(rscript, scratch)
    return Workers(rscript, scratch)


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return min(len(usable(0)) if usable else os.cpu_count() or 1, _MOST_WORKERS)


def _write_requests(jobs: Sequence[Job], scratch: Path) -> list[tuple[int, str]]:
    """Return the steps of planning: a job, and its levels. A large job's costly levels have their own."""
    steps = []
    for number, job in enumerate(jobs):
        try:
            job.output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise RenderError(f"Cannot write to the folder {job.output}: {error.strerror}.") from error
        size = write_strings(scratch / f"job-{number}", job_strings(job))
        levels = list(dict.fromkeys(job.picture.levels))
        costly = [level for level in levels if size > _LARGE_BYTES and level not in _CHEAP_LEVELS]
        runs = groupby(levels, key=lambda level: level if level in costly else "")
        steps += [(number, ",".join(some)) for _, some in runs]
    return steps


def _plan(jobs: Sequence[Job], steps: list[tuple[int, str]], pool: Workers) -> list[_Task]:
    commands = [f"plan job-{job} {levels} task-{step}" for step, (job, levels) in enumerate(steps)]
    # The finest level takes longest, so it starts first.
    replies = pool.each("Planning pages", pool.ask, commands[::-1])[::-1]
    return [
        _Task(job, jobs[job].output / name, plan, f"task-{step}-{number}")
        for step, ((job, _), reply) in enumerate(zip(steps, replies, strict=True))
        for number, (name, plan) in enumerate(zip(reply[::2], reply[1::2], strict=True), 1)
    ]


def _draw_changed(tasks: list[_Task], untouched: Collection[Path], pool: Workers, scratch: Path) -> None:
    latest = {task.path: task for task in tasks}
    plans: dict[Path, dict[str, str]] = {}
    for path, task in latest.items():
        plans.setdefault(path.parent, {})[path.name] = task.plan
    stale = {folder / name for folder in plans for name in record.begin(folder, plans[folder], untouched)}
    pages: dict[tuple[Path, str], list[_Task]] = {}
    for path, task in latest.items():
        if path in stale:
            pages.setdefault((path.with_suffix(""), task.plan), []).append(task)
    drawn = pool.each("Drawing pages", lambda page: _draw_page(page, pool, scratch), [*pages.values()][::-1])
    digests: dict[Path, dict[str, str]] = {folder: {} for folder in plans}
    for path, digest in chain.from_iterable(drawn):
        digests[path.parent][path.name] = digest
    for folder, names in plans.items():
        record.finish(folder, names, digests[folder])


def _draw_page(formats: list[_Task], pool: Workers, scratch: Path) -> list[tuple[Path, str]]:
    """Return the digest of each file."""
    if size := pool.ask(" ".join(["draw", *(task.saved for task in formats)])):
        task = formats[-1]
        pixels = scratch / f"{task.saved}.tiff"
        with replacing(task.path) as draft:
            draft.write_bytes(png_of(pixels, int(size[0]), int(size[1])))
        pixels.unlink()
    return [(task.path, record.file_digest(task.path)) for task in formats]


def job_rows(job: Job) -> list[tuple[str, ...]]:
    """The renderer's input, in the order of COLUMNS."""
    wanted = job.picture.process
    # R cannot fold case beyond ASCII, so it gets the process in one spelling.
    rows: list[tuple[str, ...]] = [
        (*source, *target, wanted if wanted and fold(process) == fold(wanted) else process, kind)
        for source, target, process, kind, _, _, _ in job.flows
    ]
    rows += job.stated
    return rows + [(*Name(place.system, place.database), *Name(""), "", "place") for place in job.places]


def job_strings(job: Job) -> Iterator[str]:
    options = job.picture.options() | {"output_dir": os.fspath(job.output.absolute())}
    options["front_only"] = int(job.picture.front_only)
    rows = job_rows(job)
    head = (str(len(options)), *options, *map(str, options.values()), str(len(COLUMNS)), *COLUMNS)
    return chain(head, [str(len(rows))], *rows)


def write_strings(path: Path, strings: Iterable[str]) -> int:
    # No R string can hold NUL.
    listed = list(strings)
    text = "\0".join(listed) + "\0"
    if text.count("\0") > len(listed):
        text = "\0".join([string.replace("\0", "\ufffd") for string in listed]) + "\0"
    return path.write_bytes(text.encode("utf-8", "surrogateescape"))
