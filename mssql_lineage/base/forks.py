"""Copies of this process that answer requests. They start with all its memory, so little has to be sent."""

import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Past this, the process that hands out the work cannot keep up, and each copy only takes memory.
_MOST_CORES = 16
#: How many items each copy may be ahead.
_AHEAD = 32
#: In characters. Less text than this is not worth new processes.
LEAST_SHARED = 3_000_000


def usable_cores() -> int:
    """One where there is no fork, or where a copy might inherit a lock that another thread holds."""
    if not hasattr(os, "fork") or threading.active_count() > 1:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_CORES)


def cores_for(characters: int) -> int:
    """For one quick pass over so much text."""
    return usable_cores() if characters >= LEAST_SHARED else 1


class Forks:
    def __init__(self, answer: Callable[[Any], object]) -> None:
        self._answer = answer
        self._ids: dict[Connection, int] = {}

    def start(self) -> Connection:
        """A copy, which sends one answer to each request. Any failure ends it without a word."""
        ours, theirs = Pipe()
        # The copy never sees Ctrl-C, and we see it only once we know the copy's id.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            if not (process := os.fork()):
                self._serve(theirs, ours)
            self._ids[ours] = process
        finally:
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        return ours

    def _serve(self, own: Connection, parents: Connection) -> None:
        try:
            # So that, should the parent be killed, each copy finds its pipe closed.
            for each in (parents, *self._ids):
                each.close()
            while True:
                own.send(self._answer(own.recv()))
        finally:
            os._exit(0)

    def end(self, *copies: Connection) -> None:
        """With none named, all."""
        ending = {each: self._ids.pop(each) for each in copies or list(self._ids)}
        for copy, process in ending.items():
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
            copy.close()
        for process in ending.values():
            with suppress(ChildProcessError):
                os.waitpid(process, 0)


def in_copies(
    work: Callable[[Item], Result], items: Sequence[Item], cores: int
) -> Generator[Result, None, None]:
    """As `map`, for work that changes nothing. Whatever a copy fails at is done here."""
    forks, copies = Forks(lambda at: work(items[at])), list[Connection]()
    try:
        with suppress(OSError):
            while cores > 1 and len(copies) < cores:
                copies.append(forks.start())
        asked = 0
        for at, item in enumerate(items):
            try:
                while copies and asked < min(at + _AHEAD * len(copies), len(items)):
                    copies[asked % len(copies)].send(asked)
                    asked += 1
                result = copies[at % len(copies)].recv() if copies else work(item)
            except (EOFError, OSError):
                copies, result = [], work(item)
            yield result
    finally:
        forks.end()
