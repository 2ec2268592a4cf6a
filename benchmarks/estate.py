"""A synthetic warehouse as a mapping CSV: `python -m benchmarks.estate TABLES FILE [SEED]`.

Five layers in subject areas, with what makes real lineage hard to draw: the same table name in
several databases, shared dimensions, flows that skip a layer, and a few write-back cycles.
About 13 column flows per table.
"""

import csv
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

AREAS = "Sales Finance People Stock Billing Claims Orders Assets Risk Support Fleet Tax".split()
NOUNS = "Customer Invoice Product Account Shipment Payment Contract Employee Ledger Vendor".split()
FIELDS = "Id Code Name Date Amount Status Type Region Currency Quantity Owner Rate Note".split()
HEADER = [
    f"{side}.{part}_name"
    for side in ("source", "target")
    for part in ("server", "database", "schema", "table", "column")
] + ["process"]


class Table(NamedTuple):
    path: tuple[str, str, str, str]
    columns: list[str]


def flows(tables: int, seed: int) -> Iterator[list[str]]:
    rng = random.Random(seed)
    pool = [f"{noun} {field}" for noun in NOUNS for field in FIELDS]
    shared: list[Table] = []

    def link(source: Table, target: Table, columns: list[str]) -> Iterator[list[str]]:
        for column in columns:
            if column not in target.columns:
                target.columns.append(column)
            process = f"Load {target.path[1]}.{target.path[3]}"
            yield [*source.path, column, *target.path, column, process]

    def derive(
        path: tuple[str, str, str, str], parents: list[Table], into: list[Table]
    ) -> Iterator[list[str]]:
        table = Table(path, [])
        into.append(table)
        for parent in {p.path: p for p in parents}.values():
            picked = rng.sample(parent.columns, min(len(parent.columns), rng.randint(3, 12)))
            yield from link(parent, table, picked)

    for n in range(max(1, tables // 50)):
        area = AREAS[n % len(AREAS)] + (str(n // len(AREAS) + 1) if n >= len(AREAS) else "")
        staged: list[Table] = []
        core: list[Table] = []
        marts: list[Table] = []
        for i in range(13):
            name = f"{rng.choice(NOUNS)}{i}"
            source = Table((f"ERP {n % 6}", area, "dbo", name), rng.sample(pool, rng.randint(8, 30)))
            staged.append(Table(("Warehouse", "Staging", area, name), []))
            yield from link(source, staged[-1], source.columns)
        for i in range(12):
            path = ("Warehouse", "EDW", area, f"{rng.choice(NOUNS)} Core {i}")
            yield from derive(path, rng.sample(staged, rng.randint(1, 3)), core)
        if len(shared) < 8:
            shared.append(core[0])
        for i in range(7):
            parents = rng.sample(core, rng.randint(1, 3))
            parents += [rng.choice(shared)] if rng.random() < 0.5 else []
            parents += [rng.choice(staged)] if rng.random() < 0.2 else []
            yield from derive(("Warehouse", f"{area} Mart", "dbo", f"Fact {i}"), parents, marts)
        for i in range(5):
            yield from derive(("Reporting", f"{area} Model", "", f"Report {i}"), rng.sample(marts, 2), [])
        if rng.random() < 0.3:
            yield from link(marts[0], core[1], marts[0].columns[:2])


def write(path: Path, tables: int, seed: int = 1) -> Path:
    with path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(HEADER)
        writer.writerows(flows(tables, seed))
    return path


if __name__ == "__main__":
    write(Path(sys.argv[2]), int(sys.argv[1]), int(sys.argv[3]) if sys.argv[3:] else 1)
