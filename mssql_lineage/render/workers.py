"""Rscript processes that take commands on standard input. r/local.R is the other side."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from mssql_lineage.base.console import progress
from mssql_lineage.base.errors import RenderError
from mssql_lineage.render.rscript import Rscript, find_rscript
from mssql_lineage.render.sources import LOCAL_ENTRY

Item = TypeVar("Item")
Result = TypeVar("Result")
# R starts with a small heap, and would spend much of a short run collecting garbage.
_HEAP = {"R_NSIZE": "1500k", "R_VSIZE": "128M"}


class _Worker:
    def __init__(self, rscript: Rscript, folder: Path, number: int) -> None:
        self._reply, self._log = folder / f"reply-{number}", folder / f"log-{number}"
        try:
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [rscript.path, "--default-packages=methods", LOCAL_ENTRY, folder, self._reply],
                    env=_HEAP | rscript.env,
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

    def close(self) -> None:
        """R ends when its input does, so none outlives a killed run either."""
        self._process.communicate()


class Workers:
    def __init__(self, idle: SimpleQueue[_Worker], threads: ThreadPoolExecutor) -> None:
        self._idle, self._threads = idle, threads

    def ask(self, command: str) -> list[str]:
        worker = self._idle.get()
        try:
            return worker.ask(command)
        finally:
            self._idle.put(worker)

    def each(self, label: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Do `work` on as many items at once as there are workers, under a progress bar."""
        futures = [self._threads.submit(work, item) for item in items]
        with progress(label) as report:
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                report(done, len(futures))
        return [future.result() for future in futures]


@contextmanager
def workers(folder: Path, count: int) -> Iterator[Workers]:
    rscript = find_rscript()
    idle: SimpleQueue[_Worker] = SimpleQueue()
    with ExitStack() as stack:
        for number in range(count):
            worker = _Worker(rscript, folder, number)
            stack.callback(worker.close)
            idle.put(worker)
        threads = ThreadPoolExecutor(count)
        stack.callback(threads.shutdown, cancel_futures=True)
        yield Workers(idle, threads)
