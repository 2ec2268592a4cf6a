"""Draws thousands of small SVG pictures, while the caller works on those that are done.

R gets many in one command and answers with their text, so a picture costs no file, plan or record.
"""

import tempfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from itertools import chain
from pathlib import Path

from mssql_lineage.render import local
from mssql_lineage.render.workers import Workers

_CHUNK = 25


def _pictures(reply: list[str]) -> Iterator[dict[str, str]]:
    strings = iter(reply)
    for count in strings:
        yield {next(strings): next(strings) for _ in range(int(count))}


class Drawing(ExitStack):
    """R starts with the first jobs, and ends with the block."""

    def __init__(self) -> None:
        super().__init__()
        self._jobs: list[local.Job] = []
        self._running = deque[Future[list[str]]]()
        self._sent = 0

    @cached_property
    def _started(self) -> tuple[Path, Workers, ThreadPoolExecutor]:
        scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="mssql-lineage-")))
        pool, threads = self.enter_context(local.first_worker(scratch)), ThreadPoolExecutor(local.cores())
        self.callback(threads.shutdown, cancel_futures=True)
        return scratch, pool, threads

    def add(self, job: local.Job) -> None:
        """One in the site's format. Its `output` is not used."""
        self._jobs.append(job)
        if len(self._jobs) == _CHUNK:
            self._send()

    def _send(self) -> None:
        scratch, pool, threads = self._started
        self._sent += 1
        pool.grow_to(min(self._sent, local.cores()))
        name = f"jobs-{self._sent}"
        local.write_strings(scratch / name, chain.from_iterable(map(local.job_strings, self._jobs)))
        self._running.append(threads.submit(pool.ask, f"texts {name} {len(self._jobs)}"))
        self._jobs = []

    def texts(self) -> Iterator[dict[str, str]]:
        """For each job in turn, the text of each of its files."""
        if self._jobs:
            self._send()
        while self._running:
            yield from _pictures(self._running.popleft().result())
