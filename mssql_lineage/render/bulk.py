"""Draws thousands of small SVG pictures, while the caller works on those that are done.

R gets many in one command and answers with their text, so a picture costs no file, plan or record.
"""

import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path

from mssql_lineage.render import local

_CHUNK = 25


def _pictures(reply: list[str]) -> Iterator[dict[str, str]]:
    strings = iter(reply)
    for count in strings:
        yield {next(strings): next(strings) for _ in range(int(count))}


def draw_texts(jobs: Iterable[local.Job], count: int) -> Iterator[dict[str, str]]:
    """For each of `count` jobs in the site's format, the text of each file. `output` is not used."""
    if not count:
        return
    waiting, running = iter(jobs), deque[Future[list[str]]]()
    workers = min(local.cores(), -(-count // _CHUNK))
    with (
        tempfile.TemporaryDirectory(prefix="mssql-lineage-") as scratch,
        local.first_worker(Path(scratch)) as pool,
        ThreadPoolExecutor(workers) as threads,
    ):
        pool.grow_to(workers)
        for start in range(0, count, _CHUNK):
            strings = chain.from_iterable(map(local.job_strings, islice(waiting, _CHUNK)))
            local.write_strings(Path(scratch, f"jobs-{start}"), strings)
            running.append(threads.submit(pool.ask, f"texts jobs-{start} {min(_CHUNK, count - start)}"))
            if len(running) > 3 * workers:
                yield from _pictures(running.popleft().result())
        while running:
            yield from _pictures(running.popleft().result())
