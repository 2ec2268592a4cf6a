"""Draws thousands of small SVG pictures, while the caller works on those that are done.

R gets many in one command and answers with their text, so a picture costs no file, plan or record.
"""

import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from mssql_lineage.render import local

_CHUNK = 25
#: Their texts take about 30 MB.
_CHUNKS_AHEAD = 80


def _pictures(reply: list[str]) -> Iterator[dict[str, str]]:
    strings = iter(reply)
    for count in strings:
        yield {next(strings): next(strings) for _ in range(int(count))}


@contextmanager
def drawing(jobs: Iterable[local.Job], count: int) -> Iterator[Iterator[dict[str, str]]]:
    """For each of `count` jobs in the site's format, the text of each file. `output` is not used.

    R is at work from the start of the block, so the caller may do something else first.
    """
    if not count:
        yield iter(())
        return
    waiting, starts, running = iter(jobs), iter(range(0, count, _CHUNK)), deque[Future[list[str]]]()
    workers = min(local.cores(), -(-count // _CHUNK))

    def send(chunks: int) -> None:
        for start in islice(starts, chunks):
            strings = chain.from_iterable(map(local.job_strings, islice(waiting, _CHUNK)))
            local.write_strings(Path(scratch, f"jobs-{start}"), strings)
            running.append(threads.submit(pool.ask, f"texts jobs-{start} {min(_CHUNK, count - start)}"))

    def texts() -> Iterator[dict[str, str]]:
        while running:
            yield from _pictures(running.popleft().result())
            send(1)

    with (
        tempfile.TemporaryDirectory(prefix="mssql-lineage-") as scratch,
        local.first_worker(Path(scratch)) as pool,
    ):
        pool.grow_to(workers)
        threads = ThreadPoolExecutor(workers)
        try:
            send(_CHUNKS_AHEAD)
            yield texts()
        finally:
            threads.shutdown(cancel_futures=True)
