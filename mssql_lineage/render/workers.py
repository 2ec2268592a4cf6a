"""Rscript processes that take commands on standard input. r/local.R is the other side."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from queue import SimpleQueue
from typing import Self, TypeVar

from mssql_lineage.base.console import progress
from mssql_lineage.base.errors import RenderError
from mssql_lineage.render.rscript import Rscript
from mssql_lineage.render.sources import LOCAL_ENTRY

Item = TypeVar("Item")
Result = TypeVar("Result")
# R starts with a small heap, and would spend much of a short run collecting garbage.
_HEAP = {"R_NSIZE": "600k", "R_VSIZE": "64M"}
# Each worker has one core. With glibc, a page's pixels reuse the memory of the page before.
_ONE_CORE = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "200000000"}
_layouts = ContextVar("layouts", default="")


@contextmanager
def sharing_layouts() -> Iterator[None]:
    """Within this, a picture that is drawn twice is cut into pages and laid out once."""
    with tempfile.TemporaryDirectory(prefix="mssql-lineage-") as folder:
        before = _layouts.set(folder)
        try:
            yield
        finally:
            _layouts.reset(before)


class _Worker:
    def __init__(self, rscript: Rscript, folder: Path, number: int) -> None:
        self._reply, self._log = folder / f"reply-{number}", folder / f"log-{number}"
        try:
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [rscript.path, "--default-packages=base", LOCAL_ENTRY, folder, self._reply],
                    env=_HEAP | _ONE_CORE | rscript.env | {"LINEAGE_LAYOUTS": _layouts.get()},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                )
        except OSError as error:
            raise RenderError(f"Cannot run {rscript.path}: {error.strerror}.") from error

    def ask(self, command: str) -> list[str]:
        process = self._process
        assert process.stdin and process.stdout
        with suppress(OSError):
            process.stdin.write(f"{command}\n".encode("ascii"))
            process.stdin.flush()
        # A user's R profile may print too.
        if not any(line.strip() == b"lineage-done" for line in process.stdout):
            code = process.wait()
            said = " ".join(self._log.read_text("utf-8", "replace").split())[-500:]
            raise RenderError(f"R stopped with exit code {code}. {said}".strip())
        failure, *reply = self._reply.read_bytes().decode(errors="replace").split("\0")[:-1]
        if failure:
            raise RenderError(failure)
        return reply

    def stop(self) -> None:
        """R ends when its input does, so none outlives a killed run either."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def wait(self) -> None:
        with self._process as process:
            assert process.stdout
            process.stdout.read()


class Workers:
    """Starts with one worker."""

    def __init__(self, rscript: Rscript, folder: Path) -> None:
        self._rscript, self._folder = rscript, folder
        self._all: list[_Worker] = []
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        self.grow_to(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        for worker in self._all:
            worker.stop()
        for worker in self._all:
            worker.wait()

    def grow_to(self, count: int) -> None:
        for number in range(len(self._all), count):
            self._all.append(_Worker(self._rscript, self._folder, number))
            self._idle.put(self._all[-1])

    def ask(self, command: str) -> list[str]:
        worker = self._idle.get()
        try:
            return worker.ask(command)
        finally:
            self._idle.put(worker)

    def each(self, label: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Do `work` on as many items at once as there are workers, under a progress bar."""
        threads = ThreadPoolExecutor(len(self._all))
        try:
            futures = [threads.submit(work, item) for item in items]
            with progress(label) as report:
                for done, future in enumerate(as_completed(futures), 1):
                    future.result()
                    report(done, len(futures))
        finally:
            threads.shutdown(cancel_futures=True)
        return [future.result() for future in futures]
