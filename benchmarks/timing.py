"""Times whole commands, as a user would see them."""

import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import estate

RELEASED = "2b6f477"
ROOT = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def cells(self) -> list[str]:
        return [f"{self.seconds:.2f} s", f"{self.megabytes:,.0f} MB"]


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(int(each.memory_info().rss) for each in (process, *process.children(recursive=True)))
    return 0


def cost_of(command: Sequence[object]) -> Cost:
    """Memory is the peak of the sum over the command's processes, sampled every 0.1 s."""
    samples, finished = [0], threading.Event()
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:

        def watch(process: psutil.Process) -> None:
            while not finished.wait(0.1):
                samples.append(_resident(process))

        threading.Thread(target=watch, args=[psutil.Process(run.pid)]).start()
        said = run.communicate()[1]
        finished.set()
    if run.returncode:
        sys.exit(f"{command} failed: {said.decode(errors='replace')}")
    return Cost(time.perf_counter() - start, max(samples) / 1e6)


def ours(*words: object) -> list[object]:
    return [sys.executable, "-m", "mssql_lineage", *words]


def unpacked(commit: str, folder: Path) -> Path:
    """An earlier commit, for PYTHONPATH. Both it and this one get byte code, as after an installation."""
    folder = folder.resolve()
    subprocess.run(["git", "-C", ROOT, "archive", "-o", f"{folder}.zip", commit], check=True)
    shutil.unpack_archive(f"{folder}.zip", folder)
    for source in (folder, ROOT):
        subprocess.run([sys.executable, "-m", "compileall", "-q", source / "mssql_lineage"], check=True)
    return folder


@dataclass
class Bench:
    folder: Path
    runs: int

    def best(self, command: Sequence[object], before: Callable[[], object] = lambda: None) -> Cost:
        costs = []
        for _ in range(self.runs):
            before()
            costs.append(cost_of(command))
        return min(costs)

    def mapping(self, tables: int, seed: int = 1) -> Path:
        path = self.folder / f"estate-{tables}-{seed}.csv"
        return path if path.exists() else estate.write(path, tables, seed)

    def store(self, mapping: Path) -> Path:
        path = self.folder / f"{mapping.stem}.db"
        if not path.exists():
            cost_of(ours("load", mapping, "--store", path))
        return path


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
