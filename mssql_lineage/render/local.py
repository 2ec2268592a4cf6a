"""Draws pictures on this machine, by running r/ through Rscript."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mssql_lineage.errors import RenderError
from mssql_lineage.model import Flow, Name, fold
from mssql_lineage.render.picture import Picture
from mssql_lineage.render.rscript import find_rscript
from mssql_lineage.resources import resource

COLUMNS = (*(f"{end}_{part}" for end in ("source", "target") for part in Name._fields), "process", "kind")


class Job(NamedTuple):
    """The arguments of `draw`."""

    flows: Iterable[Flow]
    places: Iterable[Name]
    picture: Picture
    output: Path


def draw(flows: Iterable[Flow], places: Iterable[Name], picture: Picture, output: Path) -> list[Path]:
    """Draw the picture's levels into the folder `output`, and return the files.

    `flows` may hold more than the picture needs. `places` are the databases of the whole store:
    they fix the colours, so that these are the same in every picture.
    """
    return draw_many([Job(flows, places, picture, output)])[0]


def draw_many(jobs: Sequence[Job]) -> list[list[Path]]:
    """Like `draw` for each job, with one start of R."""
    for job in jobs:
        try:
            job.output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise RenderError(f"Cannot write to the folder {job.output}: {error.strerror}.") from error
    sources = definition_files()
    request = [str(len(sources)), *map(str, sources), str(len(jobs))]
    for job in jobs:
        request += _job_strings(job)
    reply = _run_r(request)
    if failure := next(filter(None, reply[::2]), None):
        raise RenderError(failure)
    return [
        [job.output / name for name in names.splitlines()]
        for job, names in zip(jobs, reply[1::2], strict=True)
    ]


def definition_files() -> list[Path]:
    """The files that together define `render_lineage`."""
    return sorted(path for path in resource("r").glob("*.R") if path.name != "local.R")


def _job_strings(job: Job) -> Iterator[str]:
    options = job.picture.options() | {"output_dir": os.fspath(job.output.absolute())}
    wanted = job.picture.process
    # R cannot fold case beyond ASCII, so it gets the process in one spelling.
    rows: list[tuple[str, ...]] = [
        (
            *flow.source,
            *flow.target,
            wanted if fold(flow.process) == fold(wanted) else flow.process,
            flow.kind,
        )
        for flow in job.flows
    ]
    rows += [(*Name(place.system, place.database), *Name(""), "", "place") for place in job.places]
    yield from (str(len(options)), *options, *map(str, options.values()))
    yield from (str(len(COLUMNS)), *COLUMNS, str(len(rows)))
    for row in rows:
        yield from row


def _run_r(strings: list[str]) -> list[str]:
    rscript = find_rscript()
    # No R string can hold NUL.
    text = "".join(string.replace("\0", "\ufffd") + "\0" for string in strings)
    with tempfile.TemporaryDirectory(prefix="mssql-lineage-") as folder:
        request, reply = Path(folder, "request"), Path(folder, "reply")
        request.write_bytes(text.encode("utf-8", "surrogateescape"))
        command: list[str | Path] = [
            rscript.path,
            "--default-packages=methods",
            resource("r", "local.R"),
            request,
            reply,
        ]
        try:
            run = subprocess.run(command, env=rscript.env, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise RenderError(f"Cannot run {rscript.path}: {error.strerror}.") from error
        if run.returncode != 0 or not reply.exists():
            said = " ".join(run.stderr.decode(errors="replace").split())[-500:]
            raise RenderError(f"R stopped with exit code {run.returncode}. {said}".strip())
        return reply.read_bytes().decode(errors="replace").split("\0")[:-1]
